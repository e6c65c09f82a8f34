using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using GpuRsa.Backends;
using GpuRsa.Diagnostics;

namespace GpuRsa.Engine.Serving;

/// <summary>
/// Gathers requests into batches, whatever their keys. There is no timer: a free worker takes whatever has arrived, so
/// a lone request starts at once, and batches grow only while the workers are busy.
/// </summary>
/// <remarks>
/// <para>
/// Callers drop requests into an inbox, which takes no lock. A worker that wants work takes the lock, sorts the inbox
/// into a <see cref="Backlog"/> for each size class, and takes one <see cref="Slice"/> from the class whose turn it is.
/// It then lets the lock go, computes the slice and answers its callers. If there is nothing to take, it sleeps with
/// the lock held. So only one worker ever waits for an arrival, and the other idle ones wait for the lock.
/// </para>
/// <para>
/// A request could be stranded in the inbox by a worker that falls asleep, by one that retires, or by the engine's end.
/// Each of these races has the same cure. Both sides first write their own news, and then read the other's, with a full
/// fence between, so at least one of them sees what the other wrote. A caller writes to the inbox, and then reads the
/// arrival signal, the number of workers and whether the engine has ended. Against that,
/// </para>
/// <list type="bullet">
/// <item>a worker clears the signal, and then reads the inbox, before it sleeps;</item>
/// <item>a worker that retires lowers the number of workers, and then reads the inbox;</item>
/// <item>disposal marks the engine as ended, and then empties the inbox in <see cref="Close"/>.</item>
/// </list>
/// <para>
/// The workers are threads of their own, and nothing that they wait for needs the thread pool. So callers may block on
/// their tasks, even on every thread of the pool.
/// </para>
/// </remarks>
/// <param name="backend">Computes the slices.</param>
/// <param name="engine">The back end may be used only under a lease on this.</param>
/// <param name="mostInSlice">The most items in one slice.</param>
/// <param name="time">Times the slices.</param>
[SuppressMessage("Design", "CA1001", Justification = "The event is never asked for a wait handle, so it owns nothing.")]
internal sealed class RequestQueue(RsaBackend backend, Lifetime engine, int mostInSlice, TimeProvider time)
{
    /// <summary>A slice may always hold so many items for each thread, which fills the thread's SIMD lanes.</summary>
    private const int LeastForEachThread = 8;

    /// <summary>An empty backlog is kept for what its limit has learnt, unless there are more than this.</summary>
    private const int KeptBacklogs = 256;

    /// <summary>An idle worker retires, so that it does not keep an engine alive that its user has dropped.</summary>
    private static readonly TimeSpan IdleTime = TimeSpan.FromSeconds(10);

    private readonly ConcurrentQueue<IRequest> _inbox = [];
    private readonly ManualResetEventSlim _arrival = new();
    private int _workers;

    // The lock guards the backlogs and the turns. A size class is in the turns exactly while its backlog has items.
    private readonly Lock _lock = new();
    private readonly Dictionary<SizeClass, Backlog> _backlogs = [];
    private readonly Queue<SizeClass> _turns = [];

    /// <summary>How an idle worker sleeps. False means that it is to retire. A test puts its own wait here.</summary>
    internal Func<ManualResetEventSlim, bool> TryAwaitArrival { get; init; } = arrival => arrival.Wait(IdleTime);

    public Task<TResult> Submit<TResult>(Request<TResult> request, CancellationToken cancellation)
    {
        if (!request.TryStart(cancellation))
            return request.Task;
        EngineMetrics.RecordQueued(1);
        try
        {
            _inbox.Enqueue(request);
            Interlocked.MemoryBarrier(); // The caller's fence: see the remarks.
            if (engine.HasEnded)
                Close();
            else
                WakeWorker();
        }
        catch (Exception failure)
        {
            // No thread could be started, say. A caller must not leave behind a request that may still run.
            request.Abandon(failure);
        }
        return request.Task;
    }

    /// <summary>Once the engine has ended, fails what still waits. The workers finish their slices and end.</summary>
    public void Close()
    {
        _arrival.Set(); // A worker that sleeps holds the lock.
        lock (_lock)
        {
            SortInbox();
            foreach (Backlog backlog in _backlogs.Values)
                backlog.Abandon(new ObjectDisposedException(nameof(RsaEngine)));
            _backlogs.Clear();
            _turns.Clear();
        }
    }

    /// <summary>Signals the worker that sleeps, and starts one more if the back end can use it.</summary>
    /// <exception cref="OutOfMemoryException">There is no worker, and the system has no thread to give.</exception>
    private void WakeWorker()
    {
        if (!_arrival.IsSet)
            _arrival.Set();
        if (!TryCountWorkerIn())
            return;
        try
        {
            new Thread(Serve) { IsBackground = true, Name = "GpuRsa requests" }.UnsafeStart();
        }
        catch (OutOfMemoryException)
        {
            // The next request tries again. Meanwhile any one worker is enough.
            if (Interlocked.Decrement(ref _workers) == 0)
                throw;
        }
    }

    /// <summary>
    /// Adds one to the number of workers, unless there are enough. Losing the race needs no second try: the winner
    /// either adds a worker or retires one, and both of those go on to read the inbox.
    /// </summary>
    private bool TryCountWorkerIn()
    {
        int workers = Volatile.Read(ref _workers);
        int wanted = Math.Min(backend.CallsInFlight, backend.Threads);
        return workers < wanted && Interlocked.CompareExchange(ref _workers, workers + 1, workers) == workers;
    }

    private void Serve()
    {
        while (TryServeSlice() || !TryRetire())
        {
        }
    }

    /// <summary>False if the worker must stay, for a request that came as it gave up and has counted on it.</summary>
    private bool TryRetire()
    {
        Interlocked.Decrement(ref _workers);
        bool isNeeded = !_inbox.IsEmpty && !engine.HasEnded;
        return !(isNeeded && TryCountWorkerIn());
    }

    /// <summary>A method of its own, so that an idle worker keeps no slice, and so no key, alive.</summary>
    private bool TryServeSlice()
    {
        if (AwaitSlice() is not (Slice slice, SliceLimit limit))
            return false;
        Exception? failure = null;
        try
        {
            using Lifetime.Lease lease = engine.Enter();
            long start = time.GetTimestamp();
            slice.Compute(backend);
            limit.Record(slice.Count, time.GetElapsedTime(start));
        }
        catch (Exception thrown) // It belongs to the slice's callers, and the worker carries on.
        {
            failure = thrown;
        }
        slice.Settle(failure, backend.Threads);
        return true;
    }

    /// <summary>The next slice, and its size class's limit. Null if none came in time, or the engine ended.</summary>
    private (Slice, SliceLimit)? AwaitSlice()
    {
        lock (_lock)
        {
            while (true)
            {
                _arrival.Reset();
                if (engine.HasEnded)
                    return null;
                SortInbox();
                if (_turns.TryDequeue(out SizeClass size))
                {
                    Backlog backlog = _backlogs[size];
                    Slice slice = TakeTurn(size, backlog);
                    if (slice.Count > 0)
                        return (slice, backlog.Limit);
                }
                else if (!TryAwaitArrival(_arrival))
                {
                    return null;
                }
            }
        }
    }

    private Slice TakeTurn(SizeClass size, Backlog backlog)
    {
        Slice slice = backlog.Take(backlog.Limit.Items);
        if (!backlog.IsEmpty)
        {
            _turns.Enqueue(size);
            WakeWorker(); // One large request has work for another worker too.
        }
        else if (_backlogs.Count > KeptBacklogs)
        {
            _backlogs.Remove(size);
        }
        return slice;
    }

    private void SortInbox()
    {
        // Only what has already come, since callers together can be faster than this loop.
        for (int left = _inbox.Count; left > 0 && _inbox.TryDequeue(out IRequest? request); left--)
        {
            SizeClass size = request.Key.Size;
            if (!_backlogs.TryGetValue(size, out Backlog? backlog))
            {
                SliceLimit limit = new(size, least: LeastForEachThread * backend.Threads, mostInSlice);
                _backlogs[size] = backlog = new(limit);
            }
            if (backlog.IsEmpty)
                _turns.Enqueue(size);
            backlog.Add(request);
        }
    }
}
