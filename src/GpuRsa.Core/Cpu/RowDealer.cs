using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu;

/// <summary>
/// Deals a batch's rows out to threads, a <em>portion</em> at a time. Portions shrink toward the end of the batch, so
/// that all threads finish together.
/// </summary>
/// <param name="count">The rows in the batch.</param>
/// <param name="threads">The most threads that may take part.</param>
/// <param name="minRows">The fewest rows that are worth a thread.</param>
internal sealed class RowDealer(int count, int threads, int minRows)
{
    /// <summary>Enough for padding to work in bulk, and few enough to stay in cache.</summary>
    public const int MaxRows = 8 * Digits.Lanes;

    private readonly Lock _lock = new();
    private int _next;

    public int Workers => (int)Math.Min(threads, (count + minRows - 1L) / minRows);

    public bool IsEmpty => Volatile.Read(ref _next) == count;

    public bool TryTake(out int first, out int rows)
    {
        lock (_lock)
        {
            first = _next;
            int left = count - first;

            // A thread that shares its core may run at half speed, so it takes only about a quarter of a fair share.
            int fairGroups = left / threads / Digits.Lanes;
            int wanted = threads == 1 ? MaxRows : (fairGroups + 2) / 4 * Digits.Lanes;
            rows = Math.Min(Math.Clamp(wanted, minRows, MaxRows), left);
            _next += rows;
            return rows > 0;
        }
    }

    /// <summary>Deals out no more.</summary>
    public void Close()
    {
        lock (_lock)
            _next = count;
    }
}
