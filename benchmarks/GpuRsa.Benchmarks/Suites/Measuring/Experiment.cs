using BenchmarkDotNet.Attributes;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>
/// A table of a paper, as a BenchmarkDotNet class. For each case, <see cref="Setup"/> makes the inputs, preheats, and
/// works out how many calls fill the case's <see cref="Schedule"/>. BenchmarkDotNet then times so many calls of
/// <see cref="Run"/>, and <see cref="Check"/> looks at the results of the last.
/// </summary>
public abstract class Experiment
{
    /// <summary>The first case of its kind waits so many seconds for the optimizing compiler.</summary>
    private const double FirstPreheat = 0.5;

    /// <summary>A call on the CPU that takes so many seconds is its own average, so it is timed only once.</summary>
    private const double LongCall = 0.3;

    private const int FewestCalls = 3;

    private static readonly HashSet<(string, string)> Warm = [];
    private CheckedCall? _call;

    // BenchmarkDotNet makes the instances itself, so what they share is static.
    internal static Effort Effort { get; set; }

    /// <summary>
    /// The cases whose results were right. BenchmarkDotNet would swallow an exception from the check.
    /// </summary>
    internal static HashSet<Case> Checked { get; } = new(ReferenceEqualityComparer.Instance);

    /// <summary>How many calls fill the timed part of the case that was last set up.</summary>
    internal static double Calls { get; private set; }

    [ParamsSource(nameof(Cases))]
    public Case Case { get; set; } = null!;

    public abstract IEnumerable<Case> Cases { get; }

    [GlobalSetup]
    public void Setup() => Guarded(static experiment => experiment.Start());

    [Benchmark]
    public void Run() => Guarded(static experiment => experiment._call?.Run());

    [GlobalCleanup]
    public void Check()
    {
        using (_call?.Resource)
        {
            if (_call?.IsRight() == true)
                Checked.Add(Case);
        }
        _call = null;
    }

    internal static T By<T>(T smoke, T quick, T full) =>
        Effort switch { Effort.Smoke => smoke, Effort.Quick => quick, _ => full };

    internal abstract CheckedCall Prepare(Case subject);

    /// <summary>Asked only of cases that run on the card.</summary>
    internal abstract GpuWork GpuWorkFor(Case subject);

    internal virtual Schedule ScheduleFor(Case subject) => Schedule.Brief;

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
            _call?.Resource?.Dispose();
            _call = null;
        }
    }

    private void Start()
    {
        Calls = 1;
        _call = Prepare(Case);
        if (Effort == Effort.Smoke)
            return;
        Schedule schedule = ScheduleFor(Case);

        // The host's code is the same for every case on the card, so those count as one kind.
        bool isFirstOfKind = Warm.Add(Case.OnGpu ? default : (Case.Implementation, Case.Operation));
        double preheat = isFirstOfKind ? Math.Max(schedule.Preheat, FirstPreheat) : schedule.Preheat;

        // The first call also builds tables and takes memory.
        Action call = _call.Run;
        if (Stopclock.Time(call) > LongCall && !Case.OnGpu)
            return;
        Thread.Sleep(TimeSpan.FromSeconds(schedule.Rest));
        double quickest = Stopclock.Collect(preheat, fewest: 1, () => Stopclock.Time(call)).Min();
        Calls = Math.Max(FewestCalls, schedule.Timed / quickest);
    }
}
