using GpuRsa.Gpu.Ptx;
using ILGPU;
using static GpuRsa.Gpu.Families.Residues.ResidueLayout;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Fixed-window exponentiation in base B. A quad of threads holds two items, as the tensor cores want them.
/// May leak: the lengths of the modulus and the exponent.
/// </summary>
/// <typeparam name="TRow">A thread's share of two numbers.</typeparam>
/// <typeparam name="TLayout">A <see cref="Baked"/> <see cref="ResidueLayout"/>.</typeparam>
internal static class ResiduePower<TRow, TLayout> where TRow : unmanaged where TLayout : unmanaged
{
    /// <summary>Words that a thread copies or wipes at once.</summary>
    private const int Piece = 4;

    private static int Layout => Baked.Ticket<TLayout>();

    /// <summary>The words that a warp's rows take together.</summary>
    private static int RowPitch => Interleaved * RegisterRow.Length<TRow>();

    private static int Rank => Group.IdxX & ByteMatrix.Quad - 1;

    public static void Raise(ArrayView<uint> memory, ResiduePowerArguments arguments)
    {
        ArrayView<uint> shared = SharedMemory.GetDynamic<uint>();
        int firstThread = Grid.IdxX * arguments.BusyThreads;
        Copy(memory, shared, arguments.Preloads.Reducers, firstThread / 2);
        Copy(memory, shared, arguments.Preloads.ToA, firstThread / 2);
        Copy(memory, shared, arguments.Preloads.ToB, firstThread / 2);
        ResidueOps.FenceStores();
        Group.Barrier();

        // A warpgroup works as one. Its threads past the last item work on spare rows.
        int warpgroup = Group.IdxX & -Warpgroup;
        if (warpgroup < arguments.BusyThreads & firstThread + warpgroup < 2 * arguments.Count)
            TakeTurns(memory, shared, arguments, firstThread + Group.IdxX);

        Group.Barrier();
        for (int i = Piece * Group.IdxX; i < arguments.Rows.SharedWords; i += Piece * Group.DimX)
            RowOps.Store(ref shared[i], default(FourWords));
    }

    /// <summary>
    /// A turn ends in a multiplication, so that the kernel holds one copy of that. The first turns fill the table,
    /// then there is one for each window, and the last is for the last factor.
    /// </summary>
    private static void TakeTurns(
        ArrayView<uint> memory, ArrayView<uint> shared, ResiduePowerArguments arguments, int thread)
    {
        (ResidueOperands operands, ResidueRows rows) = (arguments.Operands, arguments.Rows);
        int item = (thread >> 2) * 2, entries = 1 << rows.Window, lastTurn = entries + arguments.Windows;
        int firstExponent = ResidueOps.Now(operands.Exponents.At(item));
        int secondExponent = ResidueOps.Now(operands.Exponents.At(item + 1));
        ThreadPlaces places = ResidueOps.Now(new ThreadPlaces(
            Rank, FirstLane: Warp.LaneIdx - Rank,
            Near: rows.NearAt + FirstWord(Group.IdxX, rows.NearRows),
            Far: rows.Far.At(0) + FirstWord(thread, rows.FarRows)));

        Join<TRow, TRow> key = Load<Join<TRow, TRow>>(memory, operands.Keys, item);
        ResidueOps.Start(key, ref memory[0], ref shared[0], places, Layout);
        TRow x = Load<TRow>(memory, operands.Ones, item);
        for (int turn = 0; turn <= lastTurn; turn++)
        {
            if (turn < entries)
                Keep(memory, shared, places, rows.TableRow + turn, rows.NearRows, x);
            if (turn == entries - 1)
            {
                x = Load<TRow>(memory, operands.Start, item);
                continue;
            }

            TRow factor;
            if (turn < entries)
            {
                factor = Load<TRow>(memory, operands.Bases, item);
            }
            else if (turn == lastTurn)
            {
                factor = Load<TRow>(memory, operands.LastFactor, item);
            }
            else
            {
                int bit = (arguments.TopWindow - (turn - entries)) * rows.Window;
                Join<uint, uint> digits = new(Bits(memory, firstExponent, bit), Bits(memory, secondExponent, bit));
                for (int squarings = 0; squarings < rows.Window; squarings++)
                    x = ResidueOps.Square(x, ref memory[0], ref shared[0], places, Layout);
                factor = ResidueOps.Scan<TRow>(digits, ref memory[0], ref shared[0], places, Layout);
            }
            x = ResidueOps.Multiply(x, factor, ref memory[0], ref shared[0], places, Layout);
        }
        ResidueOps.Stop(ref memory[0], ref shared[0], places, Layout);
        Region powers = operands.Powers;
        ResidueOps.Scatter(ref memory[powers.At(item) + Rank], ref memory[powers.At(item + 1) + Rank], x);
    }

    private static void Copy(ArrayView<uint> memory, ArrayView<uint> shared, Preload words, int item)
    {
        int from = ResidueOps.Now(words.From.At(item));
        for (int i = Piece * Group.IdxX; i < words.Words; i += Piece * Group.DimX)
            RowOps.Store(ref shared[words.To + i], RowOps.Load<FourWords>(ref memory[from + i]));
    }

    /// <summary>Where a thread's rows start, if every thread has so many.</summary>
    private static int FirstWord(int thread, int rows) =>
        (thread >> 5) * rows * RowPitch + 2 * (thread & Interleaved - 1);

    private static T Load<T>(ArrayView<uint> memory, Region region, int item) where T : unmanaged =>
        ResidueOps.Gather<T>(ref memory[region.At(item) + Rank], ref memory[region.At(item + 1) + Rank]);

    private static void Keep(
        ArrayView<uint> memory, ArrayView<uint> shared, ThreadPlaces places, int row, int nearRows, TRow x)
    {
        if (row < nearRows)
            ResidueOps.Keep(ref shared[places.Near + row * RowPitch], x);
        else
            ResidueOps.Keep(ref memory[places.Far + (row - nearRows) * RowPitch], x);
    }

    /// <summary>The bits of an exponent from <paramref name="bit"/> up.</summary>
    private static uint Bits(ArrayView<uint> memory, int exponent, int bit)
    {
        int word = exponent + (bit >> 5);
        return (uint)((memory[word] | (ulong)memory[word + 1] << 32) >> (bit & 31));
    }
}
