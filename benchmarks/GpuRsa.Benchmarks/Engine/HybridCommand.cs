using System.CommandLine;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>The hybrid beside the two engines that it chooses between, by the size of the batch.</summary>
internal sealed class HybridCommand(RsaEngine cpu, RsaEngine gpu, RsaEngine hybrid)
{
    private const string Private = "private", Public = "public";
    private const int Bits = 2048;
    private const int Turns = 5;
    private const double TurnSeconds = 0.04;

    /// <summary>A row is marked if the hybrid takes more than this many times as long as the better engine.</summary>
    private const double Allowed = 1.15;

    /// <summary>Once the CPU is this many times slower, it is not timed on larger batches.</summary>
    private const double Hopeless = 6;

    public static Command Create()
    {
        Option<string> only = new("--only") { Description = "Times only this operation." };
        only.AcceptOnlyFromAmong(Private, Public);
        Option<int[]> batches = new("--batches")
        {
            Description = "The sizes to time.",
            DefaultValueFactory = _ => [1, 4, 16, 64, 256, 1024, 4096, 16_384, 65_536, 262_144, 1_000_000],
            AllowMultipleArgumentsPerToken = true,
        };
        const string Purpose = "Times the hybrid beside the multicore and GPU engines, on raw RSA-2048 operations.";
        Command command = new("hybrid", Purpose) { only, batches };
        command.SetAction(parsed =>
        {
            using RsaEngine cpu = BackendChoice.Create(BackendChoice.Multicore);
            using RsaEngine gpu = BackendChoice.Create(BackendChoice.Gpu);
            using RsaEngine hybrid = BackendChoice.Create(BackendChoice.Hybrid);
            Console.WriteLine($"{cpu.Description}; {gpu.Description}. Median milliseconds, once warm.");
            string[] operations = parsed.GetValue(only) is { } one ? [one] : [Private, Public];
            foreach (string operation in operations)
                new HybridCommand(cpu, gpu, hybrid).PrintTable(operation, parsed.GetRequiredValue(batches));
        });
        return command;
    }

    /// <summary>The rivals take turns, so that all meet the same noise.</summary>
    private static double[] Medians(CheckedCall[] rivals)
    {
        // Each rival's first turn only warms up, and so does the first call of every turn.
        Array.ForEach(rivals, rival => TakeTurn(rival));
        List<double>[] times = Array.ConvertAll(rivals, _ => new List<double>());
        for (int turn = 0; turn < Turns; turn++)
        {
            foreach ((CheckedCall rival, List<double> kept) in rivals.Zip(times))
                kept.AddRange(TakeTurn(rival).Skip(1));
        }
        return Array.ConvertAll(times, Stopclock.Median);
    }

    private static List<double> TakeTurn(CheckedCall rival) =>
        Stopclock.Collect(TurnSeconds, fewest: 2, () => Time(rival));

    private static double Time(CheckedCall call)
    {
        double seconds = Stopclock.Time(call.Run);
        Correctness.Check(call.IsRight());
        return seconds;
    }

    private void PrintTable(string operation, int[] counts)
    {
        Console.WriteLine($"{operation,-8}{"batch",10}{"multicore",11}{"GPU",10}{"hybrid",10}{"over best",11}");
        bool decrypt = operation == Private;

        // The hybrid starts its card only after enough work to repay that.
        CheckedCall warmUp = new RawRsa(Bits, count: 50_000).On(hybrid, decrypt);
        for (double worked = 0; worked < 2;)
            worked += Time(warmUp);

        bool timesCpu = true;
        foreach (int count in counts.Order())
        {
            RawRsa batch = new(Bits, count);
            RsaEngine[] engines = timesCpu ? [hybrid, gpu, cpu] : [hybrid, gpu];
            CheckedCall[] rivals = Array.ConvertAll(engines, engine => batch.On(engine, decrypt));
            Time(rivals[1]); // The GPU's engine compiles what the hybrid too may want.

            double[] milliseconds = Array.ConvertAll(Medians(rivals), seconds => seconds * 1000);
            double onHybrid = milliseconds[0], onGpu = milliseconds[1];
            double? onCpu = timesCpu ? milliseconds[2] : null;
            double ratio = onHybrid / Math.Min(onGpu, onCpu ?? onGpu);
            string mark = ratio > Allowed ? "  short" : "";
            Console.WriteLine($"{count,18:N0}{onCpu,11:F3}{onGpu,10:F3}{onHybrid,10:F3}{ratio,11:F2}{mark}");
            timesCpu = onCpu < Hopeless * onGpu;
        }
    }
}
