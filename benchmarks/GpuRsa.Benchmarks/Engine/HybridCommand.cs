using System.CommandLine;
using System.Diagnostics;
using GpuRsa.Benchmarks.Suites.Measuring;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>The hybrid beside the two engines that it chooses between, by the size of the batch.</summary>
internal static class HybridCommand
{
    private const int Bits = 2048, Turns = 5, MinCalls = 2;
    private const double Allowed = 1.15, TurnSeconds = 0.04;

    /// <summary>Once the CPU is this many times slower, it is not timed on larger batches.</summary>
    private const double Hopeless = 6;

    public static Command Create()
    {
        Command command = new("hybrid", "Times the hybrid beside the multicore and GPU engines, on batches of 1 to 1,000,000 raw RSA-2048 operations.");
        command.SetAction(_ =>
        {
            using RsaEngine cpu = BackendChoice.Create(BackendChoice.Multicore), gpu = BackendChoice.Create(BackendChoice.Gpu), hybrid = BackendChoice.Create(BackendChoice.Hybrid);
            Console.WriteLine($"{cpu.Description}; {gpu.Description}. Median milliseconds, once warm.");
            Run(cpu, gpu, hybrid, decrypt: true);
            Run(cpu, gpu, hybrid, decrypt: false);
        });
        return command;
    }

    private static void Run(RsaEngine cpu, RsaEngine gpu, RsaEngine hybrid, bool decrypt)
    {
        Console.WriteLine($"{(decrypt ? "private" : "public"),-8}{"batch",10}{"multicore",11}{"GPU",10}{"hybrid",10}{"over best",11}");
        Warm(new RawRsa(Bits, Bits - 8, 50_000).On(hybrid, decrypt), seconds: 2); // Enough work to repay starting the GPU.
        bool cpuInRace = true;
        foreach (int count in (int[])[1, 4, 16, 64, 256, 1024, 4096, 16_384, 65_536, 262_144, 1_000_000])
        {
            RawRsa batch = new(Bits, Bits - 8, count);
            Workload[] rivals = [batch.On(hybrid, decrypt), batch.On(gpu, decrypt), .. cpuInRace ? (Workload[])[batch.On(cpu, decrypt)] : []];
            Time(rivals[1]); // Compiles what the hybrid too may want.
            double[] times = Medians(rivals);
            double ratio = times[0] / times[1..].Min();
            Console.WriteLine($"{count,18:N0}{(cpuInRace ? $"{times[2] * 1000:F3}" : ""),11}{times[1] * 1000,10:F3}{times[0] * 1000,10:F3}{ratio,11:F2}{(ratio > Allowed ? "  short" : "")}");
            cpuInRace = cpuInRace && times[2] < Hopeless * times[1];
        }
    }

    private static void Warm(Workload workload, double seconds)
    {
        for (double spent = 0; spent < seconds;)
            spent += Time(workload);
    }

    // The rivals take turns, so that all meet the same noise. The first turn, and the first call of each, only warm up.
    private static double[] Medians(Workload[] rivals)
    {
        List<double>[] times = [.. rivals.Select(_ => new List<double>())];
        for (int turn = 0; turn <= Turns; turn++)
        {
            foreach ((Workload rival, List<double> kept) in rivals.Zip(times))
            {
                List<double> calls = [];
                for (double spent = 0; calls.Count < MinCalls || spent < TurnSeconds; spent += calls[^1])
                    calls.Add(Time(rival));
                kept.AddRange(turn > 0 ? calls[1..] : []);
            }
        }
        return [.. times.Select(kept => kept.Order().ElementAt(kept.Count / 2))];
    }

    private static double Time(Workload workload)
    {
        long start = Stopwatch.GetTimestamp();
        workload.Run();
        double seconds = Stopwatch.GetElapsedTime(start).TotalSeconds;
        Correctness.Check(workload.IsRight());
        return seconds;
    }
}
