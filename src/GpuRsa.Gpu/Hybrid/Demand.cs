namespace GpuRsa.Gpu.Hybrid;

/// <summary>
/// How much of the CPU the queue's recent rows would have taken, wherever they were computed.
/// </summary>
/// <remarks>
/// Choosing the quicker way for each slice can trap a busy server. A small slice is quicker on the CPU, so the next is
/// small too, and arithmetic keeps the cores that the server needs for bringing requests in. So past half the CPU,
/// slices go to the GPU, where they grow. If too few callers wait to keep that rate up, the demand falls, and the CPU
/// is back.
///
/// The measure is a sum of the slices' CPU seconds, which fades by a factor of e in each m seconds. A steady fraction s
/// of the CPU adds s each second, while a sum of x loses x/m. So the sum settles at s·m.
/// </remarks>
internal sealed class Demand(TimeProvider time)
{
    private const double HeavyFraction = 0.5;

    /// <summary>The m above.</summary>
    private const double FadeSeconds = 0.25;

    private readonly Lock _lock = new();
    private long _lastTime = time.GetTimestamp();
    private double _cpuSeconds;

    /// <summary>
    /// Counts a slice that would take the whole CPU so long, and returns whether the demand is heavy.
    /// </summary>
    public bool Add(double cpuSeconds)
    {
        lock (_lock)
        {
            long now = time.GetTimestamp();
            double elapsed = time.GetElapsedTime(_lastTime, now).TotalSeconds;
            _lastTime = now;
            _cpuSeconds = _cpuSeconds * Math.Exp(-elapsed / FadeSeconds) + cpuSeconds;
            return _cpuSeconds > HeavyFraction * FadeSeconds;
        }
    }
}
