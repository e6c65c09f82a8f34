using System.Diagnostics;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>Watches an energy counter that moves only about ten times a second, and so measures from one of its steps to another.</summary>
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
        return _steps.Count < FewestSteps ? null : (_steps[^1].Joules - _steps[0].Joules) / Stopwatch.GetElapsedTime(_steps[0].Time, _steps[^1].Time).TotalSeconds;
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
