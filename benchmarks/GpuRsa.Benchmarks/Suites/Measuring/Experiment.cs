using System.Diagnostics;
using BenchmarkDotNet.Attributes;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>How long a suite may take.</summary>
internal enum Effort { Smoke, Quick, Full }

/// <summary>A call to time, and a check of what its last run left.</summary>
internal sealed record Workload(Action Run, Func<bool> IsRight, IDisposable? Resource = null);

/// <summary>How a case spends its time, in seconds and in this order. Preheating and timing each take at least one call.</summary>
internal sealed record Schedule(double Rest, double Preheat, double Timed)
{
    public static Schedule Brief => new(0, 0.01, 0.05);

    /// <summary>Long enough to read the card's power.</summary>
    public static Schedule Sustained => Experiment.Effort == Effort.Smoke ? Brief : new(0, 0.1, 0.8);
}

/// <summary>A table of a paper, as a BenchmarkDotNet class.</summary>
public abstract class Experiment
{
    /// <summary>The first case of its kind waits so many seconds for the optimizing compiler.</summary>
    private const double FirstPreheat = 0.5;

    /// <summary>A call on the CPU that takes so many seconds is its own average, so it is timed only once.</summary>
    private const double LongCall = 0.3;

    private const int FewestCalls = 3;

    private static readonly HashSet<(string, string)> Warm = [];
    private Workload? _workload;

    // BenchmarkDotNet makes the instances itself, so what they share is static.
    internal static Effort Effort { get; set; }

    /// <summary>The cases whose results were right. BenchmarkDotNet would swallow an exception from the check.</summary>
    internal static HashSet<Case> Checked { get; } = new(ReferenceEqualityComparer.Instance);

    /// <summary>How many calls fill the timed part of the case that was last set up.</summary>
    internal static double Calls { get; private set; }

    [ParamsSource(nameof(Cases))]
    public Case Case { get; set; } = null!;

    public abstract IEnumerable<Case> Cases { get; }

    [GlobalSetup]
    public void Setup() => Guarded(static experiment => experiment.Start());

    [Benchmark]
    public void Run() => Guarded(static experiment => experiment._workload?.Run());

    [GlobalCleanup]
    public void Check()
    {
        using (_workload?.Resource)
        {
            if (_workload?.IsRight() == true)
                Checked.Add(Case);
        }
        _workload = null;
    }

    internal static T By<T>(T smoke, T quick, T full) => Effort switch { Effort.Smoke => smoke, Effort.Quick => quick, _ => full };

    internal abstract Workload Prepare(Case row);

    /// <summary>Asked only of cases that run on the card.</summary>
    internal abstract GpuWork GpuWorkFor(Case row);

    internal virtual Schedule ScheduleFor(Case row) => Schedule.Brief;

    /// <summary>An exception would end BenchmarkDotNet's whole run, and should cost only its own case.</summary>
    private void Guarded(Action<Experiment> step)
    {
        try
        {
            step(this);
        }
        catch (Exception failure)
        {
            Console.Error.WriteLine($"{Case}: {failure.Message}");
            _workload?.Resource?.Dispose();
            _workload = null;
        }
    }

    private void Start()
    {
        Calls = 1;
        _workload = Prepare(Case);
        if (Effort == Effort.Smoke)
            return;
        Schedule schedule = ScheduleFor(Case);
        double preheat = Math.Max(schedule.Preheat, Warm.Add(Case.OnGpu ? default : (Case.Implementation, Case.Operation)) ? FirstPreheat : 0);
        if (TimeCall() > LongCall && !Case.OnGpu) // The first call also builds tables and takes memory.
            return;
        Thread.Sleep(TimeSpan.FromSeconds(schedule.Rest));
        List<double> times = [TimeCall()];
        for (double spent = times[0]; spent < preheat; spent += times[^1])
            times.Add(TimeCall());
        Calls = Math.Max(FewestCalls, schedule.Timed / times.Min());
    }

    private double TimeCall()
    {
        long start = Stopwatch.GetTimestamp();
        _workload!.Run();
        return Stopwatch.GetElapsedTime(start).TotalSeconds;
    }
}
