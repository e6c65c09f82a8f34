namespace GpuRsa.Gpu.Hybrid;

/// <summary>Decides, from what it has measured, how one kind of work is shared between the CPU and the GPU.</summary>
internal sealed class Pace(int threads)
{
    /// <summary>No GPU call is shorter, so a batch that the CPU does faster is no reason to start a GPU.</summary>
    private const double GpuFloorSeconds = 0.0002;

    /// <summary>Sharing costs threads and cache, so it must promise at least this.</summary>
    private const double SplitGain = 0.85;

    /// <summary>A way that seems slower by less than this is tried until it has a few samples, and then now and again.</summary>
    private const double Doubt = 2.5;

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

            int share = (int)(rows * gpu / (cpu + gpu));
            double split = _split.Samples(rows) >= Timings.Memory ? _split.Seconds(rows) : Math.Max(_cpu.Seconds(share), _gpu.Seconds(rows - share));
            if (share >= FirstSlice && split < SplitGain * Math.Min(cpu, gpu))
                return share;

            bool gpuWins = gpu < cpu, close = Math.Max(cpu, gpu) < Doubt * Math.Min(cpu, gpu);
            int samples = (gpuWins ? _cpu : _gpu).Samples(rows);
            bool retry = close && (samples < Timings.Memory || _calls++ % CallsBetweenRetries >= CallsBetweenRetries - CallsInRetry);

            // The loser's time may be scaled from another size, or from a first call that also compiled code and built tables.
            bool unproven = samples < 2 && cpu < SliceSeconds;
            return gpuWins != (retry || unproven) ? 0 : rows;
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
}
