using System.CommandLine;
using System.Text.Json;
using GpuRsa.Benchmarks.Suites.Emmart;
using GpuRsa.Benchmarks.Suites.FadhilYounis;
using GpuRsa.Benchmarks.Suites.Headline;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.NevesAraujo;
using GpuRsa.Benchmarks.Suites.Plots;

namespace GpuRsa.Benchmarks.Suites;

/// <summary>Draws the figures that a suite saved.</summary>
internal static class PlotCommand
{
    public const string DefaultFolder = "BenchmarkDotNet.Artifacts";

    private static readonly (string Experiment, string File, Func<Figure[], Page> Draw)[] Pages =
    [
        (nameof(PrivateRates), "headline", HeadlinePlot.Rates),
        (nameof(Group1), "fadhil-younis-1", FadhilYounisPlots.ShortMessage),
        (nameof(Group2), "fadhil-younis-2", FadhilYounisPlots.FullMessage),
        (nameof(Group3), "fadhil-younis-3", FadhilYounisPlots.Batches),
        (nameof(Methods), "neves-araujo-methods", NevesAraujoPlots.Methods),
        (nameof(Batches), "neves-araujo-batches", NevesAraujoPlots.Batches),
        (nameof(Costs), "neves-araujo-costs", NevesAraujoPlots.Costs),
        (nameof(Shapes), "emmart-throughput", EmmartPlots.Throughput),
        (nameof(Shapes), "emmart-latency", EmmartPlots.Latency),
    ];

    public static Command Create()
    {
        Argument<string> folder = new("FOLDER")
        {
            Description = "Where a suite wrote its figures.",
            DefaultValueFactory = _ => DefaultFolder,
        };
        Option<string> output = new("--output", "-o")
        {
            HelpName = "FOLDER",
            Description = "For the plots. The default is beside the figures.",
        };
        Command command = new("plot", "Draws the plots of a suite that ran earlier, or elsewhere.") { folder, output };
        command.SetAction(parsed => Run(parsed.GetRequiredValue(folder), parsed.GetValue(output)));
        return command;
    }

    public static void Draw(IEnumerable<Results> all, string folder)
    {
        foreach (Results results in all.Where(results => results.Figures.Length > 0))
        {
            foreach (var each in Pages.Where(page => page.Experiment == results.Experiment))
            {
                string path = Path.Join(folder, each.File + ".png");
                each.Draw(results.Figures).Save(path, results.Machine);
                Console.WriteLine($"Drew {path}");
            }
        }
    }

    private static int Run(string folder, string? output)
    {
        try
        {
            Results[] saved = Directory.Exists(folder) ? [.. Results.Load(folder)] : [];
            string[] manyKeys = Directory.Exists(folder) ? Directory.GetFiles(folder, ManyKeysPlot.Reports) : [];
            if (saved.Length + manyKeys.Length > 0)
            {
                string target = Directory.CreateDirectory(output ?? folder).FullName;
                Draw(saved, target);
                if (manyKeys.Length > 0)
                {
                    string path = Path.Join(target, "many-keys.png");
                    ManyKeysPlot.Draw(manyKeys.Order(), path);
                    Console.WriteLine($"Drew {path}");
                }
                return 0;
            }
            Console.Error.WriteLine($"There are no figures in '{folder}'. Run a suite first.");
        }
        catch (Exception failure) when (failure is JsonException or IOException or UnauthorizedAccessException)
        {
            Console.Error.WriteLine($"The figures in '{folder}' could not be drawn. {failure.Message}");
        }
        return 1;
    }
}
