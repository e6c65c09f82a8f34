using System.Diagnostics;

namespace GpuRsa.Gpu.Hybrid;

/// <summary>Decides, from what it has measured, how one kind of work is divided between the CPU and the GPU.</summary>
/// <remarks>
/// A batch can go three ways: to the CPU, to the GPU, or split between them. Which is quickest depends on the machine,
/// on its load and on the size of the batch, so we assume nothing. Every call is timed, each way keeps its
/// <see cref="Timings"/>, and a batch goes the way that those predict to be quickest. That leaves three questions.
///
/// Where to split? Say that the whole batch takes the CPU c seconds, and the GPU g. If the CPU gets a fraction f, they
/// finish together when f·c = (1 - f)·g, so f = g / (c + g).
///
/// How do we learn that a prediction is wrong? A way that is never taken is never timed, so a slow first call could
/// rule it out for ever. A way with few samples is therefore tried even if it seems slower, where that costs little.
/// And since loads change, a close second gets a retry now and then. If it is s times as slow as the best, a retry of k
/// calls wastes the time of k·(s - 1) calls. To waste only a fraction b of all time, one comes every k·(s - 1)/b calls.
///
/// When is the GPU worth starting? That takes about a second, and we cannot know how much work will follow. So we start
/// it once the CPU's time would reach that of a start. A short program then never pays for a start, and a long one
/// loses no more than the time of one by having waited.
/// </remarks>
/// <param name="threads">The CPU's.</param>
internal sealed class Pace(int threads)
{
    /// <summary>No GPU call is shorter, so a batch that the CPU does faster is no reason to start a GPU.</summary>
    private const double GpuFloorSeconds = 0.0002;

    /// <summary>A split costs threads and cache, so it must promise to cut the time to this fraction.</summary>
    private const double SplitGain = 0.85;

    /// <summary>
    /// A way is close if it takes less than this many times as long as the best, and as a brief call. The second limit
    /// keeps experiments away from large batches.
    /// </summary>
    private const double CloseFactor = 2.5, BriefSeconds = 0.2;

    /// <summary>A delay that is not worth worrying about.</summary>
    private const double SlightSeconds = 0.05;

    /// <summary>
    /// The k above. The first call finds threads asleep and caches cold, and two must be quick to move an estimate.
    /// </summary>
    private const int CallsInRetry = 3;

    /// <summary>The b above.</summary>
    private const double RetryBudget = 0.04;

    /// <summary>The least that s - 1 is taken to be, since changing ways has a cost of its own.</summary>
    private const double SwitchCost = 0.15;

    /// <summary>A guess at the batch that keeps a GPU busy.</summary>
    private const int BulkRows = 4096;

    private readonly Lock _lock = new();
    private readonly Timings _cpu = new(fullRows: 4 * threads);
    private readonly Timings _gpu = new(fullRows: BulkRows);
    private readonly Timings _split = new(fullRows: 1);
    private double _secondsWithoutGpu;
    private int _callsSinceRetry, _retryCallsLeft;

    /// <summary>What a row of a large batch takes the whole CPU; zero until that has been measured.</summary>
    public double CpuSecondsForRow
    {
        get
        {
            lock (_lock)
                return _cpu.Seconds(BulkRows) / BulkRows;
        }
    }

    /// <summary>Whether the GPU is the quicker for a large batch, or has yet to be measured.</summary>
    public bool GpuMayWinInBulk
    {
        get
        {
            lock (_lock)
                return _gpu.Seconds(BulkRows) < _cpu.Seconds(BulkRows);
        }
    }

    /// <summary>Enough rows to keep every thread busy, and so to measure the CPU by.</summary>
    private int SmallestPortion => 16 * threads;

    /// <summary>How many of a batch's rows the CPU is to take, once the GPU is ready.</summary>
    public int CpuRows(int rows)
    {
        lock (_lock)
        {
            Way onCpu = new(CpuRows: rows, _cpu.Seconds(rows));
            Way onGpu = new(CpuRows: 0, _gpu.Seconds(rows));

            // Whichever has never been measured goes first. A portion is enough for the CPU, which may be far slower.
            if (onGpu.Seconds == 0)
                return onGpu.CpuRows;
            if (onCpu.Seconds == 0)
                return Math.Min(rows, SmallestPortion);

            (Way best, Way second) = Rank(onCpu, onGpu, rows);
            double closeSeconds = CloseFactor * Math.Min(best.Seconds, BriefSeconds);

            // An estimate may be scaled from another size, or come from cold calls. So a way that is close gets all
            // its samples. Any other gets two if the batch is slight, and else none.
            int samplesIfFar = onCpu.Seconds < SlightSeconds ? 2 : 0;
            int SamplesWanted(Way way) => way.Seconds < closeSeconds ? Timings.KeptSamples : samplesIfFar;

            // A lone sample of the GPU is never enough, since that call also had to allocate its memory.
            int gpuSamples = _gpu.Samples(rows);
            if (best != onGpu && (gpuSamples < SamplesWanted(onGpu) || gpuSamples == 1))
                return onGpu.CpuRows;
            if (best != onCpu && _cpu.Samples(rows) < SamplesWanted(onCpu))
                return onCpu.CpuRows;

            if (second.Seconds < closeSeconds && TakesRetry(slowdown: second.Seconds / best.Seconds))
                return second.CpuRows;
            return best.CpuRows;
        }
    }

    /// <summary>How many rows the CPU is to do before it looks again whether the GPU is ready.</summary>
    public int PortionWithoutGpu(int rows)
    {
        lock (_lock)
        {
            double seconds = _cpu.Seconds(rows);
            double rowsInSlightTime = seconds > 0 ? rows * SlightSeconds / seconds : 0;
            return (int)Math.Min(rows, Math.Max(SmallestPortion, rowsInSlightTime));
        }
    }

    /// <summary>
    /// Whether the CPU's time without the GPU, with what these rows would add, has come to the time of a start. If so,
    /// the count begins again.
    /// </summary>
    public bool RepaysStart(int rows, double startSeconds)
    {
        lock (_lock)
        {
            double seconds = _cpu.Seconds(rows);
            bool repays = seconds > GpuFloorSeconds && _secondsWithoutGpu + seconds > startSeconds;
            if (repays)
                _secondsWithoutGpu = 0;
            return repays;
        }
    }

    /// <summary>Notes how long a batch took.</summary>
    /// <param name="rows">All its rows.</param>
    /// <param name="cpuRows">Those that the CPU did.</param>
    /// <param name="seconds">Until the last was done.</param>
    /// <param name="lackedGpu">Whether the CPU had it only because the GPU was not ready.</param>
    public void Record(int rows, int cpuRows, double seconds, bool lackedGpu = false)
    {
        Debug.Assert(cpuRows >= 0 && cpuRows <= rows);
        lock (_lock)
        {
            if (cpuRows == rows)
                _cpu.Record(rows, seconds);
            else if (cpuRows == 0)
                _gpu.Record(rows, seconds);
            else
                _split.Record(rows, seconds);

            if (lackedGpu && seconds > GpuFloorSeconds)
                _secondsWithoutGpu += seconds;
        }
    }

    private (Way Best, Way Second) Rank(Way onCpu, Way onGpu, int rows)
    {
        (Way best, Way second) = onGpu.Seconds < onCpu.Seconds ? (onGpu, onCpu) : (onCpu, onGpu);
        int evenSplit = (int)(rows * onGpu.Seconds / (onCpu.Seconds + onGpu.Seconds));
        Way split = Split(rows, cpuRows: evenSplit);
        if (split.Seconds < SplitGain * best.Seconds)
            return (split, best);

        // A split that has never promised enough to be taken is not worth a retry either.
        if (split.Seconds < second.Seconds && _split.Samples(rows) > 0)
            return (best, split);
        return (best, second);
    }

    private Way Split(int rows, int cpuRows)
    {
        if (cpuRows < SmallestPortion)
            return new(cpuRows, double.PositiveInfinity);

        // The CPU's rows take cores from the threads that feed the GPU. Only a split's own samples show that.
        if (_split.Samples(rows) == Timings.KeptSamples)
            return new(cpuRows, _split.Seconds(rows));
        return new(cpuRows, Math.Max(_cpu.Seconds(cpuRows), _gpu.Seconds(rows - cpuRows)));
    }

    /// <summary>Counts a call that has a close second way, and returns whether it is to take that.</summary>
    private bool TakesRetry(double slowdown)
    {
        if (_retryCallsLeft == 0)
        {
            _callsSinceRetry++;
            double waste = CallsInRetry * Math.Max(slowdown - 1, SwitchCost);
            double allowed = _callsSinceRetry * RetryBudget;
            if (allowed < waste)
                return false;
            _callsSinceRetry = 0;
            _retryCallsLeft = CallsInRetry;
        }
        _retryCallsLeft--;
        return true;
    }

    private readonly record struct Way(int CpuRows, double Seconds);
}
