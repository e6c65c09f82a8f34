using ScottPlot;
using SkiaSharp;

namespace GpuRsa.Benchmarks.Suites.Plots;

/// <summary>Charts in a grid under one title, with the machine named at the foot.</summary>
internal sealed record Page(string Title, int Columns, Plot[] Panels, int PanelHeight = 430)
{
    private const int Foot = 34;

    /// <summary>The system's default may have serifs, which read badly when small.</summary>
    private static readonly string[] Preferred = ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"];

    public static string Typeface { get; } =
        Preferred.FirstOrDefault(SKFontManager.Default.FontFamilies.Contains) ?? Fonts.Default;

    public int Width { get; init; } = 1400;

    /// <summary>A line under the title that says how to read the charts.</summary>
    public string Caption { get; init; } = "";

    private int Head => Caption.Length == 0 ? 56 : 84;

    public void Save(string path, string machine)
    {
        int columns = Math.Min(Columns, Panels.Length);
        int panelsDown = (Panels.Length + columns - 1) / columns;
        int panelWidth = Width / columns;
        int height = Head + panelsDown * PanelHeight + Foot;
        using SKSurface surface = SKSurface.Create(new SKImageInfo(Width, height));
        surface.Canvas.Clear(SKColors.White);
        foreach ((int index, Plot panel) in Panels.Index())
        {
            byte[] drawn = panel.GetImageBytes(panelWidth, PanelHeight, ImageFormat.Png);
            using SKImage image = SKImage.FromEncodedData(drawn);
            surface.Canvas.DrawImage(image, index % columns * panelWidth, Head + index / columns * PanelHeight);
            panel.Dispose();
        }
        Write(surface.Canvas, Title, size: 24, SKColors.Black, baseline: 38);
        Write(surface.Canvas, Caption, size: 16, SKColors.Black, baseline: 68);
        Write(surface.Canvas, machine, size: 14, SKColors.DimGray, baseline: height - 12);
        using SKImage page = surface.Snapshot();
        using SKData png = page.Encode();
        File.WriteAllBytes(path, png.Span);
    }

    private void Write(SKCanvas canvas, string text, float size, SKColor color, float baseline)
    {
        using SKFont font = new(Fonts.GetTypeface(Typeface, bold: false, italic: false), size);
        using SKPaint paint = new() { Color = color, IsAntialias = true };
        canvas.DrawText(text, Width / 2, baseline, SKTextAlign.Center, font, paint);
    }
}
