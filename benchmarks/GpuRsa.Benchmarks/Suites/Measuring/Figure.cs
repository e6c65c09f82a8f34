using BenchmarkDotNet.Reports;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>What the hardware costs, in dollars, if the user said.</summary>
internal sealed record Prices(double? Cpu, double? Gpu);

/// <summary>What was measured for one case.</summary>
/// <param name="Case">What was timed.</param>
/// <param name="Seconds">The median time of one call.</param>
/// <param name="Watts">The card's mean power, where the case ran on it for long enough to tell.</param>
/// <param name="Dollars">The price of the card or the CPU that it ran on.</param>
internal sealed record Figure(Case Case, double Seconds, double? Watts, double? Dollars)
{
    /// <summary>Operations a second.</summary>
    public double Rate => Case.Batch / Seconds;

    /// <summary>The cases that ran to the end and gave right results.</summary>
    public static Figure[] From(Summary summary, Prices prices) =>
    [
        .. from report in summary.Reports
           let subject = Case.Of(report.BenchmarkCase)
           where report.ResultStatistics is not null && Experiment.Checked.Contains(subject)
           let nanoseconds = report.ResultStatistics!.Median
           let watts = report.Metrics.GetValueOrDefault(PowerDiagnoser.Name)?.Value
           select new Figure(subject, nanoseconds / 1e9, watts, subject.OnGpu ? prices.Gpu : prices.Cpu),
    ];

    /// <summary>Over the first implementation that has this operation and size, at its nearest batch.</summary>
    public double SpeedUpAmong(IEnumerable<Figure> figures)
    {
        IEnumerable<Figure> alike =
            figures.Where(other => other.Case.Operation == Case.Operation && other.Case.Bits == Case.Bits);
        IEnumerable<Figure> ofFirst = alike.GroupBy(other => other.Case.Implementation).First();
        Figure baseline = ofFirst.MinBy(other => Math.Abs(other.Case.Batch - Case.Batch))!;
        return Rate / baseline.Rate;
    }
}
