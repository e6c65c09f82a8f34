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
    /// <summary>The high half of a². The low half goes to the slot.</summary>
    [IntrinsicImplementation]
    public static TRow Square<TRow>(TRow a, ref uint slot) where TRow : unmanaged =>
        Row<TRow>(Square(new(), Words(a), At(ref slot)));

    /// <summary>The high half of a times the slot, which the low half replaces.</summary>
    [IntrinsicImplementation]
    public static TRow Multiply<TRow>(TRow a, ref uint slot) where TRow : unmanaged =>
        Row<TRow>(Multiply(new(), Words(a), At(ref slot)));

    /// <summary>
    /// Divides a product by 2^(32n + 32) modulo p, as <see cref="TensorRing{TRow}"/> derives. Its low half is in the
    /// slot.
    /// </summary>
    [IntrinsicImplementation]
    public static TRow Reduce<TRow>(TRow high, ref uint slot, ref uint matrix, ref uint p, uint minusInverse)
        where TRow : unmanaged =>
        Row<TRow>(Reduce(new(), Words(high), At(ref slot), At(ref matrix), At(ref p), minusInverse));

    /// <summary>x / 2^32 mod p, by one Montgomery word step. The result is below p + x / 2^32.</summary>
    [IntrinsicImplementation]
    public static TRow DivideByWord<TRow>(TRow x, ref uint p, uint minusInverse) where TRow : unmanaged =>
        Row<TRow>(DivideByWord(new(), Words(x), At(ref p), minusInverse));

    /// <summary>Orders this thread's stores to the matrix with the tensor cores' own reads of it.</summary>
    [IntrinsicImplementation]
    public static void FenceMatrix() => FenceMatrix(new());

    private static Word[] Square(Machine machine, Word[] a, Address slot) =>
        StoreLowHalf(machine, machine.Square(a), slot, a.Length);

    private static Word[] Multiply(Machine machine, Word[] a, Address slot)
    {
        // Both sequences are lazy. A word of the slot is read before the product's word that replaces it is made.
        IEnumerable<Word> b = RowOps.Stream(machine, slot, rows: 1, a.Length);
        return StoreLowHalf(machine, machine.Multiply(a, b), slot, a.Length);
    }

    /// <summary>Stores a product's first n words as they are made, which frees their registers.</summary>
    /// <returns>The others.</returns>
    private static Word[] StoreLowHalf(Machine machine, IEnumerable<Word> product, Address slot, int n)
    {
        List<Word> high = [];
        foreach ((int i, Word[] piece) in product.Chunk(4).Index())
        {
            if (4 * i < n)
                machine.Store(slot, 4 * i, piece);
            else
                high.AddRange(piece);
        }
        return [.. high];
    }

    private static Word[] Reduce(
        Machine machine, Word[] high, Address slot, Address matrix, Address p, Word minusInverse)
    {
        int n = high.Length;
        TensorFold.Run(machine, slot, matrix, n);
        Word[] stored = RowOps.Load(machine, slot, rows: 1, TensorFold.SlotWords(n));
        Word[] folded = stored[..n];

        // A sum has two parts that are added only at the end, so these two numbers go in for nothing.
        Word[] highAndCarries = AddCarries(machine, high, carries: stored[n..]);
        ProductSum sum = new(machine, n + 1, even: [.. folded, 0], odd: highAndCarries);

        Word[] modulus = RowOps.Load(machine, p, rows: 1, n);
        Word lowest = machine.Add(high[0], folded[0]);
        return DropLowestWord(machine, sum, lowest, modulus, minusInverse);
    }

    /// <summary>Adds the carry out of each quarter at the word above that quarter. The sum has n + 1 words.</summary>
    private static Word[] AddCarries(Machine machine, Word[] high, Word[] carries)
    {
        int quarter = high.Length / TensorFold.Quarters;
        Word[] upper = [.. high[quarter..], 0];
        Word[] spread = new Word[upper.Length];
        for (int i = 0; i < carries.Length; i++)
            spread[i * quarter] = carries[i];
        return [.. high[..quarter], .. machine.Add(upper, spread)];
    }

    private static Word[] DivideByWord(Machine machine, Word[] x, Address p, Word minusInverse)
    {
        ProductSum sum = new(machine, x.Length + 1, even: [.. x, 0]);
        Word[] modulus = RowOps.Load(machine, p, rows: 1, x.Length);
        return DropLowestWord(machine, sum, lowest: x[0], modulus, minusInverse);
    }

    /// <summary>A Montgomery step: adds the multiple of p that clears a sum's lowest word, and drops that.</summary>
    private static Word[] DropLowestWord(Machine machine, ProductSum sum, Word lowest, Word[] p, Word minusInverse)
    {
        Word q = machine.MultiplyAddLow(lowest, minusInverse, 0);
        sum.AddRow(p, q, offset: 0);
        return sum.Take(p.Length + 1)[1..];
    }

    private static void FenceMatrix(Machine machine) => ByteMatrix.FenceStores(machine);
}
