using BenchmarkDotNet.Columns;
using BenchmarkDotNet.Reports;
using BenchmarkDotNet.Running;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>A column of a report. It is left out where no case has a value.</summary>
internal sealed class FigureColumn(string name, string legend, int order, Prices prices, FigureColumn.Cell cell)
    : IColumn
{
    /// <summary>The text for one case. Its figure is null if the case failed.</summary>
    public delegate string? Cell(Case subject, Figure? figure, Figure[] all);

    public string Id => name;
    public string ColumnName => name;
    public string Legend => legend;
    public bool AlwaysShow => true;
    public bool IsNumeric => name is not (nameof(Case.Operation) or nameof(Case.Implementation));
    public ColumnCategory Category => legend.Length == 0 ? ColumnCategory.Params : ColumnCategory.Custom;
    public int PriorityInCategory => order;
    public UnitType UnitType => UnitType.Dimensionless;

    public static IColumn[] All(Prices prices)
    {
        int order = 0;
        FigureColumn Given(string name, Func<Case, string> text) =>
            new(name, legend: "", order++, prices, (subject, _, _) => text(subject));
        FigureColumn Measured(string name, string legend, Func<Figure, Figure[], double?> number) =>
            new(name, legend, order++, prices, (_, figure, all) => figure is null ? null : Round(number(figure, all)));

        return
        [
            Given(nameof(Case.Operation), subject => subject.Operation),
            Given(nameof(Case.Bits), subject => $"{subject.Bits}"),
            Given(nameof(Case.Batch), subject => $"{subject.Batch:N0}"),
            Given(nameof(Case.Implementation), subject => subject.Implementation),
            Measured("Op/s", "The batch over the median time of a call", (figure, _) => figure.Rate),
            Measured(
                "Speed-up",
                "Over the first implementation with the same operation and bits, at its nearest batch",
                (figure, all) => figure.SpeedUpAmong(all)),
            Measured(
                "Op/J",
                "For each joule that the card drew; the host's are not counted",
                (figure, _) => figure.Rate / figure.Watts),
            Measured(
                "Op/s/$",
                "For each dollar of the price given for the card or the CPU",
                (figure, _) => figure.Rate / figure.Dollars),
        ];
    }

    public string GetValue(Summary summary, BenchmarkCase benchmarkCase) =>
        Value(Figure.From(summary, prices), benchmarkCase) ?? "-";

    public string GetValue(Summary summary, BenchmarkCase benchmarkCase, SummaryStyle style) =>
        GetValue(summary, benchmarkCase);

    public bool IsAvailable(Summary summary)
    {
        Figure[] all = Figure.From(summary, prices);
        return summary.BenchmarksCases.Any(benchmark => Value(all, benchmark) is not null);
    }

    public bool IsDefault(Summary summary, BenchmarkCase benchmarkCase) => false;

    private static string? Round(double? number) => number switch
    {
        null => null,
        >= 100 => $"{number:N0}",
        >= 0.1 => $"{number:F2}",
        _ => $"{number:G2}",
    };

    private string? Value(Figure[] all, BenchmarkCase benchmark)
    {
        Case subject = Case.Of(benchmark);
        return cell(subject, all.FirstOrDefault(figure => figure.Case == subject), all);
    }
}
