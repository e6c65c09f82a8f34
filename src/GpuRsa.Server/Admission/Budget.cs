using System.Diagnostics;

namespace GpuRsa.Server.Admission;

/// <summary>
/// An amount that requests take parts of. The capacity may change at any time, which the framework's limiters do not
/// allow. A part that a lowered capacity has left too large is given out when nothing else is.
/// </summary>
/// <param name="capacity">The most that may be taken.</param>
/// <param name="time">Times the waits.</param>
/// <param name="inOrder">Whether a part that fits must still wait behind one that does not.</param>
internal sealed class Budget(Func<long> capacity, TimeProvider time, bool inOrder = true)
{
    /// <summary>Each waiter holds a connection. A client's three budgets together must not hold all 10,000.</summary>
    public const int MaxWaiters = 3000;

    private readonly Lock _lock = new();
    private readonly LinkedList<Waiter> _waiters = [];
    private long _taken;

    public long Capacity => capacity();

    /// <returns>False, with nothing taken, if the deadline passed or too many were waiting.</returns>
    public ValueTask<bool> TakeAsync(long amount, Deadline deadline, CancellationToken cancellation)
    {
        LinkedListNode<Waiter> place;
        lock (_lock)
        {
            if ((_waiters.Count == 0 || !inOrder) && Fits(amount))
            {
                _taken += amount;
                return new(true);
            }
            if (_waiters.Count >= MaxWaiters)
                return new(false);
            place = _waiters.AddLast(new Waiter(amount));
        }
        return new(WaitAsync(place, deadline, cancellation));
    }

    public void Return(long amount)
    {
        lock (_lock)
        {
            Debug.Assert(amount >= 0 && amount <= _taken);
            _taken -= amount;
            for (LinkedListNode<Waiter>? place = _waiters.First, next; place is not null; place = next)
            {
                next = place.Next;
                if (Fits(place.Value.Amount))
                {
                    _waiters.Remove(place);
                    _taken += place.Value.Amount;
                    place.Value.SetResult();
                }
                else if (inOrder || !Fits(1))
                {
                    // Either the rest must wait behind this one, or there is no room for any of them.
                    break;
                }
            }
        }
    }

    private bool Fits(long amount) => _taken == 0 || _taken + amount <= Capacity;

    private async Task<bool> WaitAsync(LinkedListNode<Waiter> place, Deadline deadline, CancellationToken cancellation)
    {
        Task served = place.Value.Task;
        await served.WaitAsync(deadline.Remaining, time, cancellation)
            .ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing);
        lock (_lock)
        {
            if (served.IsCompleted)
                return true;
            _waiters.Remove(place);
        }

        // Those behind may fit, now that this one has left.
        Return(0);
        cancellation.ThrowIfCancellationRequested();
        return false;
    }

    private sealed class Waiter(long amount) : TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously)
    {
        public long Amount => amount;
    }
}
