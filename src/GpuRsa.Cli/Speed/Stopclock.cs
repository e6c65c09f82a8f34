using System.Diagnostics;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Speed;

/// <summary>Times trials. Each figure is the median of at least three calls, after one that warms up.</summary>
internal static class Stopclock
{
    private const double CallSeconds = 0.15, TotalSeconds = 0.3;
    private const int MinCalls = 3, MaxBatchBytes = 256 << 20;

    public static int MaxBatch(int bits) => MaxBatchBytes / ((bits + 7) / 8);

    /// <summary>Without a <paramref name="batch"/>, it grows one until a call lasts long enough to hide its start and end.</summary>
    public static (int Count, double Seconds) Time(Trial trial, RsaEngine engine, int? batch, int maxBatch)
    {
        for (int count = batch ?? 4 * Environment.ProcessorCount; ;)
        {
            using TrialBatch inputs = trial.Prepare(count);
            double seconds = Math.Min(Call(inputs, engine), Call(inputs, engine));
            if (batch is not null || seconds > CallSeconds || count == maxBatch)
                return (count, Median(() => Call(inputs, engine)));
            count = (int)Math.Min(maxBatch, count * Math.Clamp(1.5 * CallSeconds / seconds, 2, 512));
        }
    }

    public static double PlatformRate(Trial trial)
    {
        Func<int, bool>[] workers = [.. Enumerable.Range(0, Environment.ProcessorCount).Select(_ => trial.StartPlatform())];
        double[] rates = new double[workers.Length];
        Thread[] threads = [.. workers.Select((work, i) => new Thread(() => rates[i] = Rate(work)))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        return rates.Contains(0) ? throw Wrong("the platform's RSA") : rates.Sum();
    }

    /// <summary>Zero if a result is wrong.</summary>
    private static double Rate(Func<int, bool> work)
    {
        bool right = work(0);
        int done = 0;
        Stopwatch clock = Stopwatch.StartNew();
        while (clock.Elapsed.TotalSeconds < TotalSeconds)
            right &= work(done++);
        return right ? done / clock.Elapsed.TotalSeconds : 0;
    }

    private static double Median(Func<double> call)
    {
        List<double> times = [];
        for (Stopwatch clock = Stopwatch.StartNew(); times.Count < MinCalls || clock.Elapsed.TotalSeconds < TotalSeconds;)
            times.Add(call());
        return times.Order().ElementAt(times.Count / 2);
    }

    private static double Call(TrialBatch inputs, RsaEngine engine)
    {
        Interruption.Token.ThrowIfCancellationRequested();
        long start = Stopwatch.GetTimestamp();
        Func<bool> check = inputs.Run(engine);
        double seconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        return check() ? seconds : throw Wrong(engine.Description);
    }

    private static CliException Wrong(string who) => new($"{who} gave a wrong result", "please report this as a bug");
}
