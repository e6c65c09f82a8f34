using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;
using ScottPlot;

namespace GpuRsa.Benchmarks.Suites.Emmart;

internal static class EmmartPlots
{
    public static Page Throughput(Figure[] figures) => Page(
        "Exponentiations a second, by arithmetic and threads (Emmart, Zheng and Weems)", figures, Shapes.Steady, Shapes.Burst, Axis.Rate);

    public static Page Latency(Figure[] figures) => Page(
        "Latency, by arithmetic and threads (lower is better)", figures, Shapes.FullCard, Shapes.Alone, Axis.Time);

    private static Page Page(string title, Figure[] figures, string dark, string pale, Axis length) =>
        new(title, Columns: 3, [.. figures.GroupBy(figure => figure.Case.Bits).Select(panel => Panel(panel, dark, pale, length))], PanelHeight: 460)
        {
            Key = $"Dark: {dark}. Pale: {pale}. Integers have 32 bits and doubles 52; * pads the number with zeros. Timed as halves of private operations.",
        };

    private static Plot Panel(IGrouping<int, Figure> figures, string dark, string pale, Axis length) => Charts.Bars($"{figures.Key} bits",
        from figure in figures
        where figure.Case.Operation == dark
        let name = figure.Case.Implementation
        let other = figures.FirstOrDefault(other => (other.Case.Implementation, other.Case.Operation) == (name, pale))
        select new BarRow(name, Family: name.Split(',')[0], length.Value(figure), other is null ? null : length.Value(other)),
        length.Format);
}
