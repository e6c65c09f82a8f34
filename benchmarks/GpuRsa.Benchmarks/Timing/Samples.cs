namespace GpuRsa.Benchmarks.Timing;

/// <summary>Timings of two classes of input, and whether they differ: the test of dudect (Reparaz, Balasch and Verbauwhede).</summary>
internal sealed class Samples
{
    public const double Threshold = 4.5;

    // Noise only ever adds time, so the fastest samples are the most telling. But a leak may lie in the slowest.
    private static readonly double[] Crops = [0.25, 0.5, 0.75, 0.95, 1];

    private readonly List<(double Nanoseconds, bool IsFixed)> _samples = [];

    public int Count => _samples.Count;

    public void Add(bool isFixed, double nanoseconds) => _samples.Add((nanoseconds, isFixed));

    /// <summary>The largest |t| of any crop, the median time, and the least difference of means in the faster half that would pass the threshold.</summary>
    public (double T, double Median, double Resolution) Judge()
    {
        // Ties are frequent on a coarse clock, and must not be broken by class.
        (double Nanoseconds, bool IsFixed)[] sorted = [.. _samples.OrderBy(sample => sample.Nanoseconds)];
        (double T, double Error)[] tests = [.. Crops.Select(crop => Welch(sorted[..(int)(crop * Count)]))];
        return (tests.Max(test => test.T), sorted[Count / 2].Nanoseconds, Threshold * tests[1].Error);
    }

    private static (double T, double Error) Welch((double Nanoseconds, bool IsFixed)[] samples)
    {
        (double Mean, double Variance) MeanOf(bool isFixed)
        {
            double[] times = [.. samples.Where(sample => sample.IsFixed == isFixed).Select(sample => sample.Nanoseconds)];
            double mean = times.Sum() / times.Length;
            return times.Length < 10 ? (double.NaN, double.NaN) : (mean, times.Sum(time => (time - mean) * (time - mean)) / (times.Length - 1) / times.Length);
        }

        var (a, b) = (MeanOf(isFixed: true), MeanOf(isFixed: false));
        double error = Math.Sqrt(a.Variance + b.Variance);
        return (error > 0 ? Math.Abs(a.Mean - b.Mean) / error : 0, error);
    }
}
