using ScottPlot;
using SkiaSharp;

namespace GpuRsa.Benchmarks.Suites.Plots;

/// <summary>Charts in a grid under one title, with the machine named at the foot.</summary>
internal sealed record Page(string Title, int Columns, Plot[] Panels, int PanelHeight = 430, int Width = 1400)
{
    private const int Foot = 34;

    /// <summary>The system's default may have serifs, which read badly when small.</summary>
    public static string Typeface { get; } =
        ((string[])["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"]).FirstOrDefault(SKFontManager.Default.FontFamilies.Contains) ?? Fonts.Default;

    /// <summary>A line under the title that says how to read the charts.</summary>
    public string Key { get; init; } = "";

    private int Head => Key.Length == 0 ? 56 : 84;

    public void Save(string path, string machine)
    {
        int columns = Math.Min(Columns, Panels.Length), rows = (Panels.Length + columns - 1) / columns, width = Width / columns, height = Head + rows * PanelHeight + Foot;
        using SKSurface surface = SKSurface.Create(new SKImageInfo(Width, height));
        surface.Canvas.Clear(SKColors.White);
        foreach ((int index, Plot panel) in Panels.Index())
        {
            using SKImage image = SKImage.FromEncodedData(panel.GetImageBytes(width, PanelHeight, ImageFormat.Png));
            surface.Canvas.DrawImage(image, index % columns * width, Head + index / columns * PanelHeight);
            panel.Dispose();
        }
        Write(surface.Canvas, Title, size: 24, SKColors.Black, baseline: 38);
        Write(surface.Canvas, Key, size: 16, SKColors.Black, baseline: 68);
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
