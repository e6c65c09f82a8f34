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

    /// <summary>
    /// One row's length of Montgomery multiplication: (sum + a·b + q·m) / 2^(32·length), where the team holds sum, a
    /// and m, every lane has the same b, and the first lane picks q. A lane's top word stays below 4, and belongs to
    /// the next.
    /// </summary>
    [IntrinsicImplementation]
    public static Join<TRow, uint> Accumulate<TRow>(
        Join<TRow, uint> sum, TRow a, TRow b, TRow m, uint minusInverse, int firstLane, int nextLane)
        where TRow : unmanaged =>
        Row<Join<TRow, uint>>(
            Accumulate(new(), Words(sum), Words(a), Words(b), Words(m), minusInverse, (uint)firstLane, (uint)nextLane));

    private static Word[] Add(Machine machine, Word[] a, Word[] b, Word flip, Word carry)
    {
        machine.SetCarry(carry);
        return machine.Add([.. a, 0], [.. b.Select(word => machine.Xor(word, flip))], Carry.Through);
    }

    private static Word[] AddWord(Machine machine, Word[] a, Word word) => machine.Add([.. a, 0], [word]);

    private static Word[] IsAllOnes(Machine machine, Word[] a) => machine.Add([a.Aggregate(machine.And), 0], [1])[1..];

    private static Word[] Accumulate(
        Machine machine, Word[] start, Word[] a, Word[] b, Word[] m, Word minusInverse, Word firstLane, Word nextLane)
    {
        ProductSum sum = new(machine, 2 * a.Length + 1, start);
        Word[] fromAbove = new Word[a.Length];
        for (int i = 0; i < a.Length; i++)
        {
            sum.AddRowAndGather(a, b[i], i);
            sum.AddRow(m, machine.Shuffle(machine.MultiplyAddLow(sum.Gathered(i), minusInverse, 0), firstLane), i);
            fromAbove[i] = machine.Shuffle(sum.Gathered(i), nextLane); // The last lane gets the first one's zero.
        }
        return machine.Add(sum.Take(2 * a.Length + 1), fromAbove);
    }
}
