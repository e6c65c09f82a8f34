using System.Diagnostics;

namespace GpuRsa.Server.Admission;

/// <summary>
/// Turns a number of items into the engine's time, for one kind of work.
/// </summary>
/// <remarks>
/// <para>
/// The engine serves one key's items in order, so whatever one client has given it, another waits for. That wait is
/// bounded by a time, and not by a count: a count that feeds a GPU would take two cores half a minute. So a large
/// request goes to the engine in portions, one after another, and each is as many items as take an eighth of a second.
/// </para>
/// <para>
/// That number comes from the rate, which is the items finished divided by the time during which any were running.
/// Idle time is left out, and time that several requests share counts once. Before anything is measured, the sums are
/// set as if the least portion had taken just its time.
/// </para>
/// </remarks>
internal sealed class EnginePace(TimeProvider time)
{
    /// <summary>The most work that one client may have in the engine.</summary>
    public const long NanosecondsForClient = 250_000_000;

    public const int LeastPortion = 32;

    /// <summary>A large batch takes half of its client's time, so the client's other requests go on too.</summary>
    private const long NanosecondsForPortion = NanosecondsForClient / 2;

    private const double SecondsForPortion = NanosecondsForPortion / 1e9;

    /// <summary>About how much of the past the rate reflects, in busy time.</summary>
    private const double MemorySeconds = 2;

    private readonly Lock _lock = new();
    private double _finishedItems = LeastPortion;
    private double _busySeconds = SecondsForPortion;
    private long _countedUntil;
    private int _running;
    private volatile int _itemsInPortion = LeastPortion;

    /// <summary>The most items that one request may have in the engine.</summary>
    public int ItemsInPortion => _itemsInPortion;

    /// <summary>
    /// What a request of so many items takes of its client's time. It is at least 1, and at most a portion's, since the
    /// request has only one portion in the engine at once.
    /// </summary>
    public long Nanoseconds(int items) =>
        Math.Clamp(items * NanosecondsForPortion / ItemsInPortion, 1, NanosecondsForPortion);

    public void Start()
    {
        lock (_lock)
        {
            if (_running++ == 0)
                _countedUntil = time.GetTimestamp();
        }
    }

    public void Finish(int items)
    {
        lock (_lock)
        {
            Debug.Assert(_running > 0);
            long now = time.GetTimestamp();
            _busySeconds += time.GetElapsedTime(_countedUntil, now).TotalSeconds;
            _countedUntil = now;
            _finishedItems += items;
            _running--;

            // Halving both sums keeps their ratio, and makes the past count for less.
            if (_busySeconds > MemorySeconds)
                (_finishedItems, _busySeconds) = (_finishedItems / 2, _busySeconds / 2);
            double itemsPerSecond = _finishedItems / _busySeconds;
            _itemsInPortion = (int)Math.Clamp(itemsPerSecond * SecondsForPortion, LeastPortion, int.MaxValue);
        }
    }
}
