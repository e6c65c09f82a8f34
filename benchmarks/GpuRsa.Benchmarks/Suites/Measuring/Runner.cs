using System.Collections.Immutable;
using BenchmarkDotNet.Columns;
using BenchmarkDotNet.Configs;
using BenchmarkDotNet.Exporters;
using BenchmarkDotNet.Exporters.Csv;
using BenchmarkDotNet.Jobs;
using BenchmarkDotNet.Loggers;
using BenchmarkDotNet.Order;
using BenchmarkDotNet.Reports;
using BenchmarkDotNet.Running;
using BenchmarkDotNet.Toolchains.InProcess.NoEmit;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>Runs experiments in this process, which needs no SDK, and writes their reports under a folder.</summary>
internal sealed class Runner(string folder, Prices prices)
{
    /// <summary>Whether any case failed or gave a wrong result. The others' figures are still saved.</summary>
    public bool HasFailed { get; private set; }

    public Results Run(Experiment experiment)
    {
        string name = experiment.GetType().Name;
        Case[] cases = [.. experiment.Cases];
        Console.WriteLine($"{name}: {cases.Length} cases");
        ManualConfig config = ManualConfig.CreateEmpty()
            .AddJob(ScheduledEngineFactory.Job.WithToolchain(new InProcessNoEmitToolchain(TimeSpan.FromHours(1), logOutput: true)).WithId($"{Experiment.Effort}"))
            .AddColumn(FigureColumn.All(prices))
            .AddColumn(StatisticColumn.Median, StatisticColumn.StdDev)
            .AddColumnProvider(DefaultColumnProviders.Metrics)
            .AddDiagnoser(new PowerDiagnoser(row => row.OnGpu && experiment.ScheduleFor(row).Timed >= Schedule.Sustained.Timed))
            .AddExporter(MarkdownExporter.GitHub, CsvExporter.Default, HtmlExporter.Default)
            .AddLogger(NullLogger.Instance)
            .WithOrderer(new AsDeclared())
            .WithSummaryStyle(SummaryStyle.Default.WithMaxParameterColumnWidth(100))
            .WithArtifactsPath(folder);
        Summary summary = BenchmarkRunner.Run(experiment.GetType(), config);
        MarkdownExporter.Console.ExportToLog(summary, ConsoleLogger.Default);

        Results results = new(name, Engines.Machine, Figure.From(summary, prices));
        results.Save(folder);
        foreach (Case row in cases.Except(results.Figures.Select(figure => figure.Case)))
        {
            Console.Error.WriteLine($"Failed, or gave a wrong result: {row}.");
            HasFailed = true;
        }
        return results;
    }

    private sealed class AsDeclared : DefaultOrderer
    {
        public override IEnumerable<BenchmarkCase> GetExecutionOrder(ImmutableArray<BenchmarkCase> benchmarkCases, IEnumerable<BenchmarkLogicalGroupRule>? order = null) => benchmarkCases;

        public override IEnumerable<BenchmarkCase> GetSummaryOrder(ImmutableArray<BenchmarkCase> benchmarksCases, Summary summary) => benchmarksCases;
    }
}
