using System.Diagnostics;
using BenchmarkDotNet.Attributes;
using BenchmarkDotNet.Jobs;
using Perfolizer.Horology;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>How long a suite may take.</summary>
internal enum Effort { Smoke, Quick, Full }

/// <summary>One row of a report. Its speed-up is over the first row that differs from it only in its implementation.</summary>
/// <param name="Implementation">What computes.</param>
/// <param name="Bits">The length of the modulus.</param>
/// <param name="Batch">The operations in one call.</param>
/// <param name="Operation">What they are.</param>
public sealed record Case(string Implementation, int Bits, int Batch, string Operation)
{
    public override string ToString() => $"{Operation} {Bits} x{Batch} {Implementation}";
}

/// <summary>A call to time, and a check of what its last run left.</summary>
internal sealed record Work(Action Run, Func<bool> IsRight, IDisposable? Resource = null);

/// <summary>A table of a paper, as a BenchmarkDotNet class.</summary>
public abstract class Experiment
{
    private static readonly HashSet<(string, string)> Warm = [];
    private Work? _work;

    // BenchmarkDotNet makes the instances itself, so what they share is static.
    internal static Effort Effort { get; set; }

    /// <summary>The cases whose results were right. BenchmarkDotNet would swallow an exception from the check.</summary>
    internal static HashSet<Case> Checked { get; } = new(ReferenceEqualityComparer.Instance);

    [ParamsSource(nameof(Cases))]
    public Case Case { get; set; } = null!;

    public abstract IEnumerable<Case> Cases { get; }

    /// <summary>How long a case runs before it is timed. The first of its kind waits for the optimizing compiler.</summary>
    internal virtual TimeSpan Preheating => TimeSpan.FromSeconds(Warm.Add((Case.Implementation, Case.Operation)) ? By(0, 0.3, 1) : 0);

    [GlobalSetup]
    public void Setup()
    {
        _work = Prepare();
        TimeSpan preheating = Preheating;
        for (Stopwatch clock = Stopwatch.StartNew(); clock.Elapsed < preheating;)
            _work.Run();
    }

    [Benchmark]
    public void Run() => _work!.Run();

    [GlobalCleanup]
    public void Check()
    {
        using (_work!.Resource)
        {
            if (_work.IsRight())
                Checked.Add(Case);
        }
        _work = null;
    }

    internal static T By<T>(T smoke, T quick, T full) => Effort switch { Effort.Smoke => smoke, Effort.Quick => quick, _ => full };

    internal abstract Work Prepare();

    internal virtual Job Timing() => Effort == Effort.Smoke ? Job.Dry : Job.Default
        .WithUnrollFactor(1).WithMinInvokeCount(1).WithEvaluateOverhead(false).WithGcForce(false)
        .WithIterationTime(TimeInterval.FromMilliseconds(By(0, 3, 100))).WithWarmupCount(By(0, 0, 2)).WithIterationCount(By(0, 5, 10));
}
