namespace GpuRsa.Benchmarks.Timing;

/// <summary>
/// The times of calls in two classes, one with a fixed secret and one with random secrets, and whether they differ.
/// This is the test of dudect (Reparaz, Balasch and Verbauwhede).
/// </summary>
/// <remarks>
/// <para>
/// No two calls take quite the same time, so the classes' means always differ a little. The question is whether they
/// differ by more than chance explains. The mean of n times that have variance v is itself uncertain, with variance
/// v / n. The two means are independent, so the variance of their difference is the sum, v₁/n₁ + v₂/n₂. Its square
/// root is called the standard error, and Welch's t is the difference divided by it.
/// </para>
/// <para>
/// If the secret has no effect, t follows a bell curve of width 1, however many calls are timed, and chance alone takes
/// |t| to 4.5 about once in 150,000 tests of many calls. If the secret has an effect, the difference stays while the
/// standard error shrinks, so four times the calls double |t|.
/// </para>
/// <para>
/// Interrupts and other programs add long delays to a few calls, and those swell the variance enough to hide a small
/// leak. So the test is repeated on crops: the fastest quarter of all the calls, the fastest half, and so on. The last
/// crop keeps every call, since a leak may also lie in the slowest. The largest |t| counts.
/// </para>
/// <para>
/// A pass proves no absence. It says that any difference is smaller than 4.5 standard errors, which is the resolution.
/// </para>
/// </remarks>
internal sealed class ClassTimes
{
    /// <summary>A |t| of this or more is a leak.</summary>
    public const double Threshold = 4.5;

    /// <summary>With fewer calls in a class, a crop's variance is too uncertain to test anything.</summary>
    private const int FewestInClass = 10;

    private static readonly double[] Crops = [0.25, 0.5, 0.75, 0.95, 1];

    private readonly List<TimedCall> _calls = [];

    public int Count => _calls.Count;

    public void Add(bool isFixed, double seconds) => _calls.Add(new(isFixed, seconds));

    /// <returns>
    /// The largest |t| of any crop; the median seconds of a call; and the resolution in the faster half, in seconds.
    /// </returns>
    public (double T, double Median, double Resolution) Judge()
    {
        // A coarse clock gives many ties. This sort keeps them in the order of the calls, which favors neither class.
        TimedCall[] sorted = [.. _calls.OrderBy(call => call.Seconds)];
        (double T, double StandardError) Crop(double share) => Welch(sorted.AsSpan(0, (int)(share * Count)));

        double largestT = Crops.Max(share => Crop(share).T);
        double resolution = Threshold * Crop(0.5).StandardError;
        return (largestT, sorted[Count / 2].Seconds, resolution);
    }

    /// <summary>|t| is 0 where there is nothing to test: a class is too small, or all the times are equal.</summary>
    private static (double T, double StandardError) Welch(ReadOnlySpan<TimedCall> calls)
    {
        List<double> ofFixed = [], ofRandom = [];
        foreach (TimedCall call in calls)
            (call.IsFixed ? ofFixed : ofRandom).Add(call.Seconds);
        if (Math.Min(ofFixed.Count, ofRandom.Count) < FewestInClass)
            return (0, double.NaN);

        double difference = Math.Abs(ofFixed.Average() - ofRandom.Average());
        double standardError = Math.Sqrt(VarianceOfMean(ofFixed) + VarianceOfMean(ofRandom));
        return (standardError > 0 ? difference / standardError : 0, standardError);
    }

    private static double VarianceOfMean(List<double> times)
    {
        double mean = times.Average();
        double squares = times.Sum(time => (time - mean) * (time - mean));
        double variance = squares / (times.Count - 1);
        return variance / times.Count;
    }

    private readonly record struct TimedCall(bool IsFixed, double Seconds);
}
