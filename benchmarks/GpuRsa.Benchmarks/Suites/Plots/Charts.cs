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
internal sealed record NamedBar(string Name, string Family, double Value, double? Pale = null, string Note = "");

/// <summary>The two kinds of chart. Lines and bars carry their own names and values, so there is no legend.</summary>
internal static class Charts
{
    private const float FontSize = 15;

    /// <summary>A line for each implementation, on logarithmic axes. Every coordinate here is a logarithm.</summary>
    public static Plot Lines(string title, IEnumerable<Figure> figures, Axis x, Axis y)
    {
        Plot plot = Blank(title, x.Label);
        double X(Figure figure) => Math.Log10(x.Value(figure));
        double Y(Figure figure) => Math.Log10(y.Value(figure));

        double[] xs = [.. figures.Select(X).Distinct().Order()];
        double span = Math.Max(xs[^1] - xs[0], 0.1);
        double bottom = figures.Min(Y) - 0.15, top = figures.Max(Y) + 0.25;
        double textHeight = (top - bottom) / 16;

        // A line that reaches the right edge is named there. Going from the lowest, a name that would collide moves up.
        double lastNameAt = double.MinValue;
        foreach (var points in figures.GroupBy(figure => figure.Case.Implementation).OrderBy(line => Y(line.Last())))
        {
            Color color = Palette.Of(points.Key);
            Scatter line = plot.Add.Scatter(points.Select(X).ToArray(), points.Select(Y).ToArray(), color);
            line.LineWidth = 2.5f;
            line.MarkerSize = 7;

            Figure end = points.Last();
            string text = $"{points.Key}  {y.Format(y.Value(end))}";
            if (X(end) < xs[^1])
            {
                Label(plot, text, X(end), Y(end) + textHeight * 0.7, color).LabelAlignment = Alignment.MiddleCenter;
                top = Math.Max(top, Y(end) + textHeight * 1.5);
                continue;
            }
            lastNameAt = Math.Max(Y(end), lastNameAt + textHeight);
            Label(plot, text, X(end) + span * 0.03, lastNameAt, color);
        }
        top = Math.Max(top, lastNameAt + textHeight);
        plot.Axes.SetLimits(xs[0] - span * 0.05, xs[^1] + span * 0.58, bottom, top);

        IEnumerable<double> xTicks = span > 3 ? Enumerable.Sequence(0, xs[^1], 1) : Thinned(xs, span * 0.11);
        double[] steps = top - bottom > 2.5 ? [1] : [1, 2, 5];
        IEnumerable<double> yTicks =
            from decade in Enumerable.Range(-7, 18) from step in steps select decade + Math.Log10(step);
        plot.Axes.Bottom.TickGenerator = Ticks(xTicks, x);
        plot.Axes.Left.TickGenerator = Ticks(yTicks, y);
        return plot;
    }

    /// <summary>Bars from the top down, on a linear scale from zero.</summary>
    public static Plot Bars(string title, IEnumerable<NamedBar> bars, Func<double, string> format)
    {
        Plot plot = Blank(title, "");
        NamedBar[] all = [.. bars];
        double longest = all.Select(bar => Math.Max(bar.Value, bar.Pale ?? 0)).DefaultIfEmpty(1).Max();
        double thickness = all.Any(bar => bar.Pale is not null) ? 0.4 : 0.75;
        void Add(double position, double value, Color color, string note)
        {
            plot.Add.Bar(new Bar
            {
                Position = position,
                Value = value,
                FillColor = color,
                LineWidth = 0,
                Size = thickness,
                Orientation = Orientation.Horizontal,
            });
            Text label = Label(plot, format(value) + note, value + longest * 0.015, position, Colors.Black);
            label.LabelBackgroundColor = Colors.Transparent;
        }

        foreach ((int index, NamedBar bar) in all.Index())
        {
            Add(bar.Pale is null ? -index : thickness / 2 - index, bar.Value, Palette.Of(bar.Family), bar.Note);
            if (bar.Pale is { } pale)
                Add(-thickness / 2 - index, pale, Palette.Of(bar.Family).WithAlpha(0.4), "");
        }
        plot.Axes.SetLimits(0, longest * 1.4, 0.4 - all.Length, 0.6);
        plot.Axes.Left.TickGenerator = new NumericManual([.. all.Select((bar, index) => Tick.Major(-index, bar.Name))]);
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
        label.LabelFontName = Page.Typeface;
        label.LabelFontSize = FontSize;
        label.LabelFontColor = color;
        label.LabelBackgroundColor = Colors.White;
        label.LabelAlignment = Alignment.MiddleLeft;
        label.OffsetY = 2;
        return label;
    }

    private static NumericManual Ticks(IEnumerable<double> logarithms, Axis axis) =>
        new([.. logarithms.Select(at => Tick.Major(at, axis.Format(Math.Pow(10, at))))]);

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
