using GpuRsa.Backends;
using GpuRsa.Diagnostics;

namespace GpuRsa.Gpu.Hybrid;

/// <summary>A run of a job's rows, as a job.</summary>
internal class JobPart(IRowJob job, int start, int count) : IRowJob
{
    public int Count => count;

    public void Fill(int first, Span<byte> rows) => job.Fill(start + first, rows);

    public virtual void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed) => job.Drain(start + first, rows, passed);
}

/// <summary>The GPU's part. It notes what has come back sound, so that the CPU can do the rest.</summary>
internal sealed class WatchedPart(IRowJob job, int start, int count) : JobPart(job, start, count)
{
    private readonly List<(int First, int End)> _done = [];

    public bool SawFault { get; private set; }

    public override void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        if (passed.Contains(false))
        {
            SawFault = true;
            EngineMetrics.RecordFaults(passed.Count(false), recomputed: true);
            return;
        }
        base.Drain(first, rows, passed);
        lock (_done)
            _done.Add((first, first + passed.Length));
    }

    /// <summary>The gaps, counted from the start of this part.</summary>
    public IEnumerable<(int First, int Count)> Undone()
    {
        int at = 0;
        foreach ((int first, int end) in _done.Order().Append((Count, Count)))
        {
            if (first > at)
                yield return (at, first - at);
            at = end;
        }
    }
}
