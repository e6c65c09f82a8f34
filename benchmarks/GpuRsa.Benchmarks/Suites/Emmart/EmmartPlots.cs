using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;
using ScottPlot;

namespace GpuRsa.Benchmarks.Suites.Emmart;

internal static class EmmartPlots
{
    public static Page Throughput(Figure[] figures) => Page(
        "Exponentiations a second, by arithmetic and threads (Emmart, Zheng and Weems)",
        figures, dark: Shapes.Steady, pale: Shapes.Burst, Axis.Rate);

    public static Page Latency(Figure[] figures) => Page(
        "Latency, by arithmetic and threads (lower is better)",
        figures, dark: Shapes.FullCard, pale: Shapes.Alone, Axis.Time);

    private static Page Page(string title, Figure[] figures, string dark, string pale, Axis length)
    {
        IEnumerable<Plot> panels = figures.GroupBy(
            figure => figure.Case.Bits,
            (bits, ofSize) => Charts.Bars($"{bits} bits", Bars(ofSize, dark, pale, length), length.Format));
        return new(title, Columns: 3, [.. panels], PanelHeight: 460)
        {
            Caption = $"Dark: {dark}. Pale: {pale}. Integers have 32 bits and doubles 52; "
                + "* pads the number with zeros. Timed as halves of private operations.",
        };
    }

    private static IEnumerable<NamedBar> Bars(IEnumerable<Figure> figures, string dark, string pale, Axis length) =>
        from figure in figures
        where figure.Case.Operation == dark
        let name = figure.Case.Implementation
        let family = name.Split(',')[0]
        let other = figures.FirstOrDefault(other => other.Case.Implementation == name && other.Case.Operation == pale)
        select new NamedBar(name, family, length.Value(figure), Pale: other is null ? null : length.Value(other));
}
