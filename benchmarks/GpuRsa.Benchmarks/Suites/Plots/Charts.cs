using GpuRsa.Benchmarks.Suites.Measuring;
using ScottPlot;
using ScottPlot.Plottables;
using ScottPlot.TickGenerators;

namespace GpuRsa.Benchmarks.Suites.Plots;

/// <summary>A named bar, and perhaps a paler one under it.</summary>
/// <param name="Name">Stands to its left.</param>
/// <param name="Family">Chooses its color.</param>
/// <param name="Value">Its length.</param>
/// <param name="Pale">The other's.</param>
/// <param name="Note">Follows its value.</param>
internal sealed record BarRow(string Name, string Family, double Value, double? Pale = null, string Note = "");

/// <summary>The two kinds of chart. Lines and bars carry their own names and values, so there is no legend to look up.</summary>
internal static class Charts
{
    private const float FontSize = 15;

    /// <summary>A line for each implementation, on logarithmic axes.</summary>
    public static Plot Lines(string title, IEnumerable<Figure> figures, Axis x, Axis y)
    {
        Plot plot = Blank(title, x.Label);
        double[] xs = [.. figures.Select(x.Value).Distinct().Order().Select(Math.Log10)], ys = [.. figures.Select(y.Value).Select(Math.Log10)];
        (double bottom, double top, double span) = (ys.Min() - 0.15, ys.Max() + 0.25, Math.Max(xs[^1] - xs[0], 0.1));
        double lineHeight = (top - bottom) / 16, labelAt = double.MinValue;
        var lines = figures.GroupBy(figure => figure.Case.Implementation).Select(line => (Points: line.ToArray(), Color: Palette.Of(line.Key)));
        foreach ((Figure[] points, Color color) in lines.OrderBy(line => y.Value(line.Points[^1])))
        {
            var line = plot.Add.Scatter(points.Select(x.Value).Select(Math.Log10).ToArray(), points.Select(y.Value).Select(Math.Log10).ToArray(), color);
            (line.LineWidth, line.MarkerSize) = (2.5f, 7);
            (string text, double endX, double endY) = ($"{points[^1].Case.Implementation}  {y.Format(y.Value(points[^1]))}", Math.Log10(x.Value(points[^1])), Math.Log10(y.Value(points[^1])));
            if (endX < xs[^1])
            {
                Label(plot, text, endX, endY + lineHeight * 0.7, color).LabelAlignment = Alignment.MiddleCenter;
                top = Math.Max(top, endY + lineHeight * 1.5);
                continue;
            }
            labelAt = Math.Max(endY, labelAt + lineHeight); // Labels that would collide move up.
            Label(plot, text, endX + span * 0.03, labelAt, color);
        }
        top = Math.Max(top, labelAt + lineHeight);
        plot.Axes.SetLimits(xs[0] - span * 0.05, xs[^1] + span * 0.58, bottom, top);
        plot.Axes.Bottom.TickGenerator = Ticks(span > 3 ? Enumerable.Sequence(0, xs[^1], 1) : Thinned(xs, span * 0.11), x);
        double[] steps = top - bottom > 2.5 ? [1] : [1, 2, 5];
        plot.Axes.Left.TickGenerator = Ticks(from decade in Enumerable.Range(-7, 18) from step in steps select decade + Math.Log10(step), y);
        return plot;
    }

    /// <summary>Bars from the top down, on a linear scale from zero.</summary>
    public static Plot Bars(string title, IEnumerable<BarRow> bars, Func<double, string> format)
    {
        Plot plot = Blank(title, "");
        BarRow[] rows = [.. bars];
        double longest = rows.Select(row => Math.Max(row.Value, row.Pale ?? 0)).DefaultIfEmpty(1).Max(), thickness = rows.Any(row => row.Pale is not null) ? 0.4 : 0.75;
        void Add(double position, double value, Color color, string note)
        {
            plot.Add.Bar(new Bar { Position = position, Value = value, FillColor = color, LineWidth = 0, Size = thickness, Orientation = Orientation.Horizontal });
            Label(plot, format(value) + note, value + longest * 0.015, position, Colors.Black).LabelBackgroundColor = Colors.Transparent;
        }

        foreach ((int index, BarRow row) in rows.Index())
        {
            Add(row.Pale is null ? -index : thickness / 2 - index, row.Value, Palette.Of(row.Family), row.Note);
            if (row.Pale is { } pale)
                Add(-thickness / 2 - index, pale, Palette.Of(row.Family).WithAlpha(0.4), "");
        }
        plot.Axes.SetLimits(0, longest * 1.4, 0.4 - rows.Length, 0.6);
        plot.Axes.Left.TickGenerator = new NumericManual([.. rows.Select((row, index) => Tick.Major(-index, row.Name))]);
        plot.Axes.Bottom.IsVisible = false;
        plot.HideGrid();
        return plot;
    }

    private static Plot Blank(string title, string xLabel)
    {
        Plot plot = new();
        plot.Font.Set(Page.Typeface);
        plot.Title(title, FontSize + 2);
        plot.XLabel(xLabel, FontSize);
        plot.Axes.Bottom.Label.Bold = false;
        plot.Axes.Bottom.TickLabelStyle.FontSize = plot.Axes.Left.TickLabelStyle.FontSize = FontSize - 1;
        plot.Axes.Top.FrameLineStyle.IsVisible = plot.Axes.Right.FrameLineStyle.IsVisible = false;
        plot.Grid.XAxisStyle.IsVisible = false;
        return plot;
    }

    private static Text Label(Plot plot, string text, double x, double y, Color color)
    {
        Text label = plot.Add.Text(text, x, y);
        (label.LabelFontName, label.OffsetY) = (Page.Typeface, 2);
        (label.LabelFontSize, label.LabelFontColor, label.LabelAlignment, label.LabelBackgroundColor) = (FontSize, color, Alignment.MiddleLeft, Colors.White);
        return label;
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
