using System.CommandLine;
using System.Diagnostics;
using System.Security.Cryptography;
using GpuRsa.Cli.Files;
using GpuRsa.Cli.Keys;
using GpuRsa.Cli.Options;
using GpuRsa.Cli.Terminal;
using GpuRsa.Keys;

namespace GpuRsa.Cli.Commands;

/// <summary>gpursa keygen: makes keys, each as PKCS #8 beside an ssh-rsa line, which is what age takes too.</summary>
internal static class KeygenCommand
{
    private const int FewestBits = KeySizeRules.MinBits, MostBits = KeySizeRules.MaxBits, MostKeys = 1_000_000;
    private const string PublicSuffix = ".pub";

    // Keys are written as they come, so memory stays flat and an interruption keeps the finished ones.
    private const int KeysAtOnce = 4096, FewestAtOnce = 16;

    // A group of keys shares one flush to disk, and its files stay open until then. Locking a key under a passphrase
    // takes longer than a flush, so those groups are smaller.
    private const int PairsInGroup = 100, LockedPairsInGroup = 8;

    /// <summary>Under a progress bar, each wave of keys is sized to take about this long.</summary>
    private static readonly TimeSpan WatchedWave = TimeSpan.FromSeconds(2);

    private static readonly Option<int> Bits = new("--bits")
    {
        HelpName = "N",
        Description = $"The key's length, up to {MostBits}.",
        DefaultValueFactory = _ => 3072,
    };

    private static readonly Option<int?> Count = new("--count")
    {
        HelpName = "N",
        Description = "Make this many keys, numbered key-1.pem and on.",
    };

    private static readonly Option<string> Target = new("--output", "-o")
    {
        HelpName = "OUT",
        Description = "Write the private key here and the public key to OUT.pub, "
            + "instead of the private key alone to standard output.",
    };

    public static Command Create()
    {
        var command = new CliCommand("keygen", "Make a key pair.",
            "gpursa keygen -o key.pem",
            "gpursa keygen --bits 4096 --password-file passphrase.txt -o key.pem",
            "gpursa keygen --count 1000 -o keys/device.pem")
        {
            Bits, Count, Target, SharedOptions.PasswordFile, SharedOptions.Force, SharedOptions.AllowWeakKey,
            EngineChoice.Backend,
        };
        command.SetAction(Run);
        return command;
    }

    private static void Run(ParseResult parsed)
    {
        int bits = parsed.GetValue(Bits);
        int? count = parsed.GetValue(Count);
        string? target = parsed.GetValue(Target);
        ThrowIfMisused(bits, count, target);
        KeyOptions.ThrowIfWeak(parsed, bits);
        string? passphrase = parsed.GetValue(SharedOptions.PasswordFile) is null ? null : Passphrase.Choose(parsed);

        string?[] paths = count is null || target is ""
            ? [target]
            : [.. Enumerable.Range(1, count.Value).Select(number => Numbered(target!, number))];
        CheckWritable(parsed, paths);
        string fingerprint = MakeKeys(parsed, bits, paths, passphrase);
        if (count is not null)
            Messages.Note($"Wrote {Messages.Count(paths.Length, "key pair")} of {bits} bits, from '{paths[0]}' on");
        else if (!IsStream(target))
            Messages.Note($"Wrote '{target}' and '{target}{PublicSuffix}': {bits} bits, {fingerprint}");
    }

    private static void ThrowIfMisused(int bits, int? count, string? target)
    {
        if (bits is < FewestBits or > MostBits)
            throw CliException.Usage($"a key cannot have {bits} bits", $"give --bits {FewestBits} to {MostBits}");
        if (count is < 1 or > MostKeys)
            throw CliException.Usage($"cannot make {count} keys", $"give --count 1 to {MostKeys}");
        if (count is not null && IsStream(target))
            throw CliException.Usage(
                "--count writes numbered files", "name the first part of them with -o, such as -o key.pem");
        if (target is not null && (Path.EndsInDirectorySeparator(target) || Input.IsFolderAt(target)))
        {
            string example = Path.Join(target, "key.pem");
            throw new CliException($"cannot write '{target}': it names a folder", $"name a file, such as '{example}'");
        }
    }

    /// <summary>Generates keys a wave at a time, and writes each wave in groups.</summary>
    /// <returns>The last key's fingerprint.</returns>
    private static string MakeKeys(ParseResult parsed, int bits, string?[] paths, string? passphrase)
    {
        // Finding a key's primes costs about as much as one private operation for every 40 of its bits.
        long operations = (long)paths.Length * bits / 40;
        using RsaEngine engine = EngineChoice.Create(parsed, new(bits, operations, IsPrivate: true));
        using ProgressBar? bar = ProgressBar.Start(IsStream(paths[0]), keys => $"{keys:#,0.#} keys");
        int groupSize = passphrase is null ? PairsInGroup : LockedPairsInGroup;
        int wave = bar is null ? KeysAtOnce : FewestAtOnce;
        string fingerprint = "";
        for (int done = 0; done < paths.Length;)
        {
            long started = Stopwatch.GetTimestamp();
            RsaPrivateKey[] keys =
                RsaPrivateKey.GenerateMany(bits, Math.Min(wave, paths.Length - done), engine, Interruption.Token);
            try
            {
                foreach (RsaPrivateKey[] group in keys.Chunk(groupSize))
                {
                    Write(parsed, paths.AsSpan(done, group.Length), group, passphrase);
                    done += group.Length;
                    bar?.Report(done, paths.Length);
                }
            }
            finally
            {
                Array.ForEach(keys, key => key.Dispose());
            }
            fingerprint = keys[^1].PublicKey.Fingerprint;
            if (bar is not null)
            {
                double growth = WatchedWave / Stopwatch.GetElapsedTime(started);
                wave = (int)Math.Clamp(wave * growth, FewestAtOnce, KeysAtOnce);
            }
        }
        return fingerprint;
    }

    /// <summary>Standard output and devices have no place beside them for a public key.</summary>
    private static bool IsStream(string? path) =>
        path is null or "-" || Path.GetDirectoryName(path) is "/dev" or "/dev/fd";

    private static string Numbered(string path, int number)
    {
        string extension = Path.GetFileNameWithoutExtension(path) is "" ? "" : Path.GetExtension(path);
        return $"{path[..^extension.Length]}-{number}{extension}";
    }

    /// <summary>Fails before the search, which can take minutes, and before any key is replaced.</summary>
    private static void CheckWritable(ParseResult parsed, string?[] paths)
    {
        string[] names = [.. paths.Where(path => !IsStream(path)).SelectMany(Pair)];
        for (int i = 0; i < names.Length; i++)
        {
            // The last pair has the longest names, so if those can be made, any other new name can.
            bool isOfLastPair = i >= names.Length - 2;
            if (isOfLastPair || Path.Exists(SystemPath.Resolve(names[i])))
                Open(parsed, names[i], ownerOnly: true).Dispose();
        }
        KeyTargets.ThrowIfShared(names);

        static string[] Pair(string? path) => [path!, path + PublicSuffix];
    }

    private static void Write(ParseResult parsed, ReadOnlySpan<string?> paths, RsaPrivateKey[] keys, string? passphrase)
    {
        List<Output> outputs = [];
        void Add(string? path, byte[] content, bool ownerOnly)
        {
            outputs.Add(Open(parsed, path, ownerOnly));
            outputs[^1].Stream.Write(content);
            CryptographicOperations.ZeroMemory(content);
        }

        try
        {
            // In this order, no new public key ever exists without its private key.
            for (int i = 0; i < keys.Length; i++)
            {
                Add(paths[i], keys[i].Export(PrivateKeyFormat.Pkcs8Pem, passphrase), ownerOnly: true);
                if (!IsStream(paths[i]))
                    Add(paths[i] + PublicSuffix, keys[i].PublicKey.Export(PublicKeyFormat.OpenSsh), ownerOnly: false);
            }
            Output.CommitAll(outputs);
        }
        finally
        {
            outputs.ForEach(output => output.Dispose());
        }
    }

    private static Output Open(ParseResult parsed, string? path, bool ownerOnly) =>
        Output.Open(
            path, parsed.GetValue(SharedOptions.Force), ownerOnly, parsed.GetValue(SharedOptions.PasswordFile));
}
