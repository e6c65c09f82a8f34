using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;

namespace GpuRsa.Benchmarks.Suites.Headline;

internal static class HeadlinePlot
{
    public static Page Rates(Figure[] figures)
    {
        const string Title = "RSA private operations a second, in large batches";
        return new(Title, Columns: 1, [.. figures.GroupBy(figure => figure.Case.Bits, Panel)], PanelHeight: 150)
        {
            Caption = "Each key size has its own scale.",
            Width = 900,
        };
    }

    private static ScottPlot.Plot Panel(int bits, IEnumerable<Figure> figures)
    {
        IEnumerable<NamedBar> bars =
            from figure in figures.Reverse()
            let gain = Gain(figure.SpeedUpAmong(figures))
            select new NamedBar(Label(figure.Case), figure.Case.Implementation, figure.Rate, Note: gain);
        return Charts.Bars($"RSA-{bits}", bars, Axis.Count);
    }

    private static string Label(Case subject) => subject.Implementation switch
    {
        BackendChoice.Gpu => "GpuRsa on the GPU",
        BackendChoice.Multicore => "GpuRsa on all cores",
        var platform => $"{platform} on all cores",
    };

    private static string Gain(double times) => times switch
    {
        1 => "",
        >= 10 => $"  ({times:F0}×)",
        _ => $"  ({times:F1}×)",
    };
}
