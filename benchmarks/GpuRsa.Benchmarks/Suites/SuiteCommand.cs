using System.CommandLine;
using GpuRsa.Benchmarks.Suites.FadhilYounis;
using GpuRsa.Benchmarks.Suites.Measuring;

namespace GpuRsa.Benchmarks.Suites;

/// <summary>Repeats the experiments of the three papers on whatever back ends this machine has.</summary>
internal static class SuiteCommand
{
    private static readonly Dictionary<string, Experiment[]> Suites = new()
    {
        ["fadhil-younis"] = [new Group1(), new Group2(), new Group3()],
    };

    private static readonly Argument<string[]> Names =
        new Argument<string[]>("SUITE") { Description = "Which papers. The default is all three.", Arity = ArgumentArity.ZeroOrMore }.AcceptOnlyFromAmong([.. Suites.Keys]);

    private static readonly Option<bool> Quick = new("--quick") { Description = "Shorter runs and fewer batch sizes: a few minutes in all." };
    private static readonly Option<bool> Smoke = new("--smoke") { Description = "Run a few small cases once each, to see that everything works." };
    private static readonly Option<bool> NoPlots = new("--no-plots") { Description = "Leave the plots to the plot command, which can run on another machine." };
    private static readonly Option<double?> CpuPrice = new("--cpu-price") { HelpName = "DOLLARS", Description = "Adds operations a second for each dollar." };
    private static readonly Option<double?> GpuPrice = new("--gpu-price") { HelpName = "DOLLARS", Description = "The same for the card." };
    private static readonly Option<string> Folder = new("--output", "-o") { HelpName = "FOLDER", Description = "For the reports and plots.", DefaultValueFactory = _ => PlotCommand.DefaultFolder };

    public static Command Create()
    {
        Command command = new("suite", "Repeats the papers' experiments with BenchmarkDotNet, and plots them.") { Names, Quick, Smoke, NoPlots, CpuPrice, GpuPrice, Folder };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        Experiment.Effort = parsed.GetValue(Smoke) ? Effort.Smoke : parsed.GetValue(Quick) ? Effort.Quick : Effort.Full;
        string folder = Directory.CreateDirectory(parsed.GetRequiredValue(Folder)).FullName;
        Runner runner = new(folder, parsed.GetValue(CpuPrice), parsed.GetValue(GpuPrice), row => row.Implementation.StartsWith(Engines.Gpu, StringComparison.Ordinal));
        IEnumerable<string> names = parsed.GetValue(Names) is [_, ..] chosen ? chosen : Suites.Keys;
        Results?[] results = [.. names.SelectMany(name => Suites[name]).Select(runner.Run)];
        if (!parsed.GetValue(NoPlots))
            PlotCommand.Draw(results.OfType<Results>(), folder);
        return results.Contains(null) ? 1 : 0;
    }
}
