using System.CommandLine;
using GpuRsa.Benchmarks.Suites.FadhilYounis;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.Plots;

namespace GpuRsa.Benchmarks.Suites;

/// <summary>Draws the figures that a suite saved.</summary>
internal static class PlotCommand
{
    public const string DefaultFolder = "BenchmarkDotNet.Artifacts";

    public static Command Create()
    {
        Argument<string> folder = new("FOLDER") { Description = "Where a suite wrote its figures.", DefaultValueFactory = _ => DefaultFolder };
        Command command = new("plot", "Draws the plots of a suite that ran earlier, or elsewhere.") { folder };
        command.SetAction(parsed =>
        {
            string path = parsed.GetRequiredValue(folder);
            Results[] saved = Directory.Exists(path) ? [.. Results.Load(path)] : [];
            if (saved.Length == 0)
                Console.Error.WriteLine($"There are no figures in '{path}'. Run a suite first.");
            Draw(saved, path);
            return saved.Length == 0 ? 1 : 0;
        });
        return command;
    }

    public static void Draw(IEnumerable<Results> all, string folder)
    {
        foreach (Results results in all)
        {
            string path = Path.Join(folder, results.Experiment + ".png");
            Page(results.Experiment, results.Figures).Save(path, results.Machine);
            Console.WriteLine($"Drew {path}");
        }
    }

    private static Page Page(string experiment, Figure[] figures) => experiment switch
    {
        nameof(Group1) => FadhilYounisPlots.OneMessage("One message of 760 bits (Fadhil and Younis, group 1)", figures),
        nameof(Group2) => FadhilYounisPlots.OneMessage("One message a byte shorter than the key (Fadhil and Younis, group 2)", figures),
        nameof(Group3) => FadhilYounisPlots.Batches(figures),
        _ => throw new InvalidDataException($"There is no experiment called {experiment}."),
    };
}
