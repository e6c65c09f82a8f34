using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Tensor;

/// <summary>
/// Montgomery arithmetic modulo one prime p of n limbs for a whole group, a thread for each item: products on the
/// integer units, reduction on the tensor cores. R is 2^(32n + 32), and values stay below 2^(32n).
/// May leak: the lengths, never a value.
/// </summary>
/// <param name="shared">The fold matrix, then p, then a staging row for each thread.</param>
internal readonly struct TensorRing<TRow>(ArrayView<uint> shared) : IRing<TRow> where TRow : unmanaged
{
    private readonly int _staging = KeyWords + Group.IdxX * TensorFold.Pitch(N);
    private readonly uint _minusInverse = Limbs.MinusInverse(shared[FoldMatrix.Words(N)]);

    public TRow Unit => RowOps.Small<TRow>(1);

    private static int N => RegisterRow.Length<TRow>();

    private static int KeyWords => FoldMatrix.Words(N) + N;

    /// <summary>The kernel. A group's items share their modulus, and first build its fold matrix together.</summary>
    public static void Power(ArrayView<uint> memory, PowerArguments arguments)
    {
        ArrayView<uint> shared = SharedMemory.GetDynamic<uint>();
        int item = Grid.GlobalIndex.X;
        for (int i = Group.IdxX; i < N; i += Group.DimX)
            shared[FoldMatrix.Words(N) + i] = memory[arguments.Modulus.At(item) + i];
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

        Group.Barrier();
        for (int i = Group.IdxX; i < KeyWords + Group.DimX * TensorFold.Pitch(N); i += Group.DimX)
            shared[i] = 0;
    }

    public TRow Step(TRow x, bool square, WindowTable<TRow> table, int entries, int digit)
    {
        TRow high;
        if (square)
        {
            high = TensorOps.Square(x, ref shared[_staging]);
        }
        else
        {
            RowOps.Store(ref shared[_staging], table.Scan(entries, digit));
            high = TensorOps.Multiply(x, ref shared[_staging]);
        }
        return TensorOps.Reduce(
            high, ref shared[_staging], ref shared[0], ref shared[FoldMatrix.Words(N)], _minusInverse);
    }

    /// <summary>
    /// Divides 2^(8·row) by 2^32, n times over. That leaves less than p + 1, and costs about one multiplication.
    /// The staging row turns words into bytes.
    /// </summary>
    private void BuildMatrixRow(int row)
    {
        RowOps.Store(ref shared[_staging], RowOps.Small<TRow>(0));
        shared[_staging + (row >> 2)] = 1u << 8 * (row & 3);
        TRow x = RowOps.Load<TRow>(ref shared[_staging]);
        for (int step = 0; step < N; step++)
            x = TensorOps.DivideByWord(x, ref shared[FoldMatrix.Words(N)], _minusInverse);
        RowOps.Store(ref shared[_staging], x);

        ArrayView<byte> bytes = shared.Cast<byte>();
        for (int column = 0; column < 4 * N; column++)
            bytes[FoldMatrix.Place(row, column, N)] = bytes[4 * _staging + column];
    }
}
