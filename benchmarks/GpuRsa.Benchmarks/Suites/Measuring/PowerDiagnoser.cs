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
/// <param name="isMetered">Whether a case keeps the card busy for long enough.</param>
internal sealed class PowerDiagnoser(Func<BenchmarkCase, bool> isMetered) : IDiagnoser, IMetricDescriptor
{
    public const string Name = "Watts";

    private PowerMeter? _meter;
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
        isMetered(benchmarkCase) ? RunMode.NoOverhead : RunMode.None;

    public void Handle(HostSignal signal, DiagnoserActionParameters parameters)
    {
        if (signal == HostSignal.BeforeActualRun && isMetered(parameters.BenchmarkCase))
            _meter = new(Nvml.Joules);
        else if (signal == HostSignal.AfterActualRun)
            (_watts, _meter) = (_meter?.Stop(), null);
    }

    public IEnumerable<Metric> ProcessResults(DiagnoserResults results) =>
        isMetered(results.BenchmarkCase) && _watts is { } watts ? [new(this, watts)] : [];

    public bool GetIsAvailable(Metric metric) => true;

    public IEnumerable<ValidationError> Validate(ValidationParameters validationParameters) => [];

    public void DisplayResults(ILogger logger)
    {
    }
}
