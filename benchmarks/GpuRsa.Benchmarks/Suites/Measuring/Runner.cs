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
internal sealed class Runner(string folder, double? cpuPrice, double? gpuPrice, Func<Case, bool> usesCard)
{
    /// <summary>Null if any case failed or gave a wrong result.</summary>
    public Results? Run(Experiment experiment)
    {
        string name = experiment.GetType().Name;
        int count = experiment.Cases.Count();
        Console.WriteLine($"{name}: {count} cases");
        ManualConfig config = ManualConfig.CreateEmpty()
            .AddJob(experiment.Timing().WithToolchain(new InProcessNoEmitToolchain(TimeSpan.FromHours(1), logOutput: true)).WithId($"{Experiment.Effort}"))
            .AddColumn(FigureColumn.All(row => usesCard(row) ? gpuPrice : cpuPrice))
            .AddColumn(StatisticColumn.Median, StatisticColumn.StdDev)
            .AddColumnProvider(DefaultColumnProviders.Metrics)
            .AddDiagnoser(new PowerDiagnoser(Nvml.Joules, usesCard))
            .AddExporter(MarkdownExporter.GitHub, CsvExporter.Default, HtmlExporter.Default)
            .AddLogger(NullLogger.Instance)
            .WithOrderer(new AsDeclared())
            .WithSummaryStyle(SummaryStyle.Default.WithMaxParameterColumnWidth(100))
            .WithArtifactsPath(folder);
        Summary summary = BenchmarkRunner.Run(experiment.GetType(), config);
        MarkdownExporter.Console.ExportToLog(summary, ConsoleLogger.Default);

        Results results = new(name, Engines.Machine, Figure.From(summary));
        if (results.Figures.Length == count)
        {
            results.Save(folder);
            return results;
        }
        foreach (Case row in experiment.Cases.Except(results.Figures.Select(figure => figure.Case)))
            Console.Error.WriteLine($"Failed, or gave a wrong result: {row}. The log is {summary.LogFilePath}.");
        return null;
    }

    private sealed class AsDeclared : DefaultOrderer
    {
        public override IEnumerable<BenchmarkCase> GetExecutionOrder(ImmutableArray<BenchmarkCase> benchmarkCases, IEnumerable<BenchmarkLogicalGroupRule>? order = null) => benchmarkCases;

        public override IEnumerable<BenchmarkCase> GetSummaryOrder(ImmutableArray<BenchmarkCase> benchmarksCases, Summary summary) => benchmarksCases;
    }
}
