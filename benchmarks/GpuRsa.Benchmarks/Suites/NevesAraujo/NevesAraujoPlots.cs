using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;
using GpuRsa.Benchmarks.Suites.Plots;
using ScottPlot;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo;

internal static class NevesAraujoPlots
{
    public static Page Methods(Figure[] figures)
    {
        const string Title = "512-bit exponentiations a second, by Montgomery method (Neves and Araujo)";
        static string Heading(Figure figure) => figure.Case.Operation == NevesAraujoExperiment.OneKey
            ? "One modulus and exponent for all"
            : "A modulus and an exponent for each";

        IEnumerable<Plot> panels =
            figures.GroupBy(Heading, (heading, alike) => Charts.Bars(heading, Windows([.. alike]), Axis.Count));
        return new(Title, Columns: 2, [.. panels])
        {
            Caption = "Dark: our fixed window, in constant time. Pale: their sliding window, which leaks the exponent.",
        };
    }

    public static Page Batches(Figure[] figures)
    {
        const string Theirs = "CIOS, FIOS and FIPS are the paper's kernels, with its squaring and sliding window.";
        Plot[] panels =
        [
            Charts.Lines("Exponentiations a second", figures.Select(Shortened), Axis.Batch, Axis.Rate),
            Charts.Lines("Time for the batch (lower is better)", figures.Select(Shortened), Axis.Batch, Axis.Time),
        ];
        return new("512-bit exponentiations against batch size (Neves and Araujo)", Columns: 2, panels, 500)
        {
            Caption = $"{Overtaking(figures)} {Theirs}",
        };
    }

    public static Page Costs(Figure[] figures)
    {
        Plot[] panels =
        [
            .. Panel("For each second", figures, _ => 1),
            .. Panel("For each joule that the card draws", figures, figure => figure.Watts),
            .. Panel("For each second and dollar", figures, figure => figure.Dollars),
        ];
        IEnumerable<string> prices =
            from figure in figures
            where figure.Dollars is not null
            select $"{(figure.Case.OnGpu ? "The card" : "The CPU")} is priced at ${figure.Dollars:N0}.";
        return new("512-bit exponentiations for time, energy and money (Neves and Araujo)", Columns: 3, panels, 220)
        {
            Caption = string.Join(" ", prices.Distinct()),
        };
    }

    public static string Overtaking(Figure[] figures) => NevesAraujo.Batches.Overtaking(figures) is { } batch
        ? $"The GPU is ahead of all the CPU's cores from a batch of {batch:N0}."
        : "The GPU does not overtake the CPU at these sizes.";

    private static IEnumerable<NamedBar> Windows(Figure[] figures)
    {
        double? Rate(string name) => figures.FirstOrDefault(figure => figure.Case.Implementation == name)?.Rate;
        foreach (Variant variant in Variant.All.Where(variant => !variant.Sliding))
        {
            Variant sliding = variant with { Sliding = true };
            if (Rate(variant.Name) is { } rate)
                yield return new(variant.Arithmetic, $"{variant.Order}", rate, Pale: Rate(sliding.Name));
        }
        if (Rate(BackendChoice.Gpu) is { } ours)
            yield return new("GpuRsa's own kernel", BackendChoice.Gpu, ours);
    }

    /// <summary>None, if no figure has such a cost.</summary>
    private static Plot[] Panel(string title, Figure[] figures, Func<Figure, double?> cost)
    {
        NamedBar[] bars =
        [
            .. from figure in figures.Select(Shortened)
               where cost(figure) > 0
               let forEachUnit = figure.Rate / cost(figure)!.Value
               select new NamedBar(CostLabel(figure.Case), figure.Case.Implementation, forEachUnit),
        ];
        return bars.Length == 0 ? [] : [Charts.Bars(title, bars, Axis.Count)];
    }

    private static string CostLabel(Case subject) => subject.Implementation switch
    {
        BackendChoice.Multicore => "GpuRsa, all cores",
        BackendChoice.Gpu => "GpuRsa, GPU",
        var theirs => $"Their {theirs}",
    };

    /// <summary>Keeps only the first word of the implementation's name.</summary>
    private static Figure Shortened(Figure figure) =>
        figure with { Case = figure.Case with { Implementation = figure.Case.Implementation.Split(' ')[0] } };
}
