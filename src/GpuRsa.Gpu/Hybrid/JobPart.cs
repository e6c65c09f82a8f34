using System.Diagnostics;
using GpuRsa.Backends;

namespace GpuRsa.Gpu.Hybrid;

/// <summary>
/// Consecutive rows of a job, as a job with its own work. Rows and keys are cut together, so they cannot slip.
/// </summary>
internal sealed class JobPart : IRowJob
{
    private readonly IRowJob _job;
    private readonly int _start;

    private JobPart(Work work, IRowJob job, int start, int count) =>
        (Work, _job, _start, Count) = (work, job, start, count);

    public Work Work { get; }

    public int Count { get; }

    public static JobPart Whole(Work work, IRowJob job) => new(work, job, start: 0, job.Count);

    public JobPart Part(int first, int count)
    {
        Debug.Assert(first >= 0 && first + count <= Count);
        return count == Count ? this : new(Work.Slice(first, count), _job, _start + first, count);
    }

    public JobPart Skip(int rows) => Part(rows, Count - rows);

    public JobPart Take(int rows) => Part(0, rows);

    public void Fill(int first, Span<byte> rows) => _job.Fill(_start + first, rows);

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed) =>
        _job.Drain(_start + first, rows, passed);
}
