using GpuRsa.Backends;
using GpuRsa.Diagnostics;

namespace GpuRsa.Gpu.Hybrid;

/// <summary>
/// The GPU's rows. It passes on only what has come back sound, and notes that, so that the CPU can do the rest.
/// </summary>
internal sealed class WatchedJob(IRowJob job) : IRowJob
{
    private readonly List<(int First, int End)> _done = [];

    public int Count => job.Count;

    public void Fill(int first, Span<byte> rows) => job.Fill(first, rows);

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        // A job takes each row only once, so all of these are withheld. Faults are too rare to be worth sorting out.
        if (passed.Contains(false))
        {
            EngineMetrics.RecordFaults(passed.Count(false), recomputed: true);
            return;
        }
        job.Drain(first, rows, passed);
        lock (_done)
            _done.Add((first, first + passed.Length));
    }

    /// <summary>The gaps between the rows that were passed on. Ask once the GPU has stopped.</summary>
    public IEnumerable<(int First, int Count)> Undone()
    {
        int at = 0;
        foreach ((int first, int end) in _done.Order())
        {
            if (first > at)
                yield return (at, first - at);
            at = end;
        }
        if (Count > at)
            yield return (at, Count - at);
    }
}
