using System.CommandLine;
using System.Text.Json.Nodes;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Speed;
using GpuRsa.Cli.Terminal;
using GpuRsa.Keys;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa speed: each back end's rates, beside the platform's RSA on all cores.</summary>
internal static class SpeedCommand
{
    private const int MinBits = 768, MaxBits = KeySizeRules.MaxBits, MaxKeys = 1_000_000;

    private static readonly Option<int[]> Bits = new("--bits")
    {
        HelpName = "N",
        Description = "The size of the key or modulus. May be repeated.",
        DefaultValueFactory = _ => [2048],
    };

    private static readonly Option<int?> Batch = new("--batch")
    {
        HelpName = "N",
        Description = "Items in each call. By default, enough to keep the back end busy.",
    };

    private static readonly Option<int[]> Keys = new("--keys")
    {
        HelpName = "N",
        Description = "Draw each item's key from so many. May be repeated. The default is one.",
    };

    private static readonly Option<string[]> Operation = new Option<string[]>("--operation")
    {
        Description =
            "What to time. May be repeated. The default is all but sign-async, whose batch is a count of callers.",
    }.AcceptOnlyFromAmong(Trials.Names);

    private static readonly Option<string> Backend = new Option<string>("--backend")
    {
        Description = "Time only this one. The default is each that the machine has.",
    }.AcceptOnlyFromAmong(EngineChoice.Auto, EngineChoice.Sequential, EngineChoice.Multicore, EngineChoice.Gpu);

    public static Command Create()
    {
        var command = new CliCommand(
            "speed",
            "Measure operations a second on each back end and on the platform's RSA, checking the results.",
            "gpursa speed",
            "gpursa speed --bits 4096 --operation sign --batch 1000 --json",
            "gpursa speed --keys 1 --keys 1000 --operation sign-async --batch 256")
        {
            Bits, Keys, Operation, Batch, Backend, SharedOptions.Json,
        };
        command.SetAction(Run);
        return command;
    }

    private static void Run(ParseResult parsed)
    {
        int[] sizes = parsed.GetRequiredValue(Bits);
        int? batch = parsed.GetValue(Batch);
        foreach (int bits in sizes)
            ThrowIfOutOfRange(bits, batch);
        int[] keyCounts = parsed.GetValue(Keys) is [_, ..] counts ? counts : [1];
        string[] operations = ChooseOperations(parsed.GetValue(Operation) ?? [], keyCounts);

        RsaEngineOptions options = new() { AllowWeakKeys = true }; // Its keys protect nothing.
        (string Name, RsaEngine Engine)[] engines = parsed.GetValue(Backend) is { } only
            ? [(only, EngineChoice.Create(only, options))]
            : [.. EngineChoice.CreateEach(options)];
        try
        {
            IEnumerable<Measurement> rows = sizes.SelectMany(bits =>
                keyCounts.SelectMany(keys => Measure(engines, bits, keys, operations, batch)));
            if (parsed.GetValue(SharedOptions.Json))
                Console.Out.WriteLine(ToJson(rows));
            else
                Print(rows, engines, showsKeys: keyCounts is not [1]);
        }
        finally
        {
            Array.ForEach(engines, each => each.Engine.Dispose());
        }
    }

    private static void ThrowIfOutOfRange(int bits, int? batch)
    {
        if (bits is < MinBits or > MaxBits)
            throw CliException.Usage($"cannot time {bits} bits", $"give --bits from {MinBits} to {MaxBits}");
        int maxBatch = TrialTimer.MaxBatch(bits);
        if (batch < 1 || batch > maxBatch)
        {
            throw CliException.Usage(
                $"cannot time a batch of {batch} at {bits} bits", $"give --batch from 1 to {maxBatch}");
        }
    }

    private static string[] ChooseOperations(string[] named, int[] keyCounts)
    {
        if (keyCounts.Any(count => count is < 1 or > MaxKeys))
            throw CliException.Usage("cannot time that many keys", $"give --keys from 1 to {MaxKeys}");
        string[] unfit = keyCounts.Max() > 1 ? Trials.OneKeyNames : [];
        if (named.Intersect(unfit).FirstOrDefault() is { } name)
            throw CliException.Usage(
                $"'{name}' has no form with a key for each item", "leave out --keys, or time another operation");
        return named.Length > 0 ? named : [.. Trials.DefaultNames.Except(unfit)];
    }

    private static IEnumerable<Measurement> Measure(
        (string Name, RsaEngine Engine)[] engines, int bits, int keys, string[] operations, int? batch)
    {
        using Trials trials = new(bits, keys);
        foreach (string operation in operations)
        {
            Trial trial = trials.Create(operation);
            double platform = TrialTimer.PlatformRate(trial);
            foreach ((string name, RsaEngine engine) in engines)
            {
                (int count, double seconds) = TrialTimer.Time(trial, engine, batch, TrialTimer.MaxBatch(bits));
                yield return new(operation, bits, keys, name, engine.Description, count, seconds, platform);
            }
        }
    }

    private static void Print(IEnumerable<Measurement> rows, (string Name, RsaEngine Engine)[] engines, bool showsKeys)
    {
        string KeysColumn(object keys) => showsKeys ? $" {keys,9:N0}" : "";
        Messages.Print($"{"operation",-10} {"bits",5}{KeysColumn("keys")} {"back end",-10} " +
            $"{"batch",9} {"ms",8} {"a second",11} {"platform",10} {"ratio",8}");
        foreach (Measurement row in rows)
        {
            Messages.Print($"{row.Operation,-10} {row.Bits,5}{KeysColumn(row.Keys)} {row.Backend,-10} " +
                $"{row.Batch,9:N0} {row.Seconds * 1000,8:0.00} {row.Rate,11:N0} " +
                $"{row.Platform,10:N0} {row.Rate / row.Platform,7:0.00}x");
        }
        Messages.Print("");
        Array.ForEach(engines, each => Messages.Print($"{each.Name}: {each.Engine.Description}"));
        string threads = Messages.Count(Environment.ProcessorCount, "thread");
        Messages.Print($"platform: {PlatformLibrary.Name} on {threads}, and BigInteger for modpow");
    }

    private static string ToJson(IEnumerable<Measurement> rows) => new JsonObject
    {
        ["platform"] = PlatformLibrary.Name,
        ["platformThreads"] = Environment.ProcessorCount,
        ["results"] = new JsonArray([.. rows.Select(row => new JsonObject
        {
            ["operation"] = row.Operation,
            ["bits"] = row.Bits,
            ["keys"] = row.Keys,
            ["backend"] = row.Backend,
            ["device"] = row.Device,
            ["batch"] = row.Batch,
            ["seconds"] = row.Seconds,
            ["perSecond"] = row.Rate,
            ["platformPerSecond"] = row.Platform,
        })]),
    }.ToJsonString(new() { WriteIndented = true });

    private sealed record Measurement(
        string Operation, int Bits, int Keys, string Backend, string Device, int Batch, double Seconds, double Platform)
    {
        public double Rate => Batch / Seconds;
    }
}
