using System.CommandLine;

namespace GpuRsa.Benchmarks.Server;

/// <summary>The signature server's rate over loopback, alone or beside Vault.</summary>
internal static class ServerCommand
{
    private static readonly string[] ForGpu =
    [
        "batch=1000,connections=192,pss",
        "batch=1000,connections=192",
        "keys=1000,connections=2048",
        "batch=1000,connections=192,tls",
    ];

    private static readonly string[] BesideVault =
    [
        "connections=64",
        "connections=64,prehashed",
        "batch=100,connections=8",
        "batch=100,connections=8,prehashed",
    ];

    public static Command Create()
    {
        Argument<string> program = new("program") { Description = "The path of gpursa-server." };
        Option<string> vault = new("--vault") { Description = "The vault program, to measure it too. It gets no TLS." };
        Option<string[]> workloads = new("--workloads")
        {
            Description = "Each is a list of batch=N, connections=N, keys=N, tls, prehashed and pss, joined by commas.",
            AllowMultipleArgumentsPerToken = true,
        };
        Option<double> seconds = Seconds("--seconds", "The measured time of each run.");
        Option<double> warmUp = Seconds("--warm-up", "The time under load before it.");
        Command command =
            new("server", "Times the signature server over loopback.") { program, vault, workloads, seconds, warmUp };
        command.SetAction(parsed =>
        {
            string? vaultProgram = parsed.GetValue(vault);
            string[] usual = vaultProgram is null ? ForGpu : BesideVault;
            string[] named = parsed.GetValue(workloads) is [_, ..] given ? given : usual;
            RunAsync(
                parsed.GetRequiredValue(program),
                vaultProgram,
                Array.ConvertAll(named, Workload.Parse),
                parsed.GetValue(warmUp),
                parsed.GetValue(seconds)).GetAwaiter().GetResult();
        });
        return command;
    }

    private static Option<double> Seconds(string name, string description) =>
        new(name) { Description = description, DefaultValueFactory = _ => 5 };

    private static async Task RunAsync(
        string program, string? vaultProgram, Workload[] workloads, double warmUp, double seconds)
    {
        string[] keys = GenerateKeys(workloads.Max(workload => workload.Keys));
        using TransitProcess? vault =
            vaultProgram is null ? null : await TransitProcess.StartVaultAsync(vaultProgram, keys.Length);
        foreach (IGrouping<bool, Workload> group in workloads.GroupBy(workload => workload.Tls))
        {
            using TransitProcess ours = await TransitProcess.StartOursAsync(
                program, keys[..group.Max(workload => workload.Keys)], tls: group.Key);
            foreach (Workload workload in group)
            {
                Console.WriteLine(workload.Name);
                LoadRun run = await LoadRun.MeasureAsync(ours, workload, warmUp, seconds);
                Console.WriteLine($"  {ours.Name,-14}{run}");
                if (vault is null)
                    continue;
                LoadRun peer = await LoadRun.MeasureAsync(vault, workload, warmUp, seconds);
                Console.WriteLine($"  {vault.Name,-14}{peer}");
                double byCpu = peer.ServerCpu / run.ServerCpu;
                Console.WriteLine($"  {run.Rate / peer.Rate:F2} times the rate; {byCpu:F2} times by CPU time");
            }
        }
    }

    private static string[] GenerateKeys(int count)
    {
        using RsaEngine engine = RsaEngine.CreateMulticore();
        RsaPrivateKey[] keys = RsaPrivateKey.GenerateMany(2048, count, engine);
        string[] texts = Array.ConvertAll(keys, key => key.ExportText());
        Array.ForEach(keys, key => key.Dispose());
        return texts;
    }
}
