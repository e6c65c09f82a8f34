using System.Security.Cryptography;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Timing;

/// <summary>
/// Gives a round's calls, one for each class in the list, where true is the fixed class. Only the calls are timed: what
/// comes before a <c>yield</c> prepares one, and what comes after checks its result.
/// </summary>
internal delegate IEnumerable<Action> RoundOfCalls(bool[] classes);

/// <summary>
/// One line of the timing check, which asks: does this call take the same time for a fixed secret as for a random one?
/// A coin chooses each call's class, so whatever else changes the machine's speed falls on both classes alike.
/// </summary>
/// <param name="Name">The call, and what is secret.</param>
/// <param name="SetUp">Makes the keys and inputs, which takes a while, so only the lines that run do it.</param>
/// <param name="IsControl">Whether it leaks on purpose, to show that the check can see a leak on this machine.</param>
internal sealed record LeakSearch(string Name, Func<RoundOfCalls> SetUp, bool IsControl = false)
{
    private const int CallsInRound = 8;
    private const int FewestRounds = 12;

    public ClassTimes Run(double seconds)
    {
        RoundOfCalls round = SetUp();
        TimeRounds(round, seconds / 5, fewest: 1); // Lets the runtime compile, and the clocks settle.
        return TimeRounds(round, seconds, FewestRounds);
    }

    private static ClassTimes TimeRounds(RoundOfCalls round, double seconds, int fewest)
    {
        ClassTimes times = new();
        Stopclock.Repeat(seconds, fewest, () =>
        {
            bool[] classes = RandomNumberGenerator.GetItems([true, false], CallsInRound);
            foreach ((int index, Action call) in round(classes).Index())
            {
                double taken = Stopclock.Time(call);
                times.Add(classes[index], taken);
            }
        });
        return times;
    }
}
