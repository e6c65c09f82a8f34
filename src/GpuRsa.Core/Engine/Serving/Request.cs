using System.Diagnostics;
using GpuRsa.Backends;
using GpuRsa.Diagnostics;
using GpuRsa.Engine.Jobs;

namespace GpuRsa.Engine.Serving;

/// <summary>An entry in the queue: one caller's items under one key.</summary>
internal interface IRequest
{
    WorkKey Key { get; }

    /// <summary>Only for one who has taken items and not yet settled them.</summary>
    ICall Call { get; }

    int Count { get; }

    /// <summary>Claims the next so many items. Returns false if the request was abandoned.</summary>
    bool TryTake(int items);

    /// <summary>Says that taken items are no longer in use. A failure abandons the rest.</summary>
    void Settle(int items, Exception? failure);

    /// <summary>Drops the items that no slice has taken, and fails the request if there are any.</summary>
    void Abandon(Exception failure);
}

/// <summary>
/// A request and the task that its caller awaits. It holds a lease on its key from the start, so a key that is disposed
/// of still answers what was accepted for it. The caller's code never runs on the thread that ends the task.
/// </summary>
/// <remarks>
/// <para>
/// A request may lie in several slices on several workers, while another thread cancels it or disposes of the engine.
/// Its key, inputs and results must be let go exactly once, and only when no slice is using them. Two counters see to
/// that, with no lock.
/// </para>
/// <para>
/// Each item is first <em>claimed</em>, by a slice that takes it, or by a cancellation or a failure, which claims all
/// that are left. A claim is one atomic step, so each item has one claimant. The claimant later <em>settles</em> its
/// items: a slice when it has been computed, and the others at once. The thread that settles the last item is thus the
/// only one left with any claim, and it ends the request.
/// </para>
/// <para>
/// A cancellation ends the task at once, even while a slice is running. The request still ends as above, finds that
/// nobody will get its results, and wipes them.
/// </para>
/// </remarks>
internal abstract class Request<TResult> : TaskCompletionSource<TResult>, IRequest
{
    private readonly Lifetime.Lease _keyLease;
    private readonly long _started = EngineMetrics.StartRequest();
    private CancellationTokenRegistration _registration;
    private Exception? _failure;
    private int _unclaimed, _unsettled;

    /// <exception cref="ObjectDisposedException">The key was disposed of.</exception>
    protected Request(WorkKey key, int count) : base(TaskCreationOptions.RunContinuationsAsynchronously)
    {
        (Key, Count, _unclaimed, _unsettled) = (key, count, count, count);
        _keyLease = key.Lease();
    }

    public WorkKey Key { get; }

    public abstract ICall Call { get; }

    public int Count { get; }

    /// <summary>Called once, before the request is queued. Returns false if it has already ended.</summary>
    public bool TryStart(CancellationToken cancellation)
    {
        if (Count > 0)
        {
            _registration = cancellation.UnsafeRegister(Cancel, this);
            return !Task.IsCompleted;
        }

        // With no item to settle, nothing else would end it.
        if (cancellation.IsCancellationRequested)
            TrySetCanceled(cancellation);
        End();
        return false;
    }

    public bool TryTake(int items)
    {
        // One worker takes at a time, so the only rival is an abandonment, which claims all that is left.
        int unclaimed = Volatile.Read(ref _unclaimed);
        if (unclaimed == 0)
            return false;
        Debug.Assert(items > 0 && items <= unclaimed);
        return Interlocked.CompareExchange(ref _unclaimed, unclaimed - items, unclaimed) == unclaimed;
    }

    public void Settle(int items, Exception? failure)
    {
        if (failure is not null)
        {
            Interlocked.CompareExchange(ref _failure, failure, null);
            items += ClaimTheRest();
        }
        if (items > 0 && Interlocked.Add(ref _unsettled, -items) == 0)
            End();
    }

    public void Abandon(Exception failure)
    {
        int dropped = ClaimTheRest();
        if (dropped > 0)
            Settle(dropped, failure);
    }

    protected virtual void ReleaseInputs() { }

    /// <summary>
    /// Ends the task, and returns whether the results went to the caller. A cancellation may still come first.
    /// </summary>
    protected abstract bool TryAnswer();

    /// <summary>Wipes results that nobody will get.</summary>
    protected virtual void DiscardResults() { }

    private int ClaimTheRest() => Interlocked.Exchange(ref _unclaimed, 0);

    /// <summary>
    /// What no slice is using is let go now, and not when the request's turn comes, which may be long after.
    /// </summary>
    private static void Cancel(object? state, CancellationToken token)
    {
        var request = (Request<TResult>)state!;
        request.TrySetCanceled(token);
        request.Settle(request.ClaimTheRest(), failure: null);
    }

    /// <summary>
    /// Everything is let go before the caller hears, so that what it then disposes of is wiped at once.
    /// </summary>
    private void End()
    {
        _registration.Unregister();
        _keyLease.Dispose();
        ReleaseInputs();
        EngineMetrics.RecordRequest(_started);
        if (_failure is not null)
            TrySetException(_failure);
        bool isAnswered = !Task.IsCompleted && TryAnswer();
        if (!isAnswered)
            DiscardResults();
    }
}
