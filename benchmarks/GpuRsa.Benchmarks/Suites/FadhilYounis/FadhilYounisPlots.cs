using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;

namespace GpuRsa.Benchmarks.Suites.FadhilYounis;

internal static class FadhilYounisPlots
{
    public static Page OneMessage(string title, Figure[] figures) => new(title, Columns: 2,
    [
        .. figures.GroupBy(figure => figure.Case.Operation).Select(panel =>
            Charts.Lines($"Time to {panel.Key} (lower is better)", panel, Axis.Bits, Axis.Time)),
    ]);

    public static Page Batches(Figure[] figures) => new("Batches of 50 to 600 messages (Fadhil and Younis, group 3)", Columns: 2,
    [
        .. figures.GroupBy(figure => (figure.Case.Bits, figure.Case.Operation)).OrderBy(panel => panel.Key.Bits).Select(panel =>
            Charts.Lines($"RSA-{panel.Key.Bits} {panel.Key.Operation}ions a second", panel, Axis.Batch, Axis.Rate)),
    ]);
}
