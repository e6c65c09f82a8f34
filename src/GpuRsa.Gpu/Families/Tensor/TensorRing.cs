using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Tensor;

/// <summary>
/// Montgomery multiplication modulo a prime p of n words. Each thread has an item, and a group's items share p.
/// </summary>
/// <remarks>
/// Montgomery's method keeps numbers multiplied by a power of two, R, and so must divide each product by R modulo p.
/// The usual way is word by word: add the multiple of p that makes the lowest word zero, and drop that word. It costs
/// as much as the product did. Here the integer units make the product, and the tensor cores do nearly all the rest:
/// <list type="number">
/// <item>
/// Write the product as H·2^(32n) + L. Divided by 2^(32n) it is H + L/2^(32n), and <see cref="TensorFold"/> finds a
/// number of at most 4n·255·p that is congruent to the second term.
/// </item>
/// <item>H and p are below 2^(32n), so the sum is below (1 + 4n·255)·2^(32n). That is below 2^(32n + 16).</item>
/// <item>One step of the usual kind divides it by 2^32, and leaves less than p + 2^(32n - 16).</item>
/// </list>
/// So R is 2^(32n + 32). The result fits n words again, with no subtraction of p, unless the top 16 bits of p's words
/// are all ones. <see cref="TensorShape"/> declines such a prime. May leak: the lengths, never a value.
/// </remarks>
/// <param name="shared">The fold matrix, then p, then a slot for each thread.</param>
internal readonly struct TensorRing<TRow>(ArrayView<uint> shared) : IRing<TRow> where TRow : unmanaged
{
    private readonly int _slotAt = SlotsAt + Group.IdxX * TensorFold.SlotWords(N);
    private readonly uint _minusInverse = Limbs.MinusInverse(shared[PrimeAt]);

    public TRow Unit => RowOps.Small<TRow>(1);

    private static int N => RegisterRow.Length<TRow>();

    private static int PrimeAt => FoldMatrix.Words(N);

    private static int SlotsAt => PrimeAt + N;

    /// <summary>The kernel.</summary>
    public static void Power(ArrayView<uint> memory, PowerArguments arguments)
    {
        // The group fetches its prime, and builds the matrix. Its threads share out the turns of each loop.
        ArrayView<uint> shared = SharedMemory.GetDynamic<uint>();
        int item = Grid.GlobalIndex.X;
        for (int i = Group.IdxX; i < N; i += Group.DimX)
            shared[PrimeAt + i] = memory[arguments.Modulus.At(item) + i];
        Group.Barrier();

        TensorRing<TRow> ring = new(shared);
        for (int row = Group.IdxX; row < 4 * N; row += Group.DimX)
            ring.BuildMatrixRow(row);
        TensorOps.FenceMatrix();
        Group.Barrier();

        TRow x = RowOps.Load<TRow>(ref memory[arguments.Values.At(item)]);
        TRow one = RowOps.Load<TRow>(ref memory[arguments.One.At(item)]);
        x = WindowedPower.Run(ring, x, one, memory, arguments, item);
        RowOps.Store(ref memory[arguments.Values.At(item)], x);
        Wipe(shared);
    }

    /// <summary>Shared memory outlasts a kernel, and the host cannot reach it. So the group wipes its own.</summary>
    public static void Wipe(ArrayView<uint> shared)
    {
        Group.Barrier(); // Until then, other threads may be reading the matrix.
        for (int i = Group.IdxX; i < SlotsAt + Group.DimX * TensorFold.SlotWords(N); i += Group.DimX)
            shared[i] = 0;
    }

    public TRow Step(TRow x, bool square, WindowTable<TRow> table, int entries, int digit)
    {
        TRow high;
        if (square)
        {
            high = TensorOps.Square(x, ref shared[_slotAt]);
        }
        else
        {
            // The factor waits in the slot, and so takes registers only as its words are needed.
            RowOps.Store(ref shared[_slotAt], table.Scan(entries, digit));
            high = TensorOps.Multiply(x, ref shared[_slotAt]);
        }
        return TensorOps.Reduce(high, ref shared[_slotAt], matrix: ref shared[0], ref shared[PrimeAt], _minusInverse);
    }

    /// <summary>Divides 2^(8·row) by 2^32 modulo p, n times over. It costs about one multiplication.</summary>
    private void BuildMatrixRow(int row)
    {
        // Registers cannot be indexed, so the number with that one byte set is made in the slot.
        RowOps.Store(ref shared[_slotAt], RowOps.Small<TRow>(0));
        shared[_slotAt + (row >> 2)] = 1u << (8 * (row & 3));
        TRow x = RowOps.Load<TRow>(ref shared[_slotAt]);

        // The steps add less than p·2^(32n) in all, and x starts below 2^(32n). So it ends at p or less.
        for (int step = 0; step < N; step++)
            x = TensorOps.DivideByWord(x, ref shared[PrimeAt], _minusInverse);

        RowOps.Store(ref shared[_slotAt], x);
        ArrayView<byte> bytes = shared.Cast<byte>();
        for (int column = 0; column < 4 * N; column++)
            bytes[FoldMatrix.ByteAt(row, column, N)] = bytes[4 * _slotAt + column];
    }
}
