using System.CommandLine;
using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Benchmarks.Peers;

/// <summary>Whole operations beside what a program would use without GpuRsa, on the same number of threads.</summary>
internal sealed class PeersCommand(RsaEngine engine, Race race, int threads, int batch)
{
    private const int MessageLength = 32;
    private static readonly RSAEncryptionPadding Oaep = RSAEncryptionPadding.OaepSHA256;
    private static readonly RSASignaturePadding Pss = RSASignaturePadding.Pss;
    private static readonly HashAlgorithmName Sha256 = HashAlgorithmName.SHA256;

    public static Command Create()
    {
        Option<int> batch = new("--batch") { Description = "Items in each call.", DefaultValueFactory = _ => 1024 };
        Option<int> threads = new("--threads") { Description = "Threads for each rival.", DefaultValueFactory = _ => Environment.ProcessorCount };
        Option<double> seconds = new("--seconds") { Description = "About how long to spend on each line.", DefaultValueFactory = _ => 0.6 };
        Option<string> only = new("--only") { Description = "Runs only the lines whose names hold this text.", DefaultValueFactory = _ => "" };
        Command command = new("peers", "Times an engine beside the platform's RSA and BigInteger.") { BackendChoice.Option, LaneChoice.Option, batch, threads, seconds, only };
        command.SetAction(parsed =>
        {
            using RsaEngine engine = LaneChoice.Create(parsed, new() { Threads = parsed.GetValue(threads) });
            Race race = new(parsed.GetRequiredValue(only), parsed.GetValue(seconds));
            new PeersCommand(engine, race, engine.Backend.Threads, parsed.GetValue(batch)).Run();
        });
        return command;
    }

    private static BigInteger RandomOdd(int bits) => new BigInteger(RandomNumberGenerator.GetBytes(bits / 8), isUnsigned: true) | BigInteger.One << (bits - 1) | 1;

    private void Run()
    {
        Console.WriteLine($"{engine.Description}; batches of {batch:N0}; OAEP and PSS with SHA-256; the platform is {PlatformRsa.Name}.");
        Race.PrintHeading();
        Operations(2048, privateTarget: PlatformRsa.IsRecent ? 1.3 : 1.5);
        Operations(3072, privateTarget: PlatformRsa.IsRecent ? 1.3 : 3);
        Operations(4096, privateTarget: PlatformRsa.IsRecent ? 1.3 : 3);
        foreach (int bits in (int[])[1024, 2048, 3072, 4096])
            ModPow(bits);
        Generation();
    }

    private void Operations(int bits, double privateTarget)
    {
        using RsaPrivateKey key = RsaPrivateKey.Generate(bits, engine);
        using PlatformRsa platform = new(key, threads);
        using RsaBatch messages = RsaBatch.From(RandomNumberGenerator.GetBytes(batch * MessageLength), MessageLength);
        using RsaBatch ciphertexts = engine.Encrypt(key.PublicKey, messages, Oaep), signatures = engine.SignData(key, messages, Sha256, Pss);
        using RsaBatch one = RsaBatch.From(ciphertexts[0], ciphertexts[0].Length);

        Rival Decrypting(RsaEngine by, RsaBatch items) => new(items.Count, () =>
        {
            using RsaBatch plaintexts = by.Decrypt(key, items, Oaep);
            for (int i = 0; i < items.Count; i++)
                Correctness.Check(plaintexts[i].SequenceEqual(messages[i]));
        });
        bool Decrypt(RSA rsa, int i, Span<byte> output) => output[..rsa.Decrypt(ciphertexts[i], output, Oaep)].SequenceEqual(messages[i]);
        bool Verify(RSA rsa, int i, Span<byte> output) => rsa.VerifyData(messages[i], signatures[i], Sha256, Pss);

        // The platform checks what we encrypted and signed. Its turns are long enough to hide the start of its threads.
        int few = Math.Min(batch, 64 * threads);
        platform.Doing(few, Verify).Run();
        race.Best($"RSA-{bits} decrypt", privateTarget, Decrypting(engine, ciphertexts), platform.Doing(few, Decrypt));
        race.Best($"RSA-{bits} sign", privateTarget, new(batch, () => engine.SignData(key, messages, Sha256, Pss).Dispose()),
            platform.Doing(few, (rsa, i, output) => rsa.SignData(messages[i], output, Sha256, Pss) == output.Length));
        race.Best($"RSA-{bits} decrypt, one at a time", 1.0 / 3, Decrypting(engine, one), platform.Doing(1, Decrypt));
        if (bits != 2048)
            return;

        race.Best($"RSA-{bits} encrypt", 3, new(batch, () => engine.Encrypt(key.PublicKey, messages, Oaep).Dispose()),
            platform.Doing(batch, (rsa, i, output) => rsa.Encrypt(messages[i], output, Oaep) == output.Length));
        race.Best($"RSA-{bits} verify", 3, new(batch, () => Correctness.Check(!engine.VerifyData(key.PublicKey, messages, signatures, Sha256, Pss).Contains(false))),
            platform.Doing(batch, Verify));
        using RsaEngine sequential = RsaEngine.CreateSequential();
        race.Best($"RSA-{bits} decrypt, over sequential", 0.85 * threads, Decrypting(engine, ciphertexts), Decrypting(sequential, ciphertexts));
    }

    private void ModPow(int bits)
    {
        // A turn takes about as long at every size.
        int count = Math.Max(8 * threads, (int)(batch * Math.Pow(1024.0 / bits, 3)) / (8 * threads) * (8 * threads));
        BigInteger[] Numbers() => [.. Enumerable.Range(0, count).Select(_ => RandomOdd(bits))];
        BigInteger[] bases = Numbers(), exponents = Numbers(), moduli = Numbers(), powers = [];
        race.Best($"ModPow, {bits} bits, over BigInteger", 20, new(count, () => powers = engine.ModPow(bases, exponents, moduli)),
            new(threads, () => Parallel.For(0, threads, i => Correctness.Check(BigInteger.ModPow(bases[i], exponents[i], moduli[i]) == powers[i]))));
    }

    private void Generation()
    {
        const int Bits = 2048;
        static void OnPlatform(int _)
        {
            using RSA rsa = RSA.Create(Bits);
            Correctness.Check(rsa.ExportParameters(includePrivateParameters: false).Modulus?.Length == Bits / 8); // It generates on first use.
        }

        using RsaEngine sequential = RsaEngine.CreateSequential();
        race.Mean($"RSA-{Bits} generate, one at a time on one thread", 1, new(1, () => RsaPrivateKey.Generate(Bits, sequential).Dispose()), new(1, () => OnPlatform(0)));
        race.Mean($"RSA-{Bits} GenerateMany", 4, new(batch / 8, () => Array.ForEach(RsaPrivateKey.GenerateMany(Bits, batch / 8, engine), key => key.Dispose())),
            new(4 * threads, () => Parallel.For(0, 4 * threads, new() { MaxDegreeOfParallelism = threads }, OnPlatform)));
    }
}
