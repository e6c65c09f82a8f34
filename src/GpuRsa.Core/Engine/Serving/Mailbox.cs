using System.Collections.Concurrent;

namespace GpuRsa.Engine.Serving;

/// <summary>
/// A bounded queue that is read a whole batch at a time. Unlike a bounded channel's writers, which
/// all share one lock with the reader, a writer that finds room takes none.
/// </summary>
internal sealed class Mailbox<T>(int capacity)
{
    private readonly ConcurrentQueue<T> _items = [];
    private readonly Lock _reading = new();

    // Neither is ever asked for a wait handle, so there is nothing to dispose of.
    private readonly (SemaphoreSlim Room, ManualResetEventSlim Mail) _signals = (new(0), new());

    /// <summary>The items inside, and those that wait for room; and the sign bit, once closed.</summary>
    private int _state;

    /// <summary>Adds the item now, or in its turn when there is room. Returns false once closed.</summary>
    public bool TryPost(T item)
    {
        int state = Interlocked.Increment(ref _state);
        if (state < 0)
        {
            Interlocked.Decrement(ref _state);
            _signals.Mail.Set();
        }
        else if (state <= capacity)
        {
            Add(item);
        }
        else
        {
            _ = AddWhenThereIsRoom(item);
        }
        return state >= 0;
    }

    /// <summary>Waits for an item, then takes all that have come. Returns false once closed and empty.</summary>
    public bool Take(List<T> batch)
    {
        lock (_reading)
        {
            for (; ; _signals.Mail.Wait())
            {
                _signals.Mail.Reset();
                while (batch.Count < capacity && _items.TryDequeue(out T? item))
                    batch.Add(item);
                if (batch.Count > 0)
                    break;
                if (Volatile.Read(ref _state) == int.MinValue)
                    return false;
            }
            int waiting = (Interlocked.Add(ref _state, -batch.Count) + batch.Count & int.MaxValue) - capacity;
            if (waiting > 0)
                _signals.Room.Release(Math.Min(waiting, batch.Count));
            return true;
        }
    }

    /// <summary>What was posted before can still be taken.</summary>
    public void Close()
    {
        Interlocked.Or(ref _state, int.MinValue);
        _signals.Mail.Set();
    }

    private async Task AddWhenThereIsRoom(T item)
    {
        await _signals.Room.WaitAsync().ConfigureAwait(false);
        Add(item);
    }

    private void Add(T item)
    {
        _items.Enqueue(item);
        if (!_signals.Mail.IsSet)
            _signals.Mail.Set();
    }
}
