using System.CommandLine;
using System.Diagnostics;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Speed;
using GpuRsa.Cli.Terminal;
using GpuRsa.Keys;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa compare: one file's round trip through the blocks scheme on every back end.</summary>
internal static class CompareCommand
{
    private const int MinBits = 768, MaxBits = KeySizeRules.MaxBits;

    /// <summary>A short round trip is repeated for this long, and its best times count.</summary>
    private const double RepeatSeconds = 1;

    /// <summary>A made-up file of this size goes first, to compile the code and build the key's tables.</summary>
    private const int WarmUpBytes = 16 << 10;

    private static readonly Argument<string?> Source = new("FILE")
    {
        Description = "The file to take through RSA.",
        Arity = ArgumentArity.ExactlyOne,
    };

    private static readonly Option<int> Bits = new("--bits")
    {
        HelpName = "N",
        Description = "The size of the key that is made for this run.",
        DefaultValueFactory = _ => 2048,
    };

    public static Command Create()
    {
        var command = new CliCommand(
            "compare",
            "Encrypt and decrypt a file on every back end, check the result, and print the speed-ups.",
            "gpursa compare README.md",
            "gpursa compare photo.jpg --bits 4096")
        {
            Source, Bits, SharedOptions.AllowWeakKey,
        };
        command.SetAction(Run);
        return command;
    }

    private static int Run(ParseResult parsed)
    {
        Input input = new(parsed, Source);
        int bits = parsed.GetValue(Bits);
        if (bits is < MinBits or > MaxBits)
        {
            throw CliException.Usage(
                $"the blocks scheme takes no {bits}-bit key", $"give --bits from {MinBits} to {MaxBits}");
        }
        KeyOptions.ThrowIfWeak(parsed, bits);
        RsaEngineOptions options = new() { AllowWeakKeys = parsed.GetValue(SharedOptions.AllowWeakKey) };
        return input.Attempt("compare", () =>
        {
            using Stream? source = input.IsFolder ? null : input.Open();
            if (source is not { CanSeek: true })
            {
                throw CliException.Usage(
                    $"{input.Name} is not a regular file", "name a file, since it is read once for each back end");
            }
            Compare(input, source, bits, options);
            return ExitCode.Done;
        });
    }

    private static void Compare(Input input, Stream source, int bits, RsaEngineOptions options)
    {
        using RsaEngine multicore = RsaEngine.CreateMulticore(options);
        using RsaPrivateKey key = RsaPrivateKey.Generate(bits, multicore, Interruption.Token);
        int blockLength = new OaepPadding(HashAlgorithmName.SHA256).GetMaxMessageLength(key.PublicKey);
        long blocks = Math.Max(1, (source.Length + blockLength - 1) / blockLength);
        string size = ProgressBar.Size(source.Length);
        Messages.Print($"{input.Name}: {size} in {Messages.Count(blocks, "block")} of RSA-{bits} with OAEP");
        PrintHeading();

        // The engines come one at a time, the sequential first. Each is made just as the loop asks for it.
        TripTimes? sequential = null;
        List<string> descriptions = [];
        string[] breakEven = [];
        long asked = Stopwatch.GetTimestamp();
        foreach ((string name, RsaEngine engine) in EngineChoice.CreateEach(options))
        {
            using (engine)
            {
                if (name == EngineChoice.Gpu)
                    breakEven = BreakEven.Describe(engine, multicore, key, blockLength, Stopclock.SecondsSince(asked));
                TripTimes best = BestTimes(engine, key, source);
                sequential ??= best;
                string encrypting = Columns(best.Encrypt, sequential.Value.Encrypt, blocks);
                string decrypting = Columns(best.Decrypt, sequential.Value.Decrypt, blocks);
                Messages.Print($"{name,-10} {encrypting}   {decrypting}");
                descriptions.Add($"{name}: {engine.Description}");
            }
            asked = Stopwatch.GetTimestamp();
        }
        Messages.Print("");
        descriptions.ForEach(Messages.Print);
        Array.ForEach(breakEven, Messages.Print);
        Messages.Print("Every round trip gave back the identical file.");
    }

    private static TripTimes BestTimes(RsaEngine engine, RsaPrivateKey key, Stream source)
    {
        using RoundTrip trip = new(engine, key);
        trip.Time(new MemoryStream(new byte[WarmUpBytes]));
        List<TripTimes> all = Stopclock.Collect(RepeatSeconds, fewest: 1, () => trip.Time(source));
        return new(all.Min(times => times.Encrypt), all.Min(times => times.Decrypt));
    }

    private static void PrintHeading()
    {
        string columns = $"{"time",10} {"blocks/s",11} {"speed-up",9}";
        Messages.Print("");
        Messages.Print($"{"",-10} {"encrypt",10} {"",11} {"",9} {"decrypt",12}");
        Messages.Print($"{"back end",-10} {columns}   {columns}");
    }

    private static string Columns(double seconds, double sequentialSeconds, long blocks)
    {
        string time = seconds < 1 ? $"{seconds * 1000:0.00} ms" : $"{seconds:0.00} s";
        return $"{time,10} {blocks / seconds,11:N0} {sequentialSeconds / seconds,8:0.0}x";
    }
}
