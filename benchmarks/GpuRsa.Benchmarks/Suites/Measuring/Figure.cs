using System.Text.Json;
using BenchmarkDotNet.Reports;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>What was measured for one case.</summary>
/// <param name="Case">The row.</param>
/// <param name="Seconds">The median time of one call.</param>
/// <param name="Watts">The card's mean power, where the case ran on it for long enough to tell.</param>
internal sealed record Figure(Case Case, double Seconds, double? Watts)
{
    /// <summary>Operations a second.</summary>
    public double Rate => Case.Batch / Seconds;

    /// <summary>The rows that ran to the end and gave right results.</summary>
    public static Figure[] From(Summary summary) =>
    [
        .. from report in summary.Reports
           let row = (Case)report.BenchmarkCase.Parameters[nameof(Experiment.Case)]
           where report.ResultStatistics is not null && Experiment.Checked.Contains(row)
           select new Figure(row, report.ResultStatistics!.Median / 1e9, report.Metrics.GetValueOrDefault(PowerDiagnoser.Name)?.Value),
    ];

    public double SpeedUpAmong(IEnumerable<Figure> figures) =>
        Rate / figures.First(other => other.Case with { Implementation = Case.Implementation } == Case).Rate;
}

/// <summary>An experiment's figures as they are saved, so that another machine can draw them.</summary>
internal sealed record Results(string Experiment, string Machine, Figure[] Figures)
{
    private const string Suffix = "-figures.json";
    private static readonly JsonSerializerOptions Json = new() { WriteIndented = true };

    public static IEnumerable<Results> Load(string folder) =>
        Directory.GetFiles(folder, "*" + Suffix).Order().Select(path => JsonSerializer.Deserialize<Results>(File.ReadAllText(path))!);

    public void Save(string folder) => File.WriteAllText(Path.Join(folder, Experiment + Suffix), JsonSerializer.Serialize(this, Json));
}
