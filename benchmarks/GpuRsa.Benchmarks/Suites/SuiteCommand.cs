using System.CommandLine;
using System.Diagnostics;
using GpuRsa.Benchmarks.Suites.Emmart;
using GpuRsa.Benchmarks.Suites.FadhilYounis;
using GpuRsa.Benchmarks.Suites.Headline;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.NevesAraujo;

namespace GpuRsa.Benchmarks.Suites;

/// <summary>Repeats the experiments of the three papers on whatever back ends this machine has.</summary>
internal static class SuiteCommand
{
    private static readonly OrderedDictionary<string, (bool NeedsGpu, Experiment[] Experiments)> Suites = new()
    {
        ["headline"] = (false, [new PrivateRates()]),
        ["fadhil-younis"] = (false, [new Group1(), new Group2(), new Group3()]),
        ["neves-araujo"] = (true, [new Methods(), new Batches(), new Costs()]),
        ["emmart"] = (true, [new Shapes()]),
    };

    private static readonly Argument<string[]> Names = new Argument<string[]>("SUITE")
    {
        Description = "Which to run. The default is all.",
        Arity = ArgumentArity.ZeroOrMore,
    }.AcceptOnlyFromAmong([.. Suites.Keys]);

    private static readonly Option<bool> Quick = new("--quick") { Description = "Fewer batch sizes." };

    private static readonly Option<bool> Smoke = new("--smoke")
    {
        Description = "Run a few small cases once each, to see that everything works.",
    };

    private static readonly Option<bool> NoPlots = new("--no-plots")
    {
        Description = "Leave the plots to the plot command, which can run on another machine.",
    };

    private static readonly Option<double?> CpuPrice =
        Price("--cpu-price", "Adds operations a second for each dollar.");

    private static readonly Option<double?> GpuPrice = Price("--gpu-price", "The same for the card.");

    private static readonly Option<string> Folder = new("--output", "-o")
    {
        HelpName = "FOLDER",
        Description = "For the reports and plots.",
        DefaultValueFactory = _ => PlotCommand.DefaultFolder,
    };

    public static Command Create()
    {
        Command command = new("suite", "Repeats the papers' experiments with BenchmarkDotNet, and plots them.")
        {
            Names, Quick, Smoke, NoPlots, CpuPrice, GpuPrice, Folder,
        };
        command.SetAction(Run);
        return command;
    }

    /// <summary>Hands every experiment that can run here to BenchmarkDotNet's own command line.</summary>
    public static int Switch(string[] arguments)
    {
        Experiment.Effort = Effort.Full;
        Runner runner = new(new(Cpu: null, Gpu: null));
        runner.Switch(ExperimentsOf(Suites.Keys), arguments);
        return runner.HasFailed ? 1 : 0;
    }

    private static Option<double?> Price(string name, string description)
    {
        Option<double?> price = new(name) { HelpName = "DOLLARS", Description = description };
        price.Validators.Add(result =>
        {
            if (result.Tokens is not [var token] || !double.TryParse(token.Value, out double dollars))
                return; // The parser reports these itself.
            if (dollars <= 0 || !double.IsFinite(dollars))
                result.AddError($"{name} must be a number above zero.");
        });
        return price;
    }

    private static Experiment[] ExperimentsOf(IEnumerable<string> names) =>
        [.. names.Distinct().Where(CanRun).SelectMany(name => Suites[name].Experiments)];

    private static int Run(ParseResult parsed)
    {
        Effort unlessSmoke = parsed.GetValue(Quick) ? Effort.Quick : Effort.Full;
        Experiment.Effort = parsed.GetValue(Smoke) ? Effort.Smoke : unlessSmoke;
        string folder = Directory.CreateDirectory(parsed.GetRequiredValue(Folder)).FullName;
        Experiment[] experiments = ExperimentsOf(parsed.GetValue(Names) is [_, ..] chosen ? chosen : Suites.Keys);
        Stopwatch clock = Stopwatch.StartNew();
        int kernels = Engines.Compile(
            from experiment in experiments
            from subject in experiment.Cases
            where subject.OnGpu
            select experiment.GpuWorkFor(subject));
        if (kernels > 0)
            Console.WriteLine($"Compiled {kernels} kernels in {clock.Elapsed.TotalSeconds:F0} s.");

        Runner runner = new(new(parsed.GetValue(CpuPrice), parsed.GetValue(GpuPrice)));
        List<Results> all = [];
        foreach (Experiment experiment in experiments)
        {
            all.Add(runner.Run(experiment, folder));
            if (experiment is Batches)
                Console.WriteLine(NevesAraujoPlots.Overtaking(all[^1].Figures));
            Console.WriteLine($"{all[^1].Experiment} is done, {clock.Elapsed.TotalSeconds:F0} s from the start.");
        }
        if (!parsed.GetValue(NoPlots))
            PlotCommand.Draw(all, folder);
        return runner.HasFailed ? 1 : 0;
    }

    private static bool CanRun(string name)
    {
        if (!Suites[name].NeedsGpu || Engines.WhyNoGpu is null)
            return true;
        Console.Error.WriteLine($"Skipped {name}, which needs a GPU. {Engines.WhyNoGpu}");
        return false;
    }
}
