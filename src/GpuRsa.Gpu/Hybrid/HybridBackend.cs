using System.Collections.Concurrent;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Hybrid;

/// <summary>
/// Gives each batch to the CPU, the GPU or both. Until the GPU is ready the CPU works in slices, so no call waits for
/// a start. Whatever the GPU leaves undone or gets wrong, the CPU does. Only sizes and times steer it.
/// </summary>
internal sealed class HybridBackend(
    RsaBackend cpu, Func<IReadOnlyList<Card>> findCards, TimeProvider time, Action<GpuException>? onGpuFailure)
    : RsaBackend
{
    private const int MaxPaces = 256;

    /// <summary>
    /// Under runs this short, on average, the GPU takes other kernels and the CPU loads a key for each lane.
    /// </summary>
    private const int ShortRun = 64;

    private readonly StandbyGpu _gpu = new(
        () => new(findCards(), cpu.Threads, only: null, time, onGpuFailure) { HasFallback = true },
        new(time, onGpuFailure));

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
            for (int done = 0; done < job.Count;)
                done += RunSome(pace, JobPart.Of(work, job, done, job.Count - done), sparesCpu, cancellation);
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
        int cpuShare = _gpu.IsSetAside ? rows.Count : _gpu.IsOpen && !sparesCpu ? pace.CpuShare(rows.Count) : 0;
        if (cpuShare == rows.Count)
            return RunOnCpu(pace, rows, cancellation);

        JobPart forGpu = rows.Slice(cpuShare, rows.Count - cpuShare);
        Pass[]? passes = _gpu.IsOpen ? _gpu.PlanIfReady(forGpu.Work, Runs.Of(forGpu.Work, forGpu.Count)) : null;
        if (passes is null)
        {
            if (pace.RepaysStart(rows.Count, _gpu.StartSeconds))
                _gpu.Start(forGpu.Work, Runs.Of(forGpu.Work, forGpu.Count));
            return RunOnCpu(pace, rows.Slice(0, pace.ColdSlice(rows.Count)), cancellation, cold: true);
        }

        WatchedJob watched = new(forGpu);
        void RunOnGpu() => _gpu.Run(forGpu.Work, passes, watched, cancellation);
        if (cpuShare == 0)
            RunOnGpu();
        else
            Together.Run(RunOnGpu, () => RunOnCpu(pace, rows.Slice(0, cpuShare), cancellation));
        pace.Record(rows.Count, cpuShare, time.GetElapsedTime(start).TotalSeconds);

        foreach ((int first, int count) in watched.Undone())
            RunOnCpu(pace, forGpu.Slice(first, count), cancellation);
        return rows.Count;
    }

    private int RunOnCpu(Pace pace, JobPart rows, CancellationToken cancellation, bool cold = false)
    {
        long start = time.GetTimestamp();
        cpu.Run(rows.Work, rows, cancellation);
        pace.Record(rows.Count, cpuShare: rows.Count, time.GetElapsedTime(start).TotalSeconds, cold);
        return rows.Count;
    }

    /// <summary>Works that take about as long for each row share a pace.</summary>
    private Pace PaceOf(Work work, int rows)
    {
        SizeClass size = work.Size with
        {
            ModulusBits = Script.RoundUp(work.Size.ModulusBits, 64),
            ExponentBits = Script.RoundUp(work.Size.ExponentBits, 16),
        };
        (SizeClass, bool ManyKeys) kind = (size, ManyKeys: work.Keys.Count > Math.Max(1, rows / ShortRun));
        if (_paces.TryGetValue(kind, out Pace? pace))
            return pace;
        if (_paces.Count >= MaxPaces)
            _paces.Clear();
        return _paces.GetOrAdd(kind, new Pace(cpu.Threads));
    }
}
