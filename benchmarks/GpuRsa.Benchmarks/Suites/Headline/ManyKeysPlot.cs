using System.Text.Json;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;

namespace GpuRsa.Benchmarks.Suites.Headline;

/// <summary>Draws the rate against the number of keys, from <c>gpursa speed --keys … --json</c>.</summary>
internal static class ManyKeysPlot
{
    public const string Reports = "keys*.json";

    public static void Draw(IEnumerable<string> files, string path)
    {
        Report[] reports = [.. files.Select(Read)];
        Point[] ours = [.. reports.SelectMany(report => report.Results)];
        IEnumerable<Point> platform = ours
            .GroupBy(point => (point.Operation, point.Bits, point.Keys))
            .Select(alike => alike.MaxBy(point => point.PlatformPerSecond)!)
            .Select(point => point with { Backend = reports[0].Platform, PerSecond = point.PlatformPerSecond });

        Axis keys = Axis.Batch with { Label = "Keys" };
        IEnumerable<ScottPlot.Plot> panels = ours.Concat(platform).OrderBy(point => point.Keys).GroupBy(
            point => $"RSA-{point.Bits} {point.Operation}",
            (title, points) => Charts.Lines(title, points.Select(AsFigure), keys, Axis.Rate));
        string machine = string.Join("; ", ours.Select(point => point.Device).Distinct());
        new Page("Operations a second, with a key for each item", Columns: 2, [.. panels]).Save(path, machine);
    }

    /// <summary>As if each key had one item, so that the axis of batch sizes counts keys.</summary>
    private static Figure AsFigure(Point point)
    {
        Case oneForEachKey = new(point.Backend, point.Bits, point.Keys, point.Operation, OnGpu: false);
        return new(oneForEachKey, point.Keys / point.PerSecond, Watts: null, Dollars: null);
    }

    private static Report Read(string file)
    {
        Report? report = JsonSerializer.Deserialize<Report>(File.ReadAllText(file), JsonSerializerOptions.Web);
        return report is { Results.Length: > 0 } ? report : throw new JsonException($"{file} holds no results.");
    }

    private sealed record Report(string Platform, Point[] Results);

    private sealed record Point(
        string Operation, int Bits, int Keys, string Backend, string Device,
        double PerSecond, double PlatformPerSecond);
}
