using GpuRsa.Benchmarks.Suites.Measuring;

namespace GpuRsa.Benchmarks.Suites.Plots;

/// <summary>A quantity that can be plotted, and how its values are written.</summary>
internal sealed record Axis(string Label, Func<Figure, double> Value, Func<double, string> Format)
{
    public static Axis Bits { get; } = new("Key size in bits", figure => figure.Case.Bits, bits => $"{bits:F0}");

    public static Axis Batch { get; } = new("Batch size", figure => figure.Case.Batch, Count);

    public static Axis Rate { get; } = new("", figure => figure.Rate, Count);

    public static Axis Time { get; } = new("", figure => figure.Seconds, seconds => seconds switch
    {
        >= 0.9995 => $"{seconds:G3} s",
        >= 0.9995e-3 => $"{seconds * 1e3:G3} ms",
        _ => $"{seconds * 1e6:G3} µs",
    });

    public static string Count(double count) => count switch
    {
        >= 999.5e3 => $"{count / 1e6:G3} M",
        >= 999.5 => $"{count / 1e3:G3} k",
        _ => $"{count:G3}",
    };
}
