using GpuRsa.Benchmarks.Suites.Measuring;
using ScottPlot;
using ScottPlot.TickGenerators;

namespace GpuRsa.Benchmarks.Suites.Plots;

/// <summary>The two kinds of chart. Lines and bars carry their own names and values, so there is no legend to look up.</summary>
internal static class Charts
{
    private const float FontSize = 15;

    // Okabe and Ito's colors, which the color-blind can tell apart.
    private static readonly Color[] Palette = [.. ((string[])["#0072B2", "#009E73", "#D55E00", "#CC79A7", "#E69F00", "#56B4E9", "#555555"]).Select(Color.FromHex)];

    /// <summary>A line for each implementation, on logarithmic axes.</summary>
    public static Plot Lines(string title, IEnumerable<Figure> figures, Axis x, Axis y)
    {
        Plot plot = Blank(title, x.Label);
        double[] xs = [.. figures.Select(x.Value).Distinct().Order().Select(Math.Log10)], ys = [.. figures.Select(y.Value).Select(Math.Log10)];
        (double bottom, double top, double span) = (ys.Min() - 0.15, ys.Max() + 0.25, Math.Max(xs[^1] - xs[0], 0.1));
        double lineHeight = (top - bottom) / 15, labelAt = double.MinValue;
        var lines = figures.GroupBy(figure => figure.Case.Implementation).Select((line, index) => (Points: line.ToArray(), Color: Palette[index % Palette.Length]));
        foreach ((Figure[] points, Color color) in lines.OrderBy(line => y.Value(line.Points[^1])))
        {
            var line = plot.Add.Scatter(points.Select(x.Value).Select(Math.Log10).ToArray(), points.Select(y.Value).Select(Math.Log10).ToArray(), color);
            (line.LineWidth, line.MarkerSize) = (2.5f, 7);
            labelAt = Math.Max(Math.Log10(y.Value(points[^1])), labelAt + lineHeight); // Labels that would collide move up.
            Label(plot, $"{points[^1].Case.Implementation}  {y.Format(y.Value(points[^1]))}", xs[^1] + span * 0.03, labelAt, color);
        }
        top = Math.Max(top, labelAt + lineHeight);
        plot.Axes.SetLimits(xs[0] - span * 0.05, xs[^1] + span * 0.58, bottom, top);
        plot.Axes.Bottom.TickGenerator = Ticks(Thinned(xs, span * 0.11), x);
        double[] steps = top - bottom > 2.5 ? [1] : [1, 2, 5];
        plot.Axes.Left.TickGenerator = Ticks(from decade in Enumerable.Range(-7, 18) from step in steps select decade + Math.Log10(step), y);
        return plot;
    }

    /// <summary>A bar for each figure, from the top down. Bars of one family share a color.</summary>
    public static Plot Bars(string title, IEnumerable<Figure> figures, Axis length, Func<Figure, string> family)
    {
        Plot plot = Blank(title, "");
        Figure[] rows = [.. figures];
        List<string> families = [.. rows.Select(family).Distinct()];
        double longest = rows.Max(length.Value);
        foreach ((int index, Figure row) in rows.Index())
        {
            Color color = Palette[families.IndexOf(family(row)) % Palette.Length];
            plot.Add.Bar(new Bar { Position = -index, Value = length.Value(row), FillColor = color, LineWidth = 0, Size = 0.7, Orientation = Orientation.Horizontal });
            Label(plot, length.Format(length.Value(row)), length.Value(row) + longest * 0.015, -index, Colors.Black);
        }
        plot.Axes.SetLimits(0, longest * 1.35, 0.4 - rows.Length, 0.6);
        plot.Axes.Left.TickGenerator = new NumericManual([.. rows.Select((row, index) => Tick.Major(-index, row.Case.Implementation))]);
        plot.Axes.Bottom.IsVisible = false;
        plot.HideGrid();
        return plot;
    }

    private static Plot Blank(string title, string xLabel)
    {
        Plot plot = new();
        plot.Title(title, FontSize + 2);
        plot.XLabel(xLabel, FontSize);
        plot.Axes.Bottom.Label.Bold = false;
        plot.Axes.Bottom.TickLabelStyle.FontSize = plot.Axes.Left.TickLabelStyle.FontSize = FontSize - 1;
        plot.Axes.Top.FrameLineStyle.IsVisible = plot.Axes.Right.FrameLineStyle.IsVisible = false;
        plot.Grid.XAxisStyle.IsVisible = false;
        return plot;
    }

    private static void Label(Plot plot, string text, double x, double y, Color color)
    {
        var label = plot.Add.Text(text, x, y);
        (label.LabelFontSize, label.LabelFontColor, label.LabelAlignment, label.LabelBackgroundColor) = (FontSize, color, Alignment.MiddleLeft, Colors.White);
    }

    private static NumericManual Ticks(IEnumerable<double> logarithms, Axis axis) => new([.. logarithms.Select(at => Tick.Major(at, axis.Format(Math.Pow(10, at))))]);

    /// <summary>Drops the ticks whose labels would touch, working back from the last.</summary>
    private static List<double> Thinned(double[] positions, double gap)
    {
        List<double> kept = [];
        foreach (double position in positions.Reverse())
        {
            if (kept.Count == 0 || kept[^1] - position >= gap)
                kept.Add(position);
        }
        return kept;
    }
}
