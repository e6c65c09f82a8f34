using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Peers;

/// <summary>Times two rivals in turns, and prints a line that compares them.</summary>
/// <param name="only">A line is skipped unless its name holds one of these texts.</param>
/// <param name="seconds">About how long to spend on a line.</param>
internal sealed class Race(string[] only, double seconds)
{
    private const int MinTurns = 3;

    public static void PrintHeading() =>
        Console.WriteLine($"{"Operations a second",-52}{"GpuRsa",12}{"Peer",12}{"Ratio",8}");

    public bool Wants(string name) => only.Any(text => name.Contains(text, StringComparison.OrdinalIgnoreCase));

    /// <summary>
    /// For work that is the same each time: each rival's middle turn counts, which keeps other programs' bursts out.
    /// </summary>
    public void Median(string name, Rival ours, Rival peer) =>
        Run(name, ours, peer, seconds, Stopclock.Median);

    /// <summary>For work that depends on luck: every turn counts, and there are more of them.</summary>
    public void Mean(string name, Rival ours, Rival peer) =>
        Run(name, ours, peer, 6 * seconds, turns => turns.Average());

    private static (List<double> Ours, List<double> Peers) TakeTurns(
        Rival ours, Rival peer, double duration, int leastTurns)
    {
        List<(double Ours, double Peers)> turns =
            Stopclock.Collect(duration, leastTurns, () => (Time(ours), Time(peer)));
        return (turns.ConvertAll(turn => turn.Ours), turns.ConvertAll(turn => turn.Peers));
    }

    private static double Time(Rival rival)
    {
        rival.Prepare?.Invoke();
        return Stopclock.Time(rival.Run);
    }

    private void Run(string name, Rival ours, Rival peer, double duration, Func<List<double>, double> typical)
    {
        if (!Wants(name))
            return;
        TakeTurns(ours, peer, Stopclock.WarmUpSeconds, leastTurns: 1);
        (List<double> ourTurns, List<double> peerTurns) = TakeTurns(ours, peer, duration, MinTurns);
        double ourRate = ours.Items / typical(ourTurns), peerRate = peer.Items / typical(peerTurns);
        Console.WriteLine($"{name,-52}{ourRate,12:N1}{peerRate,12:N1}{ourRate / peerRate,8:F2}");
    }
}

/// <summary>One turn of work, on so many items.</summary>
internal sealed record Rival(int Items, Action Run)
{
    /// <summary>Runs before each turn, and is not timed.</summary>
    public Action? Prepare { get; init; }
}
