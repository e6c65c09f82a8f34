using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Gpu.Families.Tensor;

/// <summary>
/// The unrolled parts of <see cref="TensorRing{TRow}"/>. See <see cref="Intrinsics"/>. References point into shared
/// memory.
/// </summary>
internal static class TensorOps
{
    /// <summary>The high half of a². The low half goes to the staging row.</summary>
    [IntrinsicImplementation]
    public static TRow Square<TRow>(TRow a, ref uint staging) where TRow : unmanaged =>
        Row<TRow>(Square(new(), Words(a), At(ref staging)));

    /// <summary>The high half of a times the staging row, which the low half replaces.</summary>
    [IntrinsicImplementation]
    public static TRow Multiply<TRow>(TRow a, ref uint staging) where TRow : unmanaged =>
        Row<TRow>(Multiply(new(), Words(a), At(ref staging)));

    /// <summary>
    /// The product / 2^(32n + 32) mod p: the fold, then one Montgomery word step. Before that step the sum is below
    /// (1 + 4n·255)·2^(32n) &lt; 2^(32n + 16), so the result is below p + 2^(32n - 16): it fits n words unless the top
    /// 16 bits of those of p are all ones.
    /// </summary>
    [IntrinsicImplementation]
    public static TRow Reduce<TRow>(TRow high, ref uint staging, ref uint matrix, ref uint p, uint minusInverse)
        where TRow : unmanaged =>
        Row<TRow>(Reduce(new(), Words(high), At(ref staging), At(ref matrix), At(ref p), minusInverse));

    /// <summary>x / 2^32 mod p, by one Montgomery word step. The result is below p + x / 2^32.</summary>
    [IntrinsicImplementation]
    public static TRow DivideByWord<TRow>(TRow x, ref uint p, uint minusInverse) where TRow : unmanaged =>
        Row<TRow>(DivideByWord(new(), Words(x), At(ref p), minusInverse));

    /// <summary>Orders this thread's stores to the matrix with the tensor cores' own reads of it.</summary>
    [IntrinsicImplementation]
    public static void FenceMatrix() => FenceMatrix(new());

    private static Word[] Square(Machine machine, Word[] a, Address staging) =>
        Stage(machine, machine.Square(a), staging, a.Length);

    private static Word[] Multiply(Machine machine, Word[] a, Address staging) =>
        Stage(machine, machine.Multiply(a, RowOps.Stream(machine, staging, 1, a.Length)), staging, a.Length);

    private static Word[] Stage(Machine machine, IEnumerable<Word> product, Address staging, int n)
    {
        List<Word> high = [];
        foreach ((int i, Word[] piece) in product.Chunk(4).Index())
        {
            if (4 * i < n)
                machine.Store(staging, 4 * i, piece);
            else
                high.AddRange(piece);
        }
        return [.. high];
    }

    private static Word[] Reduce(
        Machine machine, Word[] high, Address staging, Address matrix, Address p, Word minusInverse)
    {
        int n = high.Length, quarter = n / 4;
        TensorFold.Run(machine, staging, matrix, n);
        Word[] folded = RowOps.Load(machine, staging, 1, n + 4);
        Word[] carries =
            [.. Enumerable.Range(0, n + 1 - quarter).Select(i => i % quarter == 0 ? folded[n + i / quarter] : 0)];
        ProductSum sum = new(machine, n + 1, [.. folded[..n], 0],
            [.. high[..quarter], .. machine.Add([.. high[quarter..], 0], carries)]);
        sum.AddRow(
            RowOps.Load(machine, p, 1, n), machine.MultiplyAddLow(machine.Add(high[0], folded[0]), minusInverse, 0), 0);
        return sum.Take(n + 1)[1..];
    }

    private static Word[] DivideByWord(Machine machine, Word[] x, Address p, Word minusInverse)
    {
        ProductSum sum = new(machine, x.Length + 1, [.. x, 0]);
        sum.AddRow(RowOps.Load(machine, p, 1, x.Length), machine.MultiplyAddLow(x[0], minusInverse, 0), 0);
        return sum.Take(x.Length + 1)[1..];
    }

    private static void FenceMatrix(Machine machine)
    {
        if (machine is PtxMachine { Target: PtxTarget.Sm90a } ptx)
            ptx.Print("fence.proxy.async.shared::cta");
    }
}
