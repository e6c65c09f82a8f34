using BenchmarkDotNet.Engines;
using BenchmarkDotNet.Jobs;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>
/// Sizes each case's iterations to its <see cref="Schedule"/>. Calls take from microseconds to a second, so no
/// one count suits them all. BenchmarkDotNet's own pilot runs would double a suite's time, and warm a rested card.
/// </summary>
internal sealed class ScheduledEngineFactory : IEngineFactory
{
    private const int MostIterations = 10;

    public static Job Job => Experiment.Effort == Effort.Smoke ? Job.Dry : Job.Default
        .WithStrategy(RunStrategy.Monitoring)
        .WithWarmupCount(0)
        .WithUnrollFactor(1)
        .WithEvaluateOverhead(false)
        .WithGcForce(false)
        .WithEngineFactory(new ScheduledEngineFactory());

    public IEngine CreateReadyToRun(EngineParameters parameters)
    {
        // The setup finds the number of calls, so it runs here, and not again.
        parameters.GlobalSetupAction!();
        parameters.GlobalSetupAction = () => { };

        // A count from the command line stands.
        Job job = parameters.TargetJob;
        int scheduledIterations = (int)Math.Min(Math.Ceiling(Experiment.Calls), MostIterations);
        int iterations = job.ResolveValue(RunMode.IterationCountCharacteristic, scheduledIterations);
        long scheduledCalls = (long)Math.Max(1, Math.Round(Experiment.Calls / iterations));
        long calls = job.ResolveValue(RunMode.InvocationCountCharacteristic, scheduledCalls);
        parameters.TargetJob = job.WithIterationCount(iterations).WithInvocationCount(calls);
        return new EngineFactory().CreateReadyToRun(parameters);
    }
}
