using System.CommandLine;
using System.Runtime;
using System.Security.Cryptography;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>The rate and the waits of single RSA-2048 requests.</summary>
internal static class ServeCommand
{
    public static Command Create()
    {
        Option<int[]> callers = new("--callers")
        {
            Description = "Requests in flight; each number is a run.",
            DefaultValueFactory = _ => [1, 10_000],
            AllowMultipleArgumentsPerToken = true,
        };
        Option<double> seconds = new("--seconds") { Description = "The measured time of each run, after a warm-up as long.", DefaultValueFactory = _ => 3 };
        Command command = new("serve", "Times SignAsync and DecryptAsync under many callers.") { BackendChoice.Option, callers, seconds };
        command.SetAction(parsed =>
        {
            using RsaEngine engine = BackendChoice.Create(parsed);
            Run(engine, parsed.GetRequiredValue(callers), TimeSpan.FromSeconds(parsed.GetValue(seconds)));
        });
        return command;
    }

    private static void Run(RsaEngine engine, int[] callerCounts, TimeSpan time)
    {
        using KnownAnswers known = new(2048);
        Console.WriteLine($"RSA-2048 on {engine.Description}; {(GCSettings.IsServerGC ? "server" : "workstation")} GC. Each answer is compared with the platform's.");
        Callers signing = new(index => known.SignAsync(engine, index), known.Signatures), decrypting = new(index => known.DecryptAsync(engine, index), known.Messages);
        using RSA direct = engine.AsRSA(known.Key);
        Callers unqueued = new(index => Task.FromResult(direct.SignData(known.Messages[index], HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1)), known.Signatures);
        Console.WriteLine($"  without the queue, sign {unqueued.Measure(1, TimeSpan.FromSeconds(0.5), TimeSpan.FromSeconds(0.5))}");
        foreach (int callers in callerCounts)
        {
            Console.WriteLine($"{callers,7:N0} in flight, sign   {signing.Measure(callers, time, time)}");
            Console.WriteLine($"{callers,7:N0} in flight, decrypt{decrypting.Measure(callers, time, time)}");
        }
    }
}
