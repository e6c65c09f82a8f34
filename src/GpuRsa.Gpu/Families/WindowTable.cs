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
        int thread = Grid.IdxY * Grid.DimX * Group.DimX + Grid.GlobalIndex.X, lane = thread & Interleaved - 1;
        _memory = memory;
        int words = RegisterRow.Length<TRow>();
        _first = offset + (thread - lane) * entries * words + lane * RowOps.Piece(words);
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
            chosen =
                TableOps.Choose(ref _memory[_first + entry * Pitch], chosen, (uint)(digit - entry), Batch, Interleaved);
            entry += Batch;
        } while (entry < entries);
        return chosen;
    }
}
