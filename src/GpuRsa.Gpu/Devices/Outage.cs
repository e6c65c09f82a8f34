namespace GpuRsa.Gpu.Devices;

/// <summary>Sets aside something that has failed: for a while if the cause is temporary, and else for good.</summary>
/// <param name="time">The clock. Null is the system's.</param>
/// <param name="onFailure">Told why, each time that an outage begins.</param>
internal sealed class Outage(TimeProvider? time, Action<GpuException>? onFailure)
{
    public static readonly TimeSpan RetryAfter = TimeSpan.FromMinutes(1);

    private const long Never = long.MaxValue;

    private readonly TimeProvider _time = time ?? TimeProvider.System;
    private readonly Lock _lock = new();

    /// <summary>A timestamp.</summary>
    private long _endsAt = long.MinValue;

    public bool IsOn => _time.GetTimestamp() < Volatile.Read(ref _endsAt);

    /// <summary>Begins an outage, or lengthens the one that is on. It never shortens one.</summary>
    public void Begin(GpuException cause)
    {
        lock (_lock)
        {
            bool wasOn = IsOn;
            long retryAt = _time.GetTimestamp() + (long)(RetryAfter.TotalSeconds * _time.TimestampFrequency);
            long endsAt = cause.IsTemporary ? retryAt : Never;
            Volatile.Write(ref _endsAt, Math.Max(_endsAt, endsAt));
            if (wasOn)
                return;
        }
        try
        {
            onFailure?.Invoke(cause);
        }
        catch (Exception)
        {
            // The listener's own trouble must not cost the batch that is being rescued.
        }
    }
}
