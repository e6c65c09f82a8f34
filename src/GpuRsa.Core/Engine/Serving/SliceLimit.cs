using GpuRsa.Backends;

namespace GpuRsa.Engine.Serving;

/// <summary>
/// The most items that a slice of one size class may have. A newcomer waits for the running slices, and a cancelled
/// request is computed to the end of its own, so a slice must be short. But a GPU needs tens of thousands of items at
/// once, where one core needs eight. So the limit is a time, and the count that fills it is learnt from the slices so
/// far.
/// </summary>
/// <param name="size">The size class.</param>
/// <param name="least">Fewer items would leave lanes or cores idle.</param>
/// <param name="most">The bound that the engine's options set.</param>
internal sealed class SliceLimit(SizeClass size, int least, int most)
{
    /// <summary>Keeps one lucky measurement from making a long slice.</summary>
    private const int MostGrowth = 8;

    /// <summary>50 ms up to 4096 bits. Above that, it grows as the time of a single operation on a GPU does.</summary>
    private readonly TimeSpan _target =
        TimeSpan.FromMilliseconds(50) * Math.Pow(Math.Max(1, size.ModulusBits / 4096.0), 2);

    private volatile int _items = Math.Min(least, most);

    public int Items => _items;

    /// <summary>Learns from one slice. Two workers may race here, and either's measurement will do.</summary>
    public void Record(int items, TimeSpan took)
    {
        // At this slice's rate, so many items would take the target time.
        double limit = items * (_target / took);
        if (took <= _target)
        {
            limit = Math.Min(limit, (double)items * MostGrowth);

            // A small slice is mostly fixed cost, so one that was in time is no reason to lower the limit.
            limit = Math.Max(limit, _items);
        }

        // The options' bound comes last, since it may be below the least.
        _items = (int)Math.Min(Math.Max(limit, least), most);
    }
}
