using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Gpu.Families.Chains;

/// <summary>The unrolled parts of <see cref="ChainRing{TRow}"/>. See <see cref="Intrinsics"/>.</summary>
internal static class ChainOps
{
    /// <summary>a + (b xor flip) + carry, and its carry out. The carry is 0 or 1.</summary>
    [IntrinsicImplementation]
    public static Join<TRow, uint> Add<TRow>(TRow a, TRow b, uint flip, uint carry) where TRow : unmanaged =>
        Row<Join<TRow, uint>>(Add(new(), Words(a), Words(b), flip, carry));

    /// <summary>a + word, and its carry out.</summary>
    [IntrinsicImplementation]
    public static Join<TRow, uint> AddWord<TRow>(TRow a, uint word) where TRow : unmanaged =>
        Row<Join<TRow, uint>>(AddWord(new(), Words(a), word));

    /// <summary>1 when every bit is set, else 0.</summary>
    [IntrinsicImplementation]
    public static uint IsAllOnes<TRow>(TRow a) where TRow : unmanaged => Row<uint>(IsAllOnes(new(), Words(a)));

    /// <summary>One round of a Montgomery product: (sum + a·b + q·m) / 2^(32·length), across the team.</summary>
    /// <param name="sum">This lane's stretch, and a top word that stays below 8 and belongs to the next lane.</param>
    /// <param name="a">This lane's stretch.</param>
    /// <param name="b">This round's stretch, the same in every lane.</param>
    /// <param name="m">This lane's stretch.</param>
    /// <param name="minusInverse">−1/m modulo 2^32.</param>
    /// <param name="firstLane">It holds the sum's lowest word, and so picks each word of q.</param>
    /// <param name="nextLane">The words that it drops become this lane's highest.</param>
    [IntrinsicImplementation]
    public static Join<TRow, uint> MultiplyRound<TRow>(
        Join<TRow, uint> sum, TRow a, TRow b, TRow m, uint minusInverse, int firstLane, int nextLane)
        where TRow : unmanaged =>
        Row<Join<TRow, uint>>(MultiplyRound(
            new(), Words(sum), Words(a), Words(b), Words(m), minusInverse, (uint)firstLane, (uint)nextLane));

    /// <summary>The same, where a and b are stretches of one number. Only the sum of all rounds is the same.</summary>
    /// <remarks>
    /// Lane t in round r has the factors of lane r in round t, swapped, and their products fall on the same positions.
    /// So each of the two takes only the products a[i]·b[j] with i above j, doubled, and a[j]·b[j] once. What one
    /// leaves out is just what the other doubles. No product is added later than the step that drops its position,
    /// since step j of round r adds none below position j of lane r.
    /// </remarks>
    [IntrinsicImplementation]
    public static Join<TRow, uint> SquareRound<TRow>(
        Join<TRow, uint> sum, TRow a, TRow b, TRow m, uint minusInverse, int firstLane, int nextLane)
        where TRow : unmanaged =>
        Row<Join<TRow, uint>>(SquareRound(
            new(), Words(sum), Words(a), Words(b), Words(m), minusInverse, (uint)firstLane, (uint)nextLane));

    private static Word[] Add(Machine machine, Word[] a, Word[] b, Word flip, Word carry)
    {
        machine.SetCarry(carry);
        Word[] flipped = [.. b.Select(word => machine.Xor(word, flip))];
        return machine.Add([.. a, 0], flipped, Carry.Through);
    }

    private static Word[] AddWord(Machine machine, Word[] a, Word word) => machine.Add([.. a, 0], [word]);

    /// <summary>Only a word of all ones carries when 1 is added.</summary>
    private static Word[] IsAllOnes(Machine machine, Word[] a)
    {
        Word common = a.Aggregate(machine.And);
        return machine.Add([common, 0], [1])[1..];
    }

    private static Word[] MultiplyRound(
        Machine machine, Word[] start, Word[] a, Word[] b, Word[] m, Word minusInverse, Word firstLane, Word nextLane)
    {
        ProductSum sum = new(machine, 2 * a.Length + 1, start);
        Word[] fromAbove = new Word[a.Length];
        for (int j = 0; j < a.Length; j++)
        {
            sum.AddRowAndGather(a, b[j], offset: j);
            Word q = machine.Shuffle(machine.MultiplyAddLow(sum.Gathered(j), minusInverse, 0), firstLane);
            sum.AddRow(m, q, offset: j);

            // Ranks wrap round, so the last lane gets the first one's word, which q has just made zero.
            fromAbove[j] = machine.Shuffle(sum.Gathered(j), nextLane);
        }
        return machine.Add(sum.Take(2 * a.Length + 1), fromAbove);
    }

    private static Word[] SquareRound(
        Machine machine, Word[] start, Word[] a, Word[] b, Word[] m, Word minusInverse, Word firstLane, Word nextLane)
    {
        ProductSum sum = new(machine, 2 * a.Length + 1, start);
        Word[] doubled = [.. a.Select((word, i) => machine.ShiftLeft(i == 0 ? 0 : a[i - 1], word, bits: 1))];
        Word[] fromAbove = new Word[a.Length];
        for (int j = 0; j < a.Length; j++)
        {
            // Twice the words above a[j]. The lowest of them must not keep the bit that a[j] has shifted into it.
            Word[] above = doubled[(j + 1)..];
            if (above.Length > 0)
                above[0] = machine.And(above[0], ~1u);
            sum.AddRow([a[j], .. above], b[j], offset: 2 * j);

            Word q = machine.Shuffle(machine.MultiplyAddLow(sum.Peek(j), minusInverse, 0), firstLane);
            sum.AddRowAndGather(m, q, offset: j);
            fromAbove[j] = machine.Shuffle(sum.Gathered(j), nextLane);
        }
        Word[] total = machine.Add(sum.Take(2 * a.Length + 1), fromAbove);

        // Doubling pushed a's top bit out. Its product with b[j] lies a whole stretch up, so it is word j of the
        // result. The last word of b has no part in that, as no word of a lies above it.
        Word topBit = machine.Subtract(0, machine.ShiftRight(a[^1], 31));
        return machine.Add(total, [.. b[..^1].Select(word => machine.And(word, topBit))]);
    }
}
