using System.CommandLine;
using System.Security.Cryptography;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>What the host's share of a batch costs, which is the most that any GPU can reach on this host.</summary>
internal sealed class PaddingCommand(RsaEngine engine, KnownAnswers known, RsaBatch messages)
{
    private const int Bits = 2048, MessageLength = 32;
    private static readonly HashAlgorithmName Sha256 = HashAlgorithmName.SHA256;

    private RsaPrivateKey Key => known.Key;

    private int Count => messages.Count;

    public static Command Create()
    {
        Option<int> batch = new("--batch") { Description = "Items in each call.", DefaultValueFactory = _ => 100_000 };
        Option<int> threads = new("--threads")
        {
            Description = "Host threads.",
            DefaultValueFactory = _ => Environment.ProcessorCount,
        };
        Command command = new("padding", "Times RSA-2048 calls with the exponentiation left out.") { batch, threads };
        command.SetAction(parsed => Run(parsed.GetValue(batch), parsed.GetValue(threads)));
        return command;
    }

    private static void Run(int count, int threads)
    {
        using KnownAnswers known = new(Bits);
        using RsaEngine engine = new(new IdentityBackend(threads), new());
        using RsaBatch messages = RsaBatch.From(RandomNumberGenerator.GetBytes(count * MessageLength), MessageLength);
        Console.WriteLine($"{count:N0} items, {threads} threads, for a second each.");
        Console.WriteLine("The best call, then the mean of all but the first, with the wiping of its results.");

        PaddingCommand lines = new(engine, known, messages);
        lines.PlatformHash();
        lines.Raw();
        lines.Encryption("OAEP-SHA-256", RSAEncryptionPadding.OaepSHA256);
        lines.Encryption("OAEP-SHA-1", RSAEncryptionPadding.OaepSHA1);
        lines.Encryption("PKCS #1 v1.5", EncryptionPadding.Pkcs1ImplicitRejection);
        lines.Signatures(RSASignaturePadding.Pss);
        lines.Signatures(RSASignaturePadding.Pkcs1);
        lines.SingleRequests();
    }

    /// <summary>For scale: one block of the mask that OAEP and PSS make from a seed and a counter.</summary>
    private void PlatformHash()
    {
        byte[] input = new byte[MessageLength + sizeof(int)];
        byte[] digest = new byte[SHA256.HashSizeInBytes];
        Time("SHA256.HashData, one block, one thread", () =>
        {
            for (int i = 0; i < Count; i++)
                SHA256.HashData(input, digest);
            return digest;
        });
    }

    private void Raw()
    {
        byte[] source = new byte[Count * Key.PublicKey.BlockSize];
        byte[] destination = new byte[source.Length];
        bool[] succeeded = new bool[Count];
        Array.Fill(source, (byte)1);
        Time("raw", () =>
        {
            engine.ApplyPublic(Key.PublicKey, source, destination, succeeded);
            return destination;
        });
        Correctness.Check(source.SequenceEqual(destination));
    }

    private void Encryption(string name, EncryptionPadding padding)
    {
        using RsaBatch ciphertexts = Time($"{name} encrypt", () => engine.Encrypt(Key.PublicKey, messages, padding));
        using RsaBatch plaintexts = Time($"{name} decrypt", () => engine.Decrypt(Key, ciphertexts, padding));
        Correctness.Check(Enumerable.Range(0, Count).All(i => plaintexts[i].SequenceEqual(messages[i])));
    }

    private void Signatures(RSASignaturePadding padding)
    {
        string name = $"{padding} SHA-256";
        using RsaBatch signed = Time($"{name} sign", () => engine.SignData(Key, messages, Sha256, padding));
        bool[] valid = Time(
            $"{name} verify", () => engine.VerifyData(Key.PublicKey, messages, signed, Sha256, padding));
        Correctness.Check(!valid.Contains(false));
    }

    private void SingleRequests()
    {
        // With no arithmetic, a signature is the padded block.
        using RsaBatch blocks = engine.SignData(Key, RsaBatch.From(known.Messages), Sha256, RSASignaturePadding.Pkcs1);
        byte[][] answers = [.. Enumerable.Range(0, blocks.Count).Select(i => blocks[i].ToArray())];
        Callers callers = new(index => known.SignAsync(engine, index), answers);
        Console.WriteLine($"SignAsync, 10,000 in flight{callers.Measure(10_000, warmUp: 1, seconds: 2)}");
    }

    /// <summary>Prints a line, and returns the last call's result for the caller to check.</summary>
    private T Time<T>(string name, Func<T> call) where T : class
    {
        T result = call();
        double best = double.MaxValue;
        (int calls, double seconds) = Stopclock.Repeat(seconds: 1, fewest: 1, () =>
        {
            (result as IDisposable)?.Dispose();
            best = Math.Min(best, Stopclock.Time(() => result = call()));
        });
        double bestMicroseconds = best * 1e6 / Count;
        double meanMicroseconds = seconds * 1e6 / calls / Count;
        Console.WriteLine($"{name,-40}{bestMicroseconds,8:F3} µs{Rate(bestMicroseconds)}{Rate(meanMicroseconds)}");
        return result;

        static string Rate(double microseconds) => $"{1 / microseconds,8:F2} M a second";
    }
}
