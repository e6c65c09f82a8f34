namespace GpuRsa.Gpu.Hybrid;

/// <summary>Decides, from what it has measured, how one kind of work is shared between the CPU and the GPU.</summary>
internal sealed class Pace(int threads)
{
    /// <summary>No GPU call is shorter, so a batch that the CPU does faster is no reason to start a GPU.</summary>
    private const double GpuFloorSeconds = 0.0002;

    /// <summary>Sharing costs threads and cache, so it must promise at least this.</summary>
    private const double SplitGain = 0.85;

    /// <summary>A way that seems slower by less than this is tried until it has a few samples, and then now and again, if the batch is brief.</summary>
    private const double Doubt = 2.5, BriefSeconds = 0.2;

    /// <summary>A wait that is not worth worrying about.</summary>
    private const double SliceSeconds = 0.05;

    /// <summary>A retry is a run of calls, since the first finds threads asleep and caches cold, and two must be quick to count.</summary>
    private const int CallsInRetry = 3, CallsBetweenRetries = 256;

    private readonly Lock _lock = new();
    private readonly Timings _cpu = new(4 * threads), _gpu = new(4096), _split = new(1);
    private double _coldSeconds;
    private uint _calls;

    /// <summary>How many of the rows the CPU is to take, once the GPU is ready.</summary>
    public int CpuShare(int rows)
    {
        lock (_lock)
        {
            double cpu = _cpu.Seconds(rows), gpu = _gpu.Seconds(rows);
            if (cpu == 0 || gpu == 0)
                return gpu == 0 ? 0 : Math.Min(rows, FirstSlice);

            Timings? due = DueForRetry();
            int share = (int)(rows * gpu / (cpu + gpu));
            double split = _split.Samples(rows) < Timings.Memory || due == _split ? Math.Max(_cpu.Seconds(share), _gpu.Seconds(rows - share)) : _split.Seconds(rows);
            double best = Math.Min(cpu, gpu);
            (share, best) = share >= FirstSlice && split < SplitGain * best ? (share, split) : (gpu < cpu ? 0 : rows, best);

            // A lone sample of the GPU also built tables and pinned memory.
            if (share > 0 && (IsInDoubt(_gpu) || _gpu.Samples(rows) == 1))
                return 0;
            return share < rows && IsInDoubt(_cpu) ? rows : share;

            // Its time may be scaled from another size, or come from cold calls, or be out of date.
            bool IsInDoubt(Timings way) =>
                (way.Samples(rows) < 2 && cpu < SliceSeconds) ||
                ((way.Samples(rows) < Timings.Memory || due == way) && way.Seconds(rows) < Doubt * Math.Min(best, BriefSeconds));
        }
    }

    /// <summary>How many rows the CPU is to do before it looks again whether the GPU is ready.</summary>
    public int ColdSlice(int rows)
    {
        lock (_lock)
            return _cpu.Seconds(rows) is > 0 and var seconds ? (int)Math.Min(rows, Math.Max(FirstSlice, rows * SliceSeconds / seconds)) : Math.Min(rows, FirstSlice);
    }

    /// <summary>Whether the CPU's time so far, with what these rows would add, has come to the price of starting the GPU.</summary>
    public bool RepaysStart(int rows, double startSeconds)
    {
        lock (_lock)
        {
            double seconds = _cpu.Seconds(rows);
            bool repays = seconds > GpuFloorSeconds && _coldSeconds + seconds > startSeconds;
            if (repays)
                _coldSeconds = 0;
            return repays;
        }
    }

    public void Record(int rows, int cpuShare, double seconds, bool cold = false)
    {
        lock (_lock)
        {
            (cpuShare == rows ? _cpu : cpuShare == 0 ? _gpu : _split).Record(rows, seconds);
            if (cold && seconds > GpuFloorSeconds)
                _coldSeconds += seconds;
        }
    }

    /// <summary>Enough to measure every thread by.</summary>
    private int FirstSlice => 16 * threads;

    private Timings? DueForRetry() => ((CallsBetweenRetries - 1 - _calls++ % CallsBetweenRetries) / CallsInRetry) switch { 0 => _gpu, 1 => _cpu, 2 => _split, _ => null };
}
