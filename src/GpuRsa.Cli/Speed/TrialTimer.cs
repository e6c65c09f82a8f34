using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Speed;

/// <summary>Times a trial on an engine, or on the platform's RSA. A wrong result ends the command.</summary>
internal static class TrialTimer
{
    /// <summary>A call this long hides the cost of its start and its end.</summary>
    private const double LongCallSeconds = 0.15;

    private const double TotalSeconds = 0.3;
    private const int FewestCalls = 3;
    private const int MaxBatchBytes = 256 << 20;

    public static int MaxBatch(int bits) => MaxBatchBytes / ((bits + 7) / 8);

    /// <summary>
    /// The median time of a call, once warm. Without a <paramref name="batch"/>, the batch grows until a call is long.
    /// </summary>
    public static (int Count, double Seconds) Time(Trial trial, RsaEngine engine, int? batch, int maxBatch)
    {
        int count = batch ?? 4 * Environment.ProcessorCount;
        while (true)
        {
            using TrialBatch inputs = trial.Prepare(count);
            double seconds = Math.Min(TimeCall(inputs, engine), TimeCall(inputs, engine));
            if (batch is not null || seconds > LongCallSeconds || count == maxBatch)
            {
                // Two calls have run. The first may have been compiling kernels, so both count as the quicker.
                Stopclock.Repeat(Stopclock.WarmUpSeconds - 2 * seconds, fewest: 0, () => TimeCall(inputs, engine));
                List<double> times = Stopclock.Collect(TotalSeconds, FewestCalls, () => TimeCall(inputs, engine));
                return (count, Stopclock.Median(times) / trial.Rounds);
            }

            // Aim half as far again as is needed, so that the next batch is likely to be the last.
            double growth = Math.Clamp(1.5 * LongCallSeconds / seconds, 2, 512);
            count = (int)Math.Min(maxBatch, count * growth);
        }
    }

    /// <summary>Operations a second, added up over a thread for each processor.</summary>
    public static double PlatformRate(Trial trial)
    {
        Func<bool>[][] tasksOfThread =
            [.. Enumerable.Range(0, Environment.ProcessorCount).AsParallel().Select(trial.StartPlatform)];
        double[] rates = new double[tasksOfThread.Length];
        Thread[] threads = [.. tasksOfThread.Select((tasks, i) => new Thread(() => rates[i] = Rate(tasks)))];
        Array.ForEach(threads, thread => thread.Start());
        Array.ForEach(threads, thread => thread.Join());
        return rates.Contains(0) ? throw Wrong("the platform's RSA") : rates.Sum();
    }

    /// <summary>
    /// Zero if a result is wrong. Each task runs once untimed, since the platform prepares a key at its first use.
    /// </summary>
    private static double Rate(Func<bool>[] tasks)
    {
        bool areRight = Array.TrueForAll(tasks, task => task());
        int next = 0;
        void RunNext() => areRight &= tasks[next++ % tasks.Length]();

        (int done, double seconds) = Stopclock.Repeat(TotalSeconds, fewest: 1, RunNext);
        return areRight ? done / seconds : 0;
    }

    private static double TimeCall(TrialBatch inputs, RsaEngine engine)
    {
        Interruption.Token.ThrowIfCancellationRequested();
        Func<bool> isRight = () => false;
        double seconds = Stopclock.Time(() => isRight = inputs.Run(engine));
        return isRight() ? seconds : throw Wrong(engine.Description);
    }

    private static CliException Wrong(string who) => new($"{who} gave a wrong result", "please report this as a bug");
}
