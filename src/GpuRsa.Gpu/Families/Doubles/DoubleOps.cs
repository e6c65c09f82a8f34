using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Families.Doubles.DoubleLimbs;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Gpu.Families.Doubles;

/// <summary>
/// The unrolled parts of <see cref="DoubleRing{TRow}"/>. See <see cref="Intrinsics"/>. A row is either limbs, as
/// doubles, or 64-bit columns. A column gains under 4·2^52 for each limb of the modulus, so 320 limbs stay below 2^63.
/// </summary>
internal static class DoubleOps
{
    /// <summary>A row's length in limbs is a multiple of this.</summary>
    public const int LimbsPerReduction = 5;

    [IntrinsicImplementation]
    public static TRow ToDoubles<TRow>(TRow integers) where TRow : unmanaged =>
        Row<TRow>(ToDoubles(new(), Words(integers)));

    [IntrinsicImplementation]
    public static TRow ToIntegers<TRow>(TRow limbs) where TRow : unmanaged =>
        Row<TRow>(ToIntegers(new(), Words(limbs)));

    /// <summary>
    /// The columns of a·b + sum, where b is the row that <paramref name="lane"/> holds. The low ones are ready for
    /// <see cref="Reduce{TRow}"/>.
    /// </summary>
    [IntrinsicImplementation]
    public static Join<TRow, TRow> Multiply<TRow>(TRow sum, TRow a, TRow b, int lane) where TRow : unmanaged =>
        Row<Join<TRow, TRow>>(Multiply(new(), Words(sum), Words(a), Words(b), (uint)lane));

    /// <summary>
    /// Takes the place of <see cref="Multiply{TRow}"/> when b is a, at half the cost. Limb j here times limb i there is
    /// also limb i here times limb j there, as that lane sees it: so both count it twice if j > i, and skip it if j is
    /// less.
    /// </summary>
    [IntrinsicImplementation]
    public static Join<TRow, TRow> Square<TRow>(TRow sum, TRow a, int lane) where TRow : unmanaged =>
        Row<Join<TRow, TRow>>(Square(new(), Words(sum), Words(a), (uint)lane));

    /// <summary>Montgomery steps: each adds a multiple of m and moves the team's columns down by one.</summary>
    [IntrinsicImplementation]
    public static TRow Reduce<TRow>(TRow sum, TRow m, Join<uint, uint> minusInverse, int firstLane, int nextLane)
        where TRow : unmanaged =>
        Row<TRow>(Reduce(new(), Words(sum), Words(m), Words(minusInverse), (uint)firstLane, (uint)nextLane));

    /// <summary>
    /// Adds the high columns of a product to the low ones, once those have been reduced a whole row down. No bias or
    /// debt remains.
    /// </summary>
    [IntrinsicImplementation]
    public static TRow AddHigh<TRow>(TRow reduced, TRow high) where TRow : unmanaged =>
        Row<TRow>(AddHigh(new(), Words(reduced), Words(high)));

    /// <summary>Columns plus a word, as 52-bit integers; and the carry out.</summary>
    [IntrinsicImplementation]
    public static Join<TRow, uint> Propagate<TRow>(TRow columns, uint carry) where TRow : unmanaged =>
        Row<Join<TRow, uint>>(Propagate(new(), Words(columns), carry));

    /// <summary>
    /// Whether adding the word to these 52-bit integers carries out, and whether adding one more does: 0 or 1 each.
    /// </summary>
    [IntrinsicImplementation]
    public static Join<uint, uint> WouldCarry<TRow>(TRow integers, uint word) where TRow : unmanaged =>
        Row<Join<uint, uint>>(WouldCarry(new(), Words(integers), word));

    /// <summary>
    /// The bias that the column at a position gains before it leaves the lane. It is taken off in advance, so that
    /// every reduction step is the same code.
    /// </summary>
    private static ulong Debt(int position) => LowBias + (ulong)position * (LowBias + HighBias);

    private static Word[] ToDoubles(Machine machine, Word[] integers)
    {
        DoubleLimbs limbs = new(machine);
        return limbs.Split(limbs.Join(integers).Select(limbs.ToDouble));
    }

    private static Word[] ToIntegers(Machine machine, Word[] doubles)
    {
        DoubleLimbs limbs = new(machine);
        return limbs.Split(limbs.Join(doubles).Select(limbs.ToInteger));
    }

    private static Word[] Multiply(Machine machine, Word[] sum, Word[] aRow, Word[] bRow, Word lane)
    {
        DoubleLimbs limbs = new(machine);
        Word[] a = limbs.Join(aRow), b = limbs.Join(bRow), columns = [.. limbs.Join(sum), .. new Word[a.Length]];
        for (int i = 0; i < b.Length; i++)
            limbs.AddRow(columns, a, limbs.Shuffle(b[i], lane, b.Length), i);
        return limbs.Split(EnterDebt(machine, columns));
    }

    private static Word[] Square(Machine machine, Word[] sum, Word[] aRow, Word lane)
    {
        DoubleLimbs limbs = new(machine);
        Word[] a = limbs.Join(aRow), columns = [.. limbs.Join(sum), .. new Word[a.Length]];
        Word[] cross = new Word[columns.Length];
        for (int i = 0; i < a.Length; i++)
        {
            Word b = limbs.Shuffle(a[i], lane, a.Length);
            limbs.AddRow(cross, a.AsSpan(i + 1), b, 2 * i + 1);
            limbs.AddRow(columns, [a[i]], b, 2 * i);
            for (int at = 2 * i; at < 2 * i + 2; at++)
                columns[at] = machine.Add64(machine.Add64(columns[at], cross[at]), cross[at]);
        }
        return limbs.Split(EnterDebt(machine, columns));
    }

    /// <summary>Only the low columns of a product.</summary>
    private static Word[] EnterDebt(Machine machine, Word[] columns)
    {
        int n = columns.Length / 2;
        return [.. columns[..n].Select((column, i) => machine.Add64(column, new(0 - Debt(i) - ProductBias(i, n)))),
            .. columns[n..]];
    }

    private static Word[] Reduce(
        Machine machine, Word[] sum, Word[] mRow, Word[] minusInverse, Word firstLane, Word nextLane)
    {
        DoubleLimbs limbs = new(machine);
        Word[] m = limbs.Join(mRow), columns = limbs.Join(sum);
        for (int step = 0; step < LimbsPerReduction; step++)
        {
            Word q = limbs.ToDouble(
                limbs.Shuffle(machine.Multiply64(columns[0], limbs.Join(minusInverse)[0]), firstLane, m.Length));
            columns = [.. columns, new(0 - Debt(m.Length - 1) - HighBias)];
            limbs.AddRow(columns, m, q, 0);
            columns[1] = machine.Add64(columns[1], machine.ShiftRight64(columns[0], Bits));
            if (IsShared(m.Length)) // The last lane gets the first one's zero.
                columns[^1] =
                    machine.Add64(columns[^1], limbs.Shuffle(machine.And64(columns[0], Mask), nextLane, m.Length));
            columns = columns[1..];
        }
        return limbs.Split(columns);
    }

    private static Word[] AddHigh(Machine machine, Word[] reduced, Word[] high)
    {
        DoubleLimbs limbs = new(machine);
        int n = high.Length / 2;
        return limbs.Split(limbs.Join(reduced).Zip(limbs.Join(high), machine.Add64)
            .Select((column, i) => machine.Add64(column, new(Debt(i) - ProductBias(n + i, n)))));
    }

    private static Word[] Propagate(Machine machine, Word[] row, Word word)
    {
        DoubleLimbs limbs = new(machine);
        Word[] columns = limbs.Join(row);
        Word carry = machine.Join(word, 0);
        for (int i = 0; i < columns.Length; i++)
        {
            Word column = machine.Add64(columns[i], carry);
            (columns[i], carry) = (machine.And64(column, Mask), machine.ShiftRight64(column, Bits));
        }
        return [.. limbs.Split(columns), machine.Split(carry)[0]];
    }

    private static Word[] WouldCarry(Machine machine, Word[] row, Word word)
    {
        Word[] integers = new DoubleLimbs(machine).Join(row);
        Word CarryOf(Word a, Word b) => machine.ShiftRight64(machine.Add64(a, b), Bits);
        Word upper = integers[1..].Aggregate(machine.And64), lowest = machine.Add64(integers[0], machine.Join(word, 0));
        return [.. new Word[] { 0, 1 }.Select(more => machine.Split(CarryOf(upper, CarryOf(lowest, more)))[0])];
    }
}
