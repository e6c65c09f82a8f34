using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;

namespace GpuRsa.Benchmarks.Suites.FadhilYounis;

internal static class FadhilYounisPlots
{
    public static Page ShortMessage(Figure[] figures) =>
        OneMessage("One message of 760 bits (Fadhil and Younis, group 1)", figures);

    public static Page FullMessage(Figure[] figures) =>
        OneMessage("One message a byte shorter than the key (Fadhil and Younis, group 2)", figures);

    public static Page Batches(Figure[] figures)
    {
        IEnumerable<ScottPlot.Plot> panels = figures.OrderBy(figure => figure.Case.Bits).GroupBy(
            figure => $"RSA-{figure.Case.Bits} {figure.Case.Operation}ions a second",
            (heading, points) => Charts.Lines(heading, points, Axis.Batch, Axis.Rate));
        return new("Batches of 50 to 600 messages (Fadhil and Younis, group 3)", Columns: 2, [.. panels]);
    }

    private static Page OneMessage(string title, Figure[] figures)
    {
        IEnumerable<ScottPlot.Plot> panels = figures.GroupBy(
            figure => $"Time to {figure.Case.Operation} (lower is better)",
            (heading, points) => Charts.Lines(heading, points, Axis.Bits, Axis.Time));
        return new(title, Columns: 2, [.. panels]);
    }
}
