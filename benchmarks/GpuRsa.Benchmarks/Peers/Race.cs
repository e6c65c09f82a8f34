using System.Diagnostics;

namespace GpuRsa.Benchmarks.Peers;

/// <summary>Times two rivals in turns, and prints a line that compares them.</summary>
/// <param name="only">Lines whose names lack this are skipped.</param>
/// <param name="seconds">About how long to spend on a line.</param>
internal sealed class Race(string only, double seconds)
{
    private const int MinTurns = 3;

    public static void PrintHeading() => Console.WriteLine($"{"Operations a second",-52}{"GpuRsa",12}{"Peer",12}{"Ratio",8}{"Target",8}");

    public bool Wants(string name) => name.Contains(only, StringComparison.OrdinalIgnoreCase);

    /// <summary>For work that is the same each time: each rival's best turn counts, which keeps other programs' noise out.</summary>
    public void Best(string name, double target, Rival ours, Rival peer) => Run(name, target, ours, peer, seconds, turns => turns.Min());

    /// <summary>For work that depends on luck: every turn counts, and there are more of them.</summary>
    public void Mean(string name, double target, Rival ours, Rival peer) => Run(name, target, ours, peer, 6 * seconds, turns => turns.Average());

    private static double Time(Rival rival)
    {
        long start = Stopwatch.GetTimestamp();
        rival.Run();
        return Stopwatch.GetElapsedTime(start).TotalSeconds;
    }

    private void Run(string name, double target, Rival ours, Rival peer, double duration, Func<List<double>, double> typical)
    {
        if (!Wants(name))
            return;
        ours.Run(); // The first turn compiles.
        List<double> ourTurns = [], peerTurns = [];
        for (Stopwatch clock = Stopwatch.StartNew(); ourTurns.Count < MinTurns || clock.Elapsed.TotalSeconds < duration;)
        {
            ourTurns.Add(Time(ours));
            peerTurns.Add(Time(peer));
        }
        double ourRate = ours.Items / typical(ourTurns), peerRate = peer.Items / typical(peerTurns), ratio = ourRate / peerRate;
        Console.WriteLine($"{name,-52}{ourRate,12:N1}{peerRate,12:N1}{ratio,8:F2}{target,8:F2}{(ratio < target ? "  short" : "")}");
    }
}

/// <summary>One turn of work, on so many items.</summary>
internal sealed record Rival(int Items, Action Run);
