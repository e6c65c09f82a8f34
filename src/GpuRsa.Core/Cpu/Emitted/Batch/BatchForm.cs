using System.Diagnostics;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using static GpuRsa.Cpu.Emitted.Batch.BatchColumns;

namespace GpuRsa.Cpu.Emitted.Batch;

/// <summary>
/// Writes the routines for eight numbers, one in each lane, in n = 2h limbs of B = 2^52.
/// <see cref="BatchMultiplier"/> puts the routines together, and derives the bounds.
/// </summary>
/// <remarks>
/// A limb is never masked. The top 12 bits of its lane hold <em>leftovers</em>, which were carried to the next limb and
/// which IFMA ignores. The scratch starts with a window's masks, and then the 2n columns of a product.
/// Result, First and Second below are a routine's arguments.
/// </remarks>
/// <param name="bits">No modulus is longer.</param>
internal sealed class BatchForm(int bits)
{
    public const int ColumnsAt = PowerTable.WindowBits;

    /// <summary>R is at least 32 times a modulus.</summary>
    private const int SpareBits = 5;

    /// <summary>h, half the limbs of a number.</summary>
    public int Half { get; } = (bits + SpareBits + 2 * LimbBits - 1) / (2 * LimbBits);

    public int Limbs => 2 * Half;

    /// <summary>
    /// Whether a table entry y has y/B^h beside it. That spares a product n² instructions and costs its look-up 15n.
    /// Past 30 limbs so large a table costs more in cache misses than it saves.
    /// </summary>
    public bool HasShiftedEntries => Limbs is > 15 and <= 30;

    /// <summary>The vectors of an entry that are looked up during each of a window's squarings.</summary>
    public int ScannedVectors => (EntryVectors + PowerTable.WindowBits - 1) / PowerTable.WindowBits;

    private int EntryVectors => HasShiftedEntries ? 2 * Limbs : Limbs;

    /// <summary>Zeroes n + h columns at Result.</summary>
    public Listing Clear()
    {
        Listing code = NewListing();
        Value zero = code.Zero();
        for (int column = 0; column < Limbs + Half; column++)
            code.Store(Pointer.Result, column, zero);
        return code;
    }

    /// <summary>Adds h limbs at First, times n limbs at Second, to the n + h columns at Result.</summary>
    public Listing AddProduct()
    {
        Listing code = NewListing();
        BatchColumns columns = new(code, code.Inputs(Pointer.Result, 0, Limbs + Half));
        columns.Finish = column => code.Store(Pointer.Result, column, columns[column]);
        columns.AddProduct(0, code.Inputs(Pointer.First, 0, Half), code.Inputs(Pointer.Second, 0, Limbs), isLast: true);
        return code;
    }

    /// <summary>Carries out of the lowest h columns at Result, which makes limbs of them.</summary>
    public Listing Carry()
    {
        Listing code = NewListing();
        BatchColumns columns = new(code, code.Inputs(Pointer.Result, 0, Half + 1));
        for (int column = 1; column <= Half; column++)
        {
            columns.CarryInto(column);
            code.Store(Pointer.Result, column, columns[column]);
        }
        return code;
    }

    /// <summary>Sets the scratch's columns to the square of First, and carries out of the lowest h.</summary>
    public Listing Square()
    {
        Listing code = NewListing();
        Value[] x = code.Inputs(Pointer.First, 0, Limbs);
        BatchColumns columns = new(code, new Value[2 * Limbs]);
        columns.Finish = column =>
        {
            // Each cross product was taken once and counts twice. Then comes half of the square of one limb.
            Value cross = columns[column];
            Value twice = cross.Exists ? code.Add(cross, cross) : default;
            Value limb = x[column / 2];
            columns[column] = column % 2 == 0 ? code.AddLow(twice, limb, limb) : code.AddHigh(twice, limb, limb);
            if (column > 0 && column <= Half)
                columns.CarryInto(column);
            code.Store(Pointer.Scratch, ColumnsAt + column, columns[column]);
        };
        columns.AddCrossProducts(x);
        return code;
    }

    /// <summary>
    /// Squares, and meanwhile looks up part of an entry, from the table at Second to Result. A look-up alone waits for
    /// memory while the IFMA units idle.
    /// </summary>
    public Listing SquareAndScan()
    {
        Listing scan = NewListing();
        Selection.LookUp(scan, scan.Inputs(Pointer.Scratch, 0, PowerTable.WindowBits), ScannedVectors);
        return Listing.Weave(Square(), scan);
    }

    /// <summary>Sets the scratch's masks from the windows at First.</summary>
    public Listing Choose()
    {
        Listing code = NewListing();
        Value[] masks = Selection.Masks(code, code.Input(Pointer.First, 0));
        for (int bit = 0; bit < masks.Length; bit++)
            code.Store(Pointer.Scratch, bit, masks[bit]);
        return code;
    }

    /// <summary>
    /// Takes V, in the n + h columns at First, to V/H mod N at Result, where H = B^h.
    /// At Second lie 1/B mod N, then N, then −1/N mod B.
    /// </summary>
    /// <remarks>
    /// <para>
    /// The low h limbs must go. A low limb t is worth t·(1/B mod N) one column up, so it is <em>folded</em>: replaced
    /// by that, which needs no quotient. But a fold can add as much as B·N, so the last limb takes
    /// Montgomery's step instead: adding q·N, where q = −t/N mod B, clears it.
    /// </para>
    /// <para>
    /// The h − 1 folded limbs, as one number, are below H/B. They are multiplied by at most N, one column up, so after
    /// the division by H they have added less than N. The step adds q·N at H/B, which is again less than N. So the
    /// result is below V/H + 2N.
    /// </para>
    /// </remarks>
    public Listing DivideByH()
    {
        Listing code = NewListing();
        Value[] overB = code.Inputs(Pointer.Second, 0, Limbs);
        Value[] modulus = code.Inputs(Pointer.Second, Limbs, Limbs);
        Value negatedInverse = code.Input(Pointer.Second, 2 * Limbs);
        BatchColumns columns = new(code, code.Inputs(Pointer.First, 0, Limbs + Half));

        // Montgomery's step goes column by column, with the carries, so that its work hides their long chain.
        int folded = Half - 1;
        Debug.Assert(folded > 0);
        Value quotient = default;
        columns.Finish = column =>
        {
            int limb = column - folded; // Of N, whose product with q has its low half in this column.
            if (limb == 0)
                quotient = code.AddLow(default, columns[column], negatedInverse);
            if (limb >= 0 && limb < Limbs)
                columns[column] = code.AddLow(columns[column], quotient, modulus[limb]);
            if (limb <= 0)
                return;
            columns[column] = code.AddHigh(columns[column], quotient, modulus[limb - 1]);
            columns.CarryInto(column);
            code.Store(Pointer.Result, limb - 1, columns[column]);
        };

        // Each fold adds to the limbs that are folded next, so they must go in order. But in a run of limbs that is no
        // longer than a strip, only the first strip of 1/B reaches them. So each run is folded limb by limb with that
        // strip, and then all at once with the rest of 1/B.
        int width = Limbs / StripCount(Limbs);
        for (int run = 0, runs = (folded + width - 1) / width; run < runs; run++)
        {
            (int from, int to) = (run * folded / runs, (run + 1) * folded / runs);
            Value[] strip = columns.Load(overB.AsSpan(0, width));
            Value[] limbs = new Value[to - from];
            for (int column = from; column < to; column++)
            {
                limbs[column - from] = columns[column];
                columns.CarryInto(column + 1);
                columns.AddLimbProduct(column + 1, columns[column], strip);
            }
            columns.AddProduct(from + 1 + width, limbs, overB.AsSpan(width), isLast: to == folded);
        }
        return code;
    }

    private Listing NewListing() => new(reservedScratch: ColumnsAt + 2 * Limbs);
}
