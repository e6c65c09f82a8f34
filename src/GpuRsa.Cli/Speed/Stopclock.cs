using System.Diagnostics;

namespace GpuRsa.Cli.Speed;

/// <summary>The one timing loop of the tool. The benchmarks compile this file too. All times are in seconds.</summary>
internal static class Stopclock
{
    /// <summary>The runtime optimizes the code that is called most only after it has run for about this long.</summary>
    public const double WarmUpSeconds = 0.7;

    /// <summary>How long one call takes, as finely as the clock can tell: a TimeSpan would round to 100 ns.</summary>
    public static double Time(Action call)
    {
        long start = Stopwatch.GetTimestamp();
        call();
        return SecondsSince(start);
    }

    /// <summary>Repeats a step until it has run the fewest times allowed and the time is up.</summary>
    /// <returns>How often it ran, and how long that really took.</returns>
    public static (int Steps, double Seconds) Repeat(double seconds, int fewest, Action step)
    {
        long start = Stopwatch.GetTimestamp();
        int steps = 0;
        while (steps < fewest || SecondsSince(start) < seconds)
        {
            step();
            steps++;
        }
        return (steps, SecondsSince(start));
    }

    /// <summary>Repeats a step as <see cref="Repeat"/> does, and keeps what it measured each time.</summary>
    public static List<T> Collect<T>(double seconds, int fewest, Func<T> measure)
    {
        List<T> measured = [];
        Repeat(seconds, fewest, () => measured.Add(measure()));
        return measured;
    }

    /// <summary>The middle time, which a burst of work by another program does not move as it moves the mean.</summary>
    public static double Median(IReadOnlyCollection<double> times) => times.Order().ElementAt(times.Count / 2);

    /// <param name="timestamp">From <see cref="Stopwatch.GetTimestamp"/>.</param>
    public static double SecondsSince(long timestamp) =>
        (Stopwatch.GetTimestamp() - timestamp) / (double)Stopwatch.Frequency;
}
