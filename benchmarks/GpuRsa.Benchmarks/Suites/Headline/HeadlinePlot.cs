using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;

namespace GpuRsa.Benchmarks.Suites.Headline;

internal static class HeadlinePlot
{
    public static Page Rates(Figure[] figures) => new("RSA private operations a second, in large batches", Columns: 1,
    [
        .. figures.GroupBy(figure => figure.Case.Bits).Select(panel => Charts.Bars($"RSA-{panel.Key}",
            panel.Reverse().Select(figure => new BarRow(Label(figure.Case), figure.Case.Implementation, figure.Rate, Note: Gain(figure.SpeedUpAmong(panel)))), Axis.Count)),
    ], PanelHeight: 150, Width: 900)
    { Key = "Each key size has its own scale." };

    private static string Label(Case row) => row.Implementation switch
    {
        BackendChoice.Gpu => "GpuRsa on the GPU",
        BackendChoice.Multicore => "GpuRsa on all cores",
        var platform => $"{platform} on all cores",
    };

    private static string Gain(double times) => times switch { 1 => "", >= 10 => $"  ({times:F0}×)", _ => $"  ({times:F1}×)" };
}
