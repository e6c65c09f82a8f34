using System.Collections.Immutable;
using BenchmarkDotNet.Columns;
using BenchmarkDotNet.Configs;
using BenchmarkDotNet.ConsoleArguments;
using BenchmarkDotNet.Exporters;
using BenchmarkDotNet.Exporters.Csv;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Loggers;
using BenchmarkDotNet.Order;
using BenchmarkDotNet.Reports;
using BenchmarkDotNet.Running;
using BenchmarkDotNet.Toolchains.InProcess.NoEmit;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>Runs experiments in this process, which needs no SDK, and writes their reports.</summary>
internal sealed class Runner(Prices prices)
{
    /// <summary>Whether any case failed or gave a wrong result. The others' figures are still saved.</summary>
    public bool HasFailed { get; private set; }

    private static Job Scheduled => ScheduledEngineFactory.Job.WithId($"{Experiment.Effort}");

    /// <summary>Runs every case, prints only the table, and saves the figures for the plots.</summary>
    public Results Run(Experiment experiment, string folder)
    {
        string name = experiment.GetType().Name;
        Case[] cases = [.. experiment.Cases];
        Console.WriteLine($"{name}: {cases.Length} cases");
        ManualConfig config =
            Configure([experiment]).AddJob(Scheduled).AddLogger(NullLogger.Instance).WithArtifactsPath(folder);
        Summary summary = BenchmarkRunner.Run(experiment.GetType(), config);
        MarkdownExporter.Console.ExportToLog(summary, ConsoleLogger.Default);

        Results results = new(name, Engines.Machine, Figure.From(summary, prices));
        results.Save(folder);
        ReportMissing(cases, results.Figures);
        return results;
    }

    /// <summary>Does what BenchmarkDotNet's own command line asks, such as --list, --filter and --exporters.</summary>
    public void Switch(Experiment[] experiments, string[] arguments)
    {
        (bool isUnderstood, _, CommandLineOptions? options) = ConfigParser.Parse(arguments, NullLogger.Instance);
        ManualConfig config = Configure(experiments).AddLogger(ConsoleLogger.Default);

        // The switcher would ignore --job if there were a default.
        if (isUnderstood && options.BaseJob.Equals("Default", StringComparison.OrdinalIgnoreCase))
            config.AddJob(Scheduled.AsDefault());
        BenchmarkSwitcher switcher = new([.. experiments.Select(experiment => experiment.GetType())]);
        Summary[] summaries = [.. switcher.Run(arguments, config)];
        foreach (Summary summary in summaries)
            ReportMissing(summary.BenchmarksCases.Select(Case.Of), Figure.From(summary, prices));

        // Running nothing is right after a listing. Otherwise an option was wrong, or the filter matched nothing.
        bool onlyTells = isUnderstood && (options.PrintInformation || options.ListBenchmarkCaseMode != default);
        HasFailed |= !onlyTells && summaries.All(summary => summary.BenchmarksCases.IsEmpty);
    }

    private ManualConfig Configure(Experiment[] experiments)
    {
        // The cases' checks are recorded in this process, so a job from the command line must run in it too.
        InProcessNoEmitToolchain inProcess = new(TimeSpan.FromHours(1), logOutput: true);
        return ManualConfig.CreateEmpty()
            .AddJob(Job.Default.WithToolchain(inProcess).AsMutator())
            .AddColumn(FigureColumn.All(prices))
            .AddColumn(StatisticColumn.Median, StatisticColumn.StdDev)
            .AddColumnProvider(DefaultColumnProviders.Metrics)
            .AddDiagnoser(new PowerDiagnoser(IsMetered))
            .AddExporter(MarkdownExporter.GitHub, CsvExporter.Default, HtmlExporter.Default)
            .WithOrderer(new AsDeclared())
            .WithSummaryStyle(SummaryStyle.Default.WithMaxParameterColumnWidth(100));

        bool IsMetered(BenchmarkCase benchmark)
        {
            Case subject = Case.Of(benchmark);
            Experiment experiment = experiments.First(benchmark.Descriptor.Type.IsInstanceOfType);
            return subject.OnGpu && experiment.ScheduleFor(subject).Timed >= Schedule.Sustained.Timed;
        }
    }

    private void ReportMissing(IEnumerable<Case> cases, Figure[] figures)
    {
        foreach (Case subject in cases.Except(figures.Select(figure => figure.Case)))
        {
            Console.Error.WriteLine($"Failed, or gave a wrong result: {subject}.");
            HasFailed = true;
        }
    }

    private sealed class AsDeclared : DefaultOrderer
    {
        public override IEnumerable<BenchmarkCase> GetExecutionOrder(
            ImmutableArray<BenchmarkCase> benchmarkCases, IEnumerable<BenchmarkLogicalGroupRule>? order = null) =>
            benchmarkCases;

        public override IEnumerable<BenchmarkCase> GetSummaryOrder(
            ImmutableArray<BenchmarkCase> benchmarksCases, Summary summary) => benchmarksCases;
    }
}
