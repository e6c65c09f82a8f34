namespace GpuRsa.Gpu.Devices;

/// <summary>Deals a batch's rows out to cards as they ask, so that a faster card gets more.</summary>
internal sealed class RowQueue(int count)
{
    private long _next;

    public bool IsEmpty => Interlocked.Read(ref _next) >= count;

    public bool TryTake(int most, out int first, out int rows)
    {
        first = (int)Math.Min(Interlocked.Add(ref _next, most) - most, count);
        rows = Math.Min(most, count - first);
        return rows > 0;
    }

    public void Close() => Interlocked.Add(ref _next, count);
}
