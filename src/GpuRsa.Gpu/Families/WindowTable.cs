using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families;

/// <summary>
/// One thread's powers of its base. The tables of 32 threads are interleaved, so that a warp's loads coalesce.
/// </summary>
internal readonly struct WindowTable<TRow> where TRow : unmanaged
{
    public const int Interleaved = 32;

    private readonly ArrayView<uint> _memory;
    private readonly int _first;

    public WindowTable(ArrayView<uint> memory, int offset, int entries)
    {
        int threadsInHalf = Grid.DimX * Group.DimX;
        int thread = Grid.IdxY * threadsInHalf + Grid.GlobalIndex.X;
        int lane = thread & (Interleaved - 1);
        int words = RegisterRow.Length<TRow>();
        int tablesOfWarp = offset + (thread - lane) * entries * words;
        _first = tablesOfWarp + lane * RowOps.Piece(words);
        _memory = memory;
    }

    /// <summary>
    /// Entries whose loads are in flight together: enough to hide their latency, and few enough to fit the registers.
    /// </summary>
    public static int Batch => RegisterRow.Length<TRow>() <= 30 ? 4 : 2;

    private static int Pitch => Interleaved * RegisterRow.Length<TRow>();

    public TRow Load(int entry) => RowOps.Load<TRow>(ref _memory[_first + entry * Pitch], Interleaved);

    public void Store(int entry, TRow row) => RowOps.Store(ref _memory[_first + entry * Pitch], row, Interleaved);

    /// <summary>The entry that a secret digit names. All <paramref name="entries"/> are read, whatever it is.</summary>
    public TRow Scan(int entries, int digit)
    {
        TRow chosen = default;
        int entry = 0;
        do
        {
            // For a digit before this batch, the index wraps round, and so is past the batch too.
            uint index = (uint)(digit - entry);
            chosen = TableOps.Choose(ref _memory[_first + entry * Pitch], chosen, index, Batch, Interleaved);
            entry += Batch;
        } while (entry < entries);
        return chosen;
    }
}
