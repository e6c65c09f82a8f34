using System.Collections.Concurrent;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;

namespace GpuRsa.Gpu.Hybrid;

/// <summary>Gives each batch to the CPU, the GPU or both. Only sizes and times steer it.</summary>
/// <remarks>
/// A <see cref="Pace"/> decides who gets how many rows. The GPU is started, and its kernels are compiled, in the
/// background. Meanwhile the CPU takes the batch a portion at a time, so no call waits for a start, and the GPU can
/// take over in the middle of a long one. Whatever the GPU leaves undone or gets wrong, the CPU does afterwards.
/// </remarks>
internal sealed class HybridBackend(
    RsaBackend cpu, Func<IReadOnlyList<Card>> findCards, TimeProvider time, Action<GpuException>? onGpuFailure)
    : RsaBackend
{
    /// <summary>Callers choose the lengths, so the kinds of work must not be able to fill the memory.</summary>
    private const int MaxPaces = 256;

    /// <summary>
    /// Under runs this short, on average, the GPU takes other kernels and the CPU loads a key for each lane.
    /// </summary>
    private const int ShortRun = 64;

    private readonly StandbyGpu _gpu = new(
        open: () => new GpuBackend(findCards(), cpu.Threads, only: null, time, onGpuFailure) { HasFallback = true },
        new Outage(time, onGpuFailure));

    private readonly ConcurrentDictionary<(SizeClass, bool ManyKeys), Pace> _paces = new();
    private readonly Demand _demand = new(time);
    private int _calls;

    public override string Description => $"{cpu.Description}, or any GPU where that is faster";

    public override int Threads => cpu.Threads;

    public override int CallsInFlight => _gpu.CallsInFlight ?? cpu.CallsInFlight;

    /// <inheritdoc cref="StandbyGpu.Starting"/>
    public Task Starting => _gpu.Starting;

    public override void Run(Work work, IRowJob job, CancellationToken cancellation)
    {
        Pace pace = PaceOf(work, job.Count);
        int calls = Interlocked.Increment(ref _calls);
        try
        {
            // A slice that runs alone has no crowd of callers behind it, and is best served by the quicker way.
            bool isHeavy = work.IsFromQueue && _demand.Add(job.Count * pace.CpuSecondsForRow);
            bool sparesCpu = isHeavy && calls > 1 && pace.GpuMayWinInBulk;

            JobPart rows = JobPart.Whole(work, job);
            int done = 0;
            while (done < rows.Count)
                done += RunSome(pace, rows.Skip(done), sparesCpu, cancellation);
        }
        finally
        {
            Interlocked.Decrement(ref _calls);
        }
    }

    public override void Dispose()
    {
        _gpu.Dispose();
        cpu.Dispose();
    }

    /// <summary>
    /// Computes the first rows, which are all of them unless the GPU may be ready soon. Returns their number.
    /// </summary>
    private int RunSome(Pace pace, JobPart rows, bool sparesCpu, CancellationToken cancellation)
    {
        long start = time.GetTimestamp();
        int cpuRows = CpuRows(pace, rows.Count, sparesCpu);
        if (cpuRows == rows.Count)
            return RunOnCpu(pace, rows, cancellation);

        JobPart forGpu = rows.Skip(cpuRows);
        Pass[]? passes = _gpu.PlanIfReady(forGpu);
        if (passes is null)
        {
            if (pace.RepaysStart(rows.Count, _gpu.StartSeconds))
                _gpu.Start(forGpu);
            JobPart portion = rows.Take(pace.PortionWithoutGpu(rows.Count));
            return RunOnCpu(pace, portion, cancellation, lacksGpu: true);
        }

        WatchedJob watched = new(forGpu);
        void RunOnGpu() => _gpu.Run(forGpu.Work, passes, watched, cancellation);
        if (cpuRows == 0)
            RunOnGpu();
        else
            Together.Run(RunOnGpu, () => RunOnCpu(pace, rows.Take(cpuRows), cancellation));
        pace.Record(rows.Count, cpuRows, SecondsSince(start));

        foreach ((int first, int count) in watched.Undone())
            RunOnCpu(pace, forGpu.Part(first, count), cancellation);
        return rows.Count;
    }

    /// <summary>How many rows the CPU would get if the GPU were ready for the rest.</summary>
    private int CpuRows(Pace pace, int rows, bool sparesCpu)
    {
        if (_gpu.IsSetAside)
            return rows;
        if (!_gpu.IsOpen || sparesCpu)
            return 0;
        return pace.CpuRows(rows);
    }

    private int RunOnCpu(Pace pace, JobPart rows, CancellationToken cancellation, bool lacksGpu = false)
    {
        long start = time.GetTimestamp();
        cpu.Run(rows.Work, rows, cancellation);
        pace.Record(rows.Count, cpuRows: rows.Count, SecondsSince(start), lacksGpu);
        return rows.Count;
    }

    private double SecondsSince(long timestamp) => time.GetElapsedTime(timestamp).TotalSeconds;

    /// <summary>Works that take about as long for each row share a pace.</summary>
    private Pace PaceOf(Work work, int rows)
    {
        SizeClass size = work.Size with
        {
            ModulusBits = Script.RoundUp(work.Size.ModulusBits, 64),
            ExponentBits = Script.RoundUp(work.Size.ExponentBits, 16),
        };
        bool manyKeys = work.Keys.Count > Math.Max(1, rows / ShortRun);
        if (_paces.TryGetValue((size, manyKeys), out Pace? pace))
            return pace;
        if (_paces.Count >= MaxPaces)
            _paces.Clear();
        return _paces.GetOrAdd((size, manyKeys), new Pace(cpu.Threads));
    }
}
