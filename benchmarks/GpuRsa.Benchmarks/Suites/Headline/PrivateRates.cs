using System.Security.Cryptography;
using GpuRsa.Benchmarks.Peers;
using GpuRsa.Benchmarks.Suites.Measuring;

namespace GpuRsa.Benchmarks.Suites.Headline;

/// <summary>Checked private operations a second in large batches, through the public API, beside the platform's RSA on every core.</summary>
public class PrivateRates : Experiment
{
    public override IEnumerable<Case> Cases =>
        from bits in By<int[]>([2048], [2048, 3072, 4096], [2048, 3072, 4096])
        from implementation in Engines.Names.Skip(1).Prepend(PlatformRsa.Name)
        let batch = implementation switch
        {
            BackendChoice.Gpu => (bits == 2048 ? By(1, 12, 12) : 4) * Engines.Wave(new(RawRsa.Operation(bits, decrypt: true))),
            BackendChoice.Multicore => By(4, 128, 128) * Environment.ProcessorCount,
            _ => By(1, 32, 32) * Environment.ProcessorCount,
        }
        select new Case(implementation, bits, batch, "private", OnGpu: implementation == BackendChoice.Gpu);

    internal override Schedule ScheduleFor(Case row) => row.OnGpu ? Schedule.Sustained : Schedule.Brief with { Timed = 0.4 };

    internal override GpuWork GpuWorkFor(Case row) => new(RawRsa.Operation(row.Bits, decrypt: true), row.Batch);

    internal override Workload Prepare(Case row) => row.Implementation == PlatformRsa.Name
        ? OnPlatform(row)
        : new RawRsa(row.Bits, row.Bits - 8, row.Batch).On(Engines.Get(row.Implementation), decrypt: true);

    /// <summary>The platform has no raw operation, so it signs a ready hash, whose padding costs next to nothing.</summary>
    private static Workload OnPlatform(Case row)
    {
        RsaPrivateKey key = RawRsa.Key(row.Bits);
        byte[] hash = SHA256.HashData([]);
        byte[] expected = Engines.Get(BackendChoice.Sequential).AsRSA(key).SignHash(hash, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
        PlatformRsa platform = new(key, Environment.ProcessorCount);
        Rival rival = platform.Doing(row.Batch, (rsa, _, output) =>
            rsa.TrySignHash(hash, output, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1, out int _) && output.SequenceEqual(expected));
        return new(rival.Run, IsRight: () => true, platform); // It throws on a wrong result.
    }
}
