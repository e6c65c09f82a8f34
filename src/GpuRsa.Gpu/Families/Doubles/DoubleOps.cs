using System.Diagnostics;
using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Families.Doubles.DoubleLimbs;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Gpu.Families.Doubles;

/// <summary>The unrolled parts of <see cref="DoubleRing{TRow}"/>. See <see cref="Intrinsics"/>.</summary>
/// <remarks>
/// A register row here holds a thread's n limbs as doubles, or its n columns as 64-bit integers. Columns keep their
/// carries until a multiplication ends. For each limb of the modulus, a column gains two halves from the product and
/// two from the reduction, each below 2^52. So with up to 320 limbs its true value stays below 2^63.
///
/// A reduction step moves the columns down by one, and needs the true value of the column that drops out. That has
/// gained biases at every place on its way, so a column that has further to go has more to come. We call what is still
/// to come its debt, and keep each column at its true value less its debt. It then drops out with no bias at all, and
/// every step can be the same code.
/// </remarks>
internal static class DoubleOps
{
    /// <summary>The steps in one call of <see cref="Reduce{TRow}"/>. A thread's limbs are a multiple of this.</summary>
    public const int LimbsPerReduction = 5;

    [IntrinsicImplementation]
    public static TRow ToDoubles<TRow>(TRow integers) where TRow : unmanaged =>
        Row<TRow>(ToDoubles(new(), Words(integers)));

    [IntrinsicImplementation]
    public static TRow ToIntegers<TRow>(TRow limbs) where TRow : unmanaged =>
        Row<TRow>(ToIntegers(new(), Words(limbs)));

    /// <summary>
    /// The 2n columns of a·b + sum, where b is the limbs that <paramref name="lane"/> holds. The low n carry their
    /// debts, ready for <see cref="Reduce{TRow}"/>. The high n still have the product's biases.
    /// </summary>
    [IntrinsicImplementation]
    public static Join<TRow, TRow> Multiply<TRow>(TRow sum, TRow a, TRow b, int lane) where TRow : unmanaged =>
        Row<Join<TRow, TRow>>(Multiply(new(), Words(sum), Words(a), Words(b), (uint)lane));

    /// <summary>Takes the place of <see cref="Multiply{TRow}"/> when b is a, at about half the cost.</summary>
    /// <remarks>
    /// In a square, each product of two different limbs occurs twice. This lane would multiply its limb j by the other
    /// lane's limb i, and the other lane, in its turn, its own limb i by our limb j. So a lane counts the product twice
    /// if its own index is the greater, once if they are equal, and else not at all. Doubling a half doubles its bias,
    /// so a column gathers the same bias as in a product.
    /// </remarks>
    [IntrinsicImplementation]
    public static Join<TRow, TRow> Square<TRow>(TRow sum, TRow a, int lane) where TRow : unmanaged =>
        Row<Join<TRow, TRow>>(Square(new(), Words(sum), Words(a), (uint)lane));

    /// <summary>Montgomery steps: each adds a multiple of m, and moves the team's columns down by one.</summary>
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
    /// A step adds a low half to every column, and a high half to all but the lowest. So a column gets both at each
    /// position from this one down to 1, and one more low half at 0.
    /// </summary>
    private static ulong Debt(int position) => (ulong)position * (LowBias + HighBias) + LowBias;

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

    private static Word[] Multiply(Machine machine, Word[] sum, Word[] aWords, Word[] bWords, Word lane)
    {
        DoubleLimbs limbs = new(machine);
        Word[] a = limbs.Join(aWords);
        Word[] b = limbs.Join(bWords);
        int n = a.Length;
        Word[] columns = [.. limbs.Join(sum), .. new Word[n]];
        for (int i = 0; i < n; i++)
        {
            Word theirs = limbs.Shuffle(b[i], lane, n);
            limbs.AddProduct(columns, a, theirs, offset: i);
        }
        TakeOnDebts(machine, columns);
        return limbs.Split(columns);
    }

    private static Word[] Square(Machine machine, Word[] sum, Word[] aWords, Word lane)
    {
        DoubleLimbs limbs = new(machine);
        Word[] a = limbs.Join(aWords);
        int n = a.Length;
        Word[] columns = [.. limbs.Join(sum), .. new Word[n]];
        Word[] countedTwice = new Word[2 * n];
        for (int i = 0; i < n; i++)
        {
            Word theirs = limbs.Shuffle(a[i], lane, n);
            limbs.AddProduct(countedTwice, a.AsSpan(i + 1), theirs, offset: 2 * i + 1);
            limbs.AddProduct(columns, [a[i]], theirs, offset: 2 * i);

            // No later product reaches these two columns. Finishing them now frees their registers.
            for (int at = 2 * i; at < 2 * i + 2; at++)
            {
                Word once = machine.Add64(columns[at], countedTwice[at]);
                columns[at] = machine.Add64(once, countedTwice[at]);
            }
        }
        TakeOnDebts(machine, columns);
        return limbs.Split(columns);
    }

    /// <summary>Takes the product's biases off its low columns, and their debts too.</summary>
    private static void TakeOnDebts(Machine machine, Word[] columns)
    {
        int n = columns.Length / 2;
        for (int i = 0; i < n; i++)
        {
            Word correction = new(0 - ProductBias(i, n) - Debt(i));
            columns[i] = machine.Add64(columns[i], correction);
        }
    }

    private static Word[] Reduce(
        Machine machine, Word[] sum, Word[] mWords, Word[] minusInverse, Word firstLane, Word nextLane)
    {
        DoubleLimbs limbs = new(machine);
        Word[] m = limbs.Join(mWords);
        Word[] columns = limbs.Join(sum);
        int n = m.Length;
        Debug.Assert(n % LimbsPerReduction == 0);
        for (int step = 0; step < LimbsPerReduction; step++)
        {
            // Choose q so that adding q·m clears the low 52 bits of the team's lowest column, in its first lane.
            Word ownQ = machine.Multiply64(columns[0], machine.Join(minusInverse[0], minusInverse[1]));
            Word q = limbs.ToDouble(limbs.Shuffle(ownQ, firstLane, n));

            // A new top column starts from zero. It gets a high half now, and then moves to position n - 1.
            Word top = new(0 - Debt(n - 1) - HighBias);
            columns = [.. columns, top];
            limbs.AddProduct(columns, m, q, offset: 0);

            // Each lane's lowest column drops out. Its carry stays, in the next column.
            Word carry = machine.ShiftRight64(columns[0], Bits);
            columns[1] = machine.Add64(columns[1], carry);

            // Its low bits go to the top of the lane below. The first lane's are zero, and wrap round to the last.
            if (AllowsTeam(n))
            {
                Word dropped = machine.And64(columns[0], Mask);
                columns[n] = machine.Add64(columns[n], limbs.Shuffle(dropped, nextLane, n));
            }
            columns = columns[1..];
        }
        return limbs.Split(columns);
    }

    private static Word[] AddHigh(Machine machine, Word[] reducedWords, Word[] highWords)
    {
        DoubleLimbs limbs = new(machine);
        Word[] reduced = limbs.Join(reducedWords);
        Word[] high = limbs.Join(highWords);
        int n = high.Length;
        return limbs.Split(Enumerable.Range(0, n).Select(TrueSum));

        Word TrueSum(int i)
        {
            Word sum = machine.Add64(reduced[i], high[i]);
            Word correction = new(Debt(i) - ProductBias(n + i, n));
            return machine.Add64(sum, correction);
        }
    }

    private static Word[] Propagate(Machine machine, Word[] columnWords, Word carryIn)
    {
        DoubleLimbs limbs = new(machine);
        Word[] columns = limbs.Join(columnWords);
        Word carry = machine.Join(carryIn, 0);
        for (int i = 0; i < columns.Length; i++)
        {
            Word column = machine.Add64(columns[i], carry);
            columns[i] = machine.And64(column, Mask);
            carry = machine.ShiftRight64(column, Bits);
        }
        return [.. limbs.Split(columns), machine.Split(carry)[0]];
    }

    private static Word[] WouldCarry(Machine machine, Word[] integerWords, Word word)
    {
        // A carry from the lowest limb comes out at the top only if all the others are all ones. So their AND can
        // stand for them.
        Word[] integers = new DoubleLimbs(machine).Join(integerWords);
        Word upper = integers[1..].Aggregate(machine.And64);
        Word lowest = machine.Add64(integers[0], machine.Join(word, 0));
        return [CarryOut(more: 0), CarryOut(more: 1)];

        Word CarryOut(Word more)
        {
            Word fromLowest = machine.ShiftRight64(machine.Add64(lowest, more), Bits);
            Word fromTop = machine.ShiftRight64(machine.Add64(upper, fromLowest), Bits);
            return machine.Split(fromTop)[0];
        }
    }
}
