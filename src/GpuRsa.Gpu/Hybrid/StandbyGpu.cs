using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Hybrid;

/// <summary>The hybrid's cards, which are found and made ready in the background when asked.</summary>
/// <param name="open">Finds them.</param>
/// <param name="outage">Of all of them at once, as when there is no driver. Each card also has its own.</param>
internal sealed class StandbyGpu(Func<GpuBackend> open, Outage outage) : IDisposable
{
    private readonly Lock _lock = new();
    private volatile GpuBackend? _backend;

    public bool IsSetAside => outage.IsOn || _backend is { HasWorkingCard: false };

    public bool IsOpen => _backend is not null;

    /// <summary>Null while there is no card to use.</summary>
    public int? CallsInFlight => IsSetAside ? null : _backend?.CallsInFlight;

    /// <summary>Roughly what a start takes, with kernels in the driver's cache.</summary>
    public double StartSeconds => IsOpen ? 0.3 : 1.0;

    /// <summary>The latest start. It never fails.</summary>
    public Task Starting { get; private set; } = Task.CompletedTask;

    /// <summary>
    /// Passes that would begin at once, with nothing to compile; or null. A card that is not ready joins a later call.
    /// </summary>
    public Pass[]? PlanIfReady(JobPart rows)
    {
        if (_backend is not { } backend)
            return null;
        try
        {
            Pass[] wanted = backend.Plan(rows.Work, Runs.Of(rows.Work, rows.Count));
            Pass[] ready = Array.ConvertAll(wanted, pass => pass.OnReadyCards());
            if (Array.Exists(ready, pass => pass.Cards.Length == 0))
                return null;
            bool lacksCard = ready.Sum(pass => pass.Cards.Length) < wanted.Sum(pass => pass.Cards.Length);
            if (lacksCard)
                Start(rows);
            return ready;
        }
        catch (GpuException cause)
        {
            outage.Begin(cause);
            return null;
        }
    }

    /// <summary>Computes as many of the rows as the cards can.</summary>
    public void Run(Work work, Pass[] passes, IRowJob job, CancellationToken cancellation)
    {
        try
        {
            _backend!.Run(work, passes, job, cancellation);
        }
        catch (GpuException)
        {
            // Each card that failed has been set aside, and its cause reported.
        }
    }

    /// <summary>Begins to make the cards ready for such rows, unless an earlier start is under way.</summary>
    public void Start(JobPart rows)
    {
        lock (_lock)
        {
            if (!Starting.IsCompleted || IsSetAside)
                return;

            // A start may outlive the call. So it reads only lengths, and is not given the job.
            Work work = rows.Work;
            Runs runs = Runs.Of(work, rows.Count);
            Starting = Together.Start(() => Prepare(work, runs));
        }
    }

    /// <summary>Waits for a start, since the driver does not survive a process that exits under it.</summary>
    public void Dispose()
    {
        Task starting;
        lock (_lock)
            starting = Starting;

        // The listener that a failing start calls may be what disposes of the engine.
        if (starting.Id != Task.CurrentId)
            starting.Wait();
        _backend?.Dispose();
    }

    private void Prepare(Work work, Runs runs)
    {
        try
        {
            _backend ??= open();
            _backend.Prepare(work, runs);
        }
        catch (Exception cause) // Nobody waits for this thread, so whatever stops it is reported here.
        {
            string message = $"The GPU could not be started: {cause.Message}";
            outage.Begin(cause as GpuException ?? new(GpuProblem.DeviceError, message));
        }
    }
}
