using System.CommandLine;
using System.Text.Json.Nodes;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Speed;
using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa speed: each back end's rates, beside the platform's RSA on all cores.</summary>
internal static class SpeedCommand
{
    private const int MinBits = 768, MaxBits = 16384;

    private static readonly Option<int[]> Bits = new("--bits") { HelpName = "N", Description = "The size of the key or modulus. May be repeated.", DefaultValueFactory = _ => [2048] };
    private static readonly Option<int?> Batch = new("--batch") { HelpName = "N", Description = "Items in each call. By default, enough to keep the back end busy." };

    private static readonly Option<string[]> Operation = new Option<string[]>("--operation")
    {
        Description = "What to time. May be repeated. The default is all.",
    }.AcceptOnlyFromAmong(Trials.Names);

    private static readonly Option<string> Backend = new Option<string>("--backend")
    {
        Description = "Time only this one. The default is each that the machine has.",
    }.AcceptOnlyFromAmong(EngineChoice.Auto, EngineChoice.Sequential, EngineChoice.Multicore, EngineChoice.Gpu);

    public static Command Create()
    {
        var command = new CliCommand("speed", "Measure operations a second on each back end and on the platform's RSA, checking the results.",
            "gpursa speed",
            "gpursa speed --bits 4096 --operation sign --batch 1000 --json")
        {
            Bits, Operation, Batch, Backend, SharedOptions.Json,
        };
        command.SetAction(Run);
        return command;
    }

    private static void Run(ParseResult parsed)
    {
        (int[] sizes, int? batch, bool json) = (parsed.GetRequiredValue(Bits), parsed.GetValue(Batch), parsed.GetValue(SharedOptions.Json));
        foreach (int bits in sizes)
        {
            if (bits is < MinBits or > MaxBits)
                throw CliException.Usage($"cannot time {bits} bits", $"give --bits from {MinBits} to {MaxBits}");
            if (batch < 1 || batch > Stopclock.MaxBatch(bits))
                throw CliException.Usage($"cannot time a batch of {batch} at {bits} bits", $"give --batch from 1 to {Stopclock.MaxBatch(bits)}");
        }

        RsaEngineOptions options = new() { AllowWeakKeys = true }; // Its keys protect nothing.
        (string Name, RsaEngine Engine)[] engines = parsed.GetValue(Backend) is { } only ? [(only, EngineChoice.Create(only, options))] : [.. EngineChoice.CreateEach(options)];
        try
        {
            IEnumerable<Row> rows = Measure(engines, sizes, parsed.GetValue(Operation) is [_, ..] named ? named : Trials.Names, batch);
            if (json)
                Console.Out.WriteLine(ToJson(rows));
            else
                Print(rows, engines);
        }
        finally
        {
            Array.ForEach(engines, each => each.Engine.Dispose());
        }
    }

    private static IEnumerable<Row> Measure((string Name, RsaEngine Engine)[] engines, int[] sizes, string[] operations, int? batch)
    {
        foreach (int bits in sizes)
        {
            using Trials trials = new(bits);
            foreach (string operation in operations)
            {
                Trial trial = trials.Create(operation);
                double platform = Stopclock.PlatformRate(trial);
                foreach ((string name, RsaEngine engine) in engines)
                {
                    (int count, double seconds) = Stopclock.Time(trial, engine, batch, Stopclock.MaxBatch(bits));
                    yield return new(operation, bits, name, engine.Description, count, seconds, platform);
                }
            }
        }
    }

    private static void Print(IEnumerable<Row> rows, (string Name, RsaEngine Engine)[] engines)
    {
        Messages.Print($"{"operation",-10} {"bits",5} {"back end",-10} {"batch",9} {"ms",8} {"a second",11} {"platform",10} {"ratio",8}");
        foreach (Row row in rows)
            Messages.Print($"{row.Operation,-10} {row.Bits,5} {row.Backend,-10} {row.Batch,9:N0} {row.Seconds * 1000,8:0.00} {row.Rate,11:N0} {row.Platform,10:N0} {row.Rate / row.Platform,7:0.00}x");
        Messages.Print("");
        Array.ForEach(engines, each => Messages.Print($"{each.Name}: {each.Engine.Description}"));
        Messages.Print($"platform: {Trials.PlatformName} on {Messages.Count(Environment.ProcessorCount, "thread")}, and BigInteger for modpow");
    }

    private static string ToJson(IEnumerable<Row> rows) => new JsonObject
    {
        ["platform"] = Trials.PlatformName,
        ["platformThreads"] = Environment.ProcessorCount,
        ["results"] = new JsonArray([.. rows.Select(row => new JsonObject
        {
            ["operation"] = row.Operation,
            ["bits"] = row.Bits,
            ["backend"] = row.Backend,
            ["device"] = row.Device,
            ["batch"] = row.Batch,
            ["seconds"] = row.Seconds,
            ["perSecond"] = row.Rate,
            ["platformPerSecond"] = row.Platform,
        })]),
    }.ToJsonString(new() { WriteIndented = true });

    private sealed record Row(string Operation, int Bits, string Backend, string Device, int Batch, double Seconds, double Platform)
    {
        public double Rate => Batch / Seconds;
    }
}
