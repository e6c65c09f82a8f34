using System.CommandLine;
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Peers;

/// <summary>Whole operations beside what a program would use without GpuRsa, on the same number of threads.</summary>
internal sealed class PeersCommand(RsaEngine engine, Race race, int threads, int batch)
{
    public static Command Create()
    {
        Option<int> batch = new("--batch") { Description = "Items in each call.", DefaultValueFactory = _ => 1024 };
        Option<int> threads = new("--threads")
        {
            Description = "Threads for each rival.",
            DefaultValueFactory = _ => Environment.ProcessorCount,
        };
        Option<double> seconds = new("--seconds")
        {
            Description = "About how long to spend on each line.",
            DefaultValueFactory = _ => 0.6,
        };
        Option<string[]> only = new("--only")
        {
            Description = "Runs only the lines whose names hold one of these texts.",
            DefaultValueFactory = _ => [""],
            AllowMultipleArgumentsPerToken = true,
        };
        Command command = new("peers", "Times an engine beside the platform's RSA and BigInteger.")
        {
            BackendChoice.Option, LaneChoice.Option, batch, threads, seconds, only,
        };
        command.SetAction(parsed =>
        {
            using RsaEngine engine = LaneChoice.Create(parsed, new() { Threads = parsed.GetValue(threads) });
            Race race = new(parsed.GetRequiredValue(only), parsed.GetValue(seconds));
            new PeersCommand(engine, race, engine.Backend.Threads, parsed.GetValue(batch)).Run();
        });
        return command;
    }

    private static BigInteger RandomOdd(int bits)
    {
        BigInteger topBit = BigInteger.One << (bits - 1);
        return topBit | BigEndian.Number(RandomNumberGenerator.GetBytes(bits / 8)) | 1;
    }

    private void Run()
    {
        Console.WriteLine($"{engine.Description}; batches of {batch:N0}; OAEP and PSS with SHA-256.");
        Console.WriteLine($"The platform is {PlatformLibrary.Name}.");
        Race.PrintHeading();
        foreach (int bits in (int[])[2048, 3072, 4096])
        {
            using KeyRaces races = new(engine, race, bits, batch);
            races.Run();
        }
        foreach (int bits in (int[])[1024, 2048, 3072, 4096])
            ModPow(bits);
        Generation();
    }

    private void ModPow(int bits)
    {
        // The work grows with the cube of the size, so this makes a turn about as long at every size.
        int fitting = (int)(batch * Math.Pow(1024.0 / bits, 3));
        int fullLanes = 8 * threads;
        int count = Math.Max(1, fitting / fullLanes) * fullLanes;
        BigInteger[] Numbers() => [.. Enumerable.Range(0, count).Select(_ => RandomOdd(bits))];
        BigInteger[] bases = Numbers(), exponents = Numbers(), moduli = Numbers(), powers = [];
        race.Median($"ModPow, {bits} bits, over BigInteger",
            new(count, () => powers = engine.ModPow(bases, exponents, moduli)),
            new(threads, () => Parallel.For(0, threads, i =>
                Correctness.Check(BigInteger.ModPow(bases[i], exponents[i], moduli[i]) == powers[i]))));
    }

    private void Generation()
    {
        const int Bits = 2048;
        static void OnPlatform(int _)
        {
            using RSA rsa = RSA.Create(Bits);
            // It generates on first use.
            Correctness.Check(rsa.ExportParameters(includePrivateParameters: false).Modulus?.Length == Bits / 8);
        }

        using RsaEngine sequential = RsaEngine.CreateSequential();
        race.Mean($"RSA-{Bits} generate, one at a time on one thread",
            new(1, () => RsaPrivateKey.Generate(Bits, sequential).Dispose()), new(1, () => OnPlatform(0)));

        int ourCount = batch / 8, peerCount = 4 * threads;
        ParallelOptions onOurThreads = new() { MaxDegreeOfParallelism = threads };
        void OursMany() => Array.ForEach(RsaPrivateKey.GenerateMany(Bits, ourCount, engine), key => key.Dispose());
        void PeersMany() => Parallel.For(0, peerCount, onOurThreads, OnPlatform);
        race.Mean($"RSA-{Bits} GenerateMany", new(ourCount, OursMany), new(peerCount, PeersMany));
    }
}
