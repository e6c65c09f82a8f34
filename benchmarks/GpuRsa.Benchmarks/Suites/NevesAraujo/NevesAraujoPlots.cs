using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;
using GpuRsa.Benchmarks.Suites.Plots;
using ScottPlot;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo;

internal static class NevesAraujoPlots
{
    public static Page Methods(Figure[] figures) => new("512-bit exponentiations a second, by Montgomery method (Neves and Araujo)", Columns: 2,
    [
        .. figures.GroupBy(figure => figure.Case.Operation).Select(panel =>
            Charts.Bars(panel.Key == NevesAraujoExperiment.OneKey ? "One modulus and exponent for all" : "A modulus and an exponent for each", Windows([.. panel]), Axis.Count)),
    ])
    { Key = "Dark: our fixed window, in constant time. Pale: their sliding window, which leaks the exponent." };

    public static Page Batches(Figure[] figures) => new("512-bit exponentiations against batch size (Neves and Araujo)", Columns: 2,
    [
        Charts.Lines("Exponentiations a second", figures.Select(Shortened), Axis.Batch, Axis.Rate),
        Charts.Lines("Time for the batch (lower is better)", figures.Select(Shortened), Axis.Batch, Axis.Time),
    ], PanelHeight: 500)
    { Key = $"{Overtaking(figures)} CIOS, FIOS and FIPS are the paper's kernels, with its squaring and sliding window." };

    public static Page Costs(Figure[] figures) => new("512-bit exponentiations for time, energy and money (Neves and Araujo)", Columns: 3,
    [
        .. Panel("For each second", figures, _ => 1),
        .. Panel("For each joule that the card draws", figures, figure => figure.Watts),
        .. Panel("For each second and dollar", figures, figure => figure.Dollars),
    ], PanelHeight: 220)
    { Key = string.Join(" ", figures.Where(figure => figure.Dollars is not null).Select(figure => $"{(figure.Case.OnGpu ? "The card" : "The CPU")} is priced at ${figure.Dollars:N0}.").Distinct()) };

    public static string Overtaking(Figure[] figures) => NevesAraujo.Batches.Overtaking(figures) is { } batch
        ? $"The GPU is ahead of all the CPU's cores from a batch of {batch:N0}."
        : "The GPU does not overtake the CPU at these sizes.";

    private static IEnumerable<BarRow> Windows(Figure[] figures)
    {
        double? Rate(string name) => figures.FirstOrDefault(figure => figure.Case.Implementation == name)?.Rate;
        foreach (Variant variant in Variant.All.Where(variant => !variant.Sliding))
        {
            if (Rate(variant.Name) is { } rate)
                yield return new(variant.Arithmetic, $"{variant.Order}", rate, Rate((variant with { Sliding = true }).Name));
        }
        if (Rate(BackendChoice.Gpu) is { } ours)
            yield return new("GpuRsa's own kernel", BackendChoice.Gpu, ours);
    }

    /// <summary>None, if no figure has such a cost.</summary>
    private static Plot[] Panel(string title, Figure[] figures, Func<Figure, double?> cost)
    {
        BarRow[] rows =
        [
            .. from figure in figures.Select(Shortened)
               where cost(figure) > 0
               select new BarRow(CostLabel(figure.Case), figure.Case.Implementation, figure.Rate / cost(figure)!.Value),
        ];
        return rows.Length == 0 ? [] : [Charts.Bars(title, rows, Axis.Count)];
    }

    private static string CostLabel(Case row) => !row.OnGpu ? "GpuRsa, all cores" : row.Implementation == BackendChoice.Gpu ? "GpuRsa, GPU" : $"Their {row.Implementation}";

    private static Figure Shortened(Figure figure) => figure with { Case = figure.Case with { Implementation = figure.Case.Implementation.Split(' ')[0] } };
}
