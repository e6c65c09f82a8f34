using System.Collections.Concurrent;
using GpuRsa.Buffers;

namespace GpuRsa.Gpu.Devices;

/// <summary>
/// An engine's streams on one card. Their number bounds its memory there, however many calls are made at once.
/// </summary>
internal sealed class StreamPool(Card card) : IDisposable
{
    public const int Capacity = 6;

    private readonly SemaphoreSlim _free = new(Capacity);
    private readonly ConcurrentStack<CardStream> _idle = new();

    public int Rented => Capacity - _free.CurrentCount;

    public CardStream Rent(CancellationToken cancellation)
    {
        _free.Wait(cancellation);
        return Take();
    }

    /// <summary>
    /// A caller that holds a stream never waits for another, so callers cannot block each other for good.
    /// </summary>
    public CardStream? TryRent() => _free.Wait(0) ? Take() : null;

    /// <summary>The stream must have been wiped. One that failed is dropped, and a later call opens another.</summary>
    public void Return(CardStream stream, bool works)
    {
        if (works)
            _idle.Push(stream);
        else
            stream.Dispose();
        Uninterrupted.Wait(_free, static free => free.Release());
    }

    public void Dispose()
    {
        while (_idle.TryPop(out CardStream? stream))
            stream.Dispose();
        _free.Dispose();
    }

    /// <summary>For a caller that has just been counted by the semaphore.</summary>
    private CardStream Take()
    {
        try
        {
            return _idle.TryPop(out CardStream? stream) ? stream : card.OpenStream();
        }
        catch
        {
            _free.Release();
            throw;
        }
    }
}
