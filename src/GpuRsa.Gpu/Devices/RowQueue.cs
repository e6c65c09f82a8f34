using System.Diagnostics;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Devices;

/// <summary>Deals a pass's rows out to cards as they ask, so that a faster card gets more.</summary>
/// <remarks>
/// Each row ends in exactly one of three ways: its result is drained, a kernel declines it, or it is left undone. The
/// queue collects the last two kinds, and the caller asks for them once every card has stopped.
/// </remarks>
/// <param name="runs">The rows to deal.</param>
/// <param name="declined">Other rows, which are known to be declined.</param>
internal sealed class RowQueue(Runs runs, Runs? declined = null)
{
    private readonly Lock _lock = new();
    private readonly List<RowRun> _declined = declined is null ? [] : [.. declined.All];
    private readonly List<RowRun> _undone = [];

    /// <summary>The next row to be dealt: its run, and its place in that run.</summary>
    private int _nextRun, _nextInRun;

    private volatile bool _closed;

    public bool IsEmpty => _closed || Volatile.Read(ref _nextRun) == runs.Count;

    /// <summary>Rows whose modulus the kernel cannot take.</summary>
    public Runs Declined => new([.. _declined]);

    /// <summary>
    /// Adds the runs of one chunk to a list, and cuts the last to fit. They lie as <see cref="ChunkMap"/> shows.
    /// </summary>
    /// <returns>The chunk's items, with those between its runs.</returns>
    public int Take(int mostItems, int share, List<RowRun> taken)
    {
        lock (_lock)
        {
            int start = 0, end = 0;
            while (start < mostItems && !IsEmpty)
            {
                RowRun run = TakeRun(mostRows: mostItems - start);
                taken.Add(run);
                end = start + run.Count;
                start = Script.RoundUp(end, share);
            }
            return end;
        }
    }

    /// <summary>Rows that a failing card put back, and rows that no card took.</summary>
    public Runs TakeUndone()
    {
        while (_nextRun < runs.Count)
            _undone.Add(TakeRun(mostRows: int.MaxValue));
        return new([.. _undone]);
    }

    public void Decline(RowRun run)
    {
        lock (_lock)
            _declined.Add(run);
    }

    public void PutBack(List<RowRun> taken)
    {
        lock (_lock)
            _undone.AddRange(taken);
    }

    /// <summary>Deals no more.</summary>
    public void Close() => _closed = true;

    private RowRun TakeRun(int mostRows)
    {
        Debug.Assert(mostRows > 0);
        RowRun whole = runs.All[_nextRun];
        int count = Math.Min(mostRows, whole.Count - _nextInRun);
        RowRun part = new(whole.Key, whole.First + _nextInRun, count);

        _nextInRun += count;
        if (_nextInRun == whole.Count)
        {
            _nextInRun = 0;
            _nextRun++;
        }
        return part;
    }
}
