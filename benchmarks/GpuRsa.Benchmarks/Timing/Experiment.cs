using System.Diagnostics;
using System.Security.Cryptography;

namespace GpuRsa.Benchmarks.Timing;

/// <summary>One question: does this call take the same time for a fixed secret as for a random one?</summary>
/// <param name="Name">The call, and what is secret.</param>
/// <param name="Prepare">Makes, untimed, the calls for a round, given whether each is of the fixed class.</param>
internal sealed record Experiment(string Name, Func<bool[], IEnumerable<Action>> Prepare)
{
    private const int Round = 8, MinSamples = 96;

    /// <summary>A control, which leaks on purpose and must be caught.</summary>
    public bool Leaks { get; init; }

    public Samples Run(double seconds)
    {
        RunRounds(seconds / 5, Round); // Lets the runtime compile, and the clocks settle.
        return RunRounds(seconds, MinSamples);
    }

    private Samples RunRounds(double seconds, int minSamples)
    {
        Samples samples = new();
        for (Stopwatch clock = Stopwatch.StartNew(); clock.Elapsed.TotalSeconds < seconds || samples.Count < minSamples;)
        {
            bool[] classes = RandomNumberGenerator.GetItems([true, false], Round);
            int next = 0;
            foreach (Action call in Prepare(classes))
            {
                long start = Stopwatch.GetTimestamp();
                call();
                long ticks = Stopwatch.GetTimestamp() - start;
                samples.Add(classes[next++], ticks * 1e9 / Stopwatch.Frequency);
            }
        }
        return samples;
    }
}
