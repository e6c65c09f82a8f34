using System.Diagnostics;
using BenchmarkDotNet.Analysers;
using BenchmarkDotNet.Columns;
using BenchmarkDotNet.Diagnosers;
using BenchmarkDotNet.Engines;
using BenchmarkDotNet.Exporters;
using BenchmarkDotNet.Loggers;
using BenchmarkDotNet.Reports;
using BenchmarkDotNet.Running;
using BenchmarkDotNet.Validators;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>Adds the card's mean power over the timed iterations to a report.</summary>
/// <param name="joules">Reads a counter of the card's energy.</param>
/// <param name="usesCard">Whether a case runs on it.</param>
internal sealed class PowerDiagnoser(Func<double?> joules, Func<Case, bool> usesCard) : IDiagnoser, IMetricDescriptor
{
    public const string Name = "Watts";

    // The counter moves about ten times a second.
    private static readonly TimeSpan ShortestRun = TimeSpan.FromSeconds(1);
    private (long Time, double? Joules) _start;
    private double? _watts;

    public IEnumerable<string> Ids => [Name];
    public IEnumerable<IExporter> Exporters => [];
    public IEnumerable<IAnalyser> Analysers => [];
    public string Id => Name;
    public string DisplayName => Name;
    public string Legend => "The card's mean power, from NVML";
    public string NumberFormat => "N0";
    public UnitType UnitType => UnitType.Dimensionless;
    public string Unit => "W";
    public bool TheGreaterTheBetter => false;
    public int PriorityInCategory => 0;

    public RunMode GetRunMode(BenchmarkCase benchmarkCase) =>
        usesCard((Case)benchmarkCase.Parameters[nameof(Experiment.Case)]) ? RunMode.NoOverhead : RunMode.None;

    public void Handle(HostSignal signal, DiagnoserActionParameters parameters)
    {
        if (signal == HostSignal.BeforeActualRun)
            (_start, _watts) = (Read(), null);
        else if (signal == HostSignal.AfterActualRun && Stopwatch.GetElapsedTime(_start.Time) >= ShortestRun && Read() is var end)
            _watts = (end.Joules - _start.Joules) / Stopwatch.GetElapsedTime(_start.Time, end.Time).TotalSeconds;
    }

    public IEnumerable<Metric> ProcessResults(DiagnoserResults results) => GetRunMode(results.BenchmarkCase) != RunMode.None && _watts is { } watts ? [new(this, watts)] : [];

    public bool GetIsAvailable(Metric metric) => true;

    public IEnumerable<ValidationError> Validate(ValidationParameters validationParameters) => [];

    public void DisplayResults(ILogger logger)
    {
    }

    private (long Time, double? Joules) Read() => (Stopwatch.GetTimestamp(), joules());
}
