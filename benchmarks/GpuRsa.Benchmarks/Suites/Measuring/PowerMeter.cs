using System.Diagnostics;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>
/// Finds the mean power from an energy counter that moves only about ten times a second. A reading at a moment of our
/// choice could be a tenth of a second old. So a thread notes when the counter steps, and the power is the energy
/// between the first step and the last, divided by the time between them.
/// </summary>
internal sealed class PowerMeter
{
    private const int FewestSteps = 4, PollMilliseconds = 5;

    private readonly List<(long Time, double Joules)> _steps = [];
    private readonly Thread _watcher;
    private volatile bool _stopped;

    public PowerMeter(Func<double?> counter)
    {
        _watcher = new(() => Watch(counter)) { IsBackground = true };
        _watcher.Start();
    }

    /// <summary>The mean power in watts, or null if there is no counter or the run was too short.</summary>
    public double? Stop()
    {
        _stopped = true;
        _watcher.Join();
        if (_steps.Count < FewestSteps)
            return null;
        TimeSpan between = Stopwatch.GetElapsedTime(_steps[0].Time, _steps[^1].Time);
        return (_steps[^1].Joules - _steps[0].Joules) / between.TotalSeconds;
    }

    private void Watch(Func<double?> counter)
    {
        for (double? last = counter(); !_stopped && counter() is { } joules; last = joules)
        {
            if (joules != last)
                _steps.Add((Stopwatch.GetTimestamp(), joules));
            Thread.Sleep(PollMilliseconds);
        }
    }
}
