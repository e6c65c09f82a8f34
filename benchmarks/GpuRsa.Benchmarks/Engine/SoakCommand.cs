using System.CommandLine;
using System.Diagnostics;
using System.Diagnostics.Metrics;
using GpuRsa.Diagnostics;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>Keeps one engine under a mixed load, and watches its checks and the process's memory.</summary>
internal static class SoakCommand
{
    private const int Rounds = 10;

    /// <summary>The allocators' slack. A leak of two bytes for each of 100 million operations exceeds it.</summary>
    private const long AllowedGrowth = 64 << 20;

    public static Command Create()
    {
        Option<double> seconds = new("--seconds")
        {
            Description = "How long the load lasts.",
            DefaultValueFactory = _ => 180,
        };
        Option<int?> batch = new("--batch")
        {
            Description = "Items in the largest batch. By default 1,000 on the CPU and 200,000 with a GPU.",
        };
        const string Purpose = "Runs a long mixed load. Fails on a wrong result, a failed check or growing memory.";
        Command command = new("soak", Purpose) { BackendChoice.Option, seconds, batch };
        command.SetAction(parsed =>
        {
            using RsaEngine engine = BackendChoice.Create(parsed);
            bool onCpu = parsed.GetValue(BackendChoice.Option) is BackendChoice.Sequential or BackendChoice.Multicore;
            int largestBatch = parsed.GetValue(batch) ?? (onCpu ? 1000 : 200_000);
            return Run(engine, largestBatch, parsed.GetValue(seconds)) ? 0 : 1;
        });
        return command;
    }

    private static bool Run(RsaEngine engine, int largestBatch, double seconds)
    {
        long faults = 0;
        using MeterListener listener = new();
        listener.SetMeasurementEventCallback<long>((_, count, _, _) => Interlocked.Add(ref faults, count));
        listener.EnableMeasurementEvents(EngineMetrics.Faults!);

        Console.WriteLine($"{engine.Description}; batches of up to {largestBatch:N0}.");
        Console.WriteLine("Memory is read between rounds, before and after a full collection.");
        Console.WriteLine(
            "seconds  private operations  public operations  cancelled calls  failed checks  MB before  MB after");
        using SoakLoad load = new(engine, largestBatch);
        List<long> memory = [];
        Stopwatch clock = Stopwatch.StartNew();
        for (int round = 0; round < Rounds; round++)
        {
            load.Run(seconds / Rounds);
            long before = Environment.WorkingSet;
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
            long after = Environment.WorkingSet;
            memory.Add(after);
            string counts = $"{load.PrivateOperations,20:N0}{load.PublicOperations,19:N0}{load.CancelledCalls,17:N0}";
            string megabytes = $"{before >> 20,11}{after >> 20,10}";
            Console.WriteLine($"{clock.Elapsed.TotalSeconds,7:F0}{counts}{faults,15:N0}{megabytes}");
        }

        // The first two rounds compile kernels and fill pools. The next three are compared with the last three, each
        // by its least, since one reading may catch memory that is about to be given back.
        long growth = memory[^3..].Min() - memory[2..5].Min();
        bool passed = faults == 0 && growth < AllowedGrowth;
        string verdict = passed ? "Passed" : "FAILED";
        Console.WriteLine(
            $"{verdict}: every result was right, {faults} checks failed, and memory grew by {growth >> 20} MB.");
        return passed;
    }
}
