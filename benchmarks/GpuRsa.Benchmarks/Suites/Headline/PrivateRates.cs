using System.Security.Cryptography;
using GpuRsa.Benchmarks.Peers;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Suites.Headline;

/// <summary>
/// Checked private operations a second in large batches, through the public API, beside the platform's RSA on every
/// core.
/// </summary>
public class PrivateRates : Experiment
{
    private static readonly HashAlgorithmName Sha256 = HashAlgorithmName.SHA256;
    private static readonly RSASignaturePadding Pkcs1 = RSASignaturePadding.Pkcs1;

    public override IEnumerable<Case> Cases =>
        from bits in By<int[]>([2048], [2048, 3072, 4096], [2048, 3072, 4096])
        from implementation in Engines.ParallelNames.Prepend(PlatformLibrary.Name)
        let batch = implementation switch
        {
            BackendChoice.Gpu => (bits == 2048 ? By(1, 12, 12) : 4) * Engines.Wave(Private(bits)),
            BackendChoice.Multicore => By(4, 128, 128) * Environment.ProcessorCount,
            _ => By(1, 32, 32) * Environment.ProcessorCount,
        }
        select new Case(implementation, bits, batch, "private", OnGpu: implementation == BackendChoice.Gpu);

    internal override Schedule ScheduleFor(Case subject) =>
        subject.OnGpu ? Schedule.Sustained : Schedule.Brief with { Timed = 0.4 };

    internal override GpuWork GpuWorkFor(Case subject) => Private(subject.Bits) with { Count = subject.Batch };

    internal override CheckedCall Prepare(Case subject) => subject.Implementation == PlatformLibrary.Name
        ? OnPlatform(subject)
        : new RawRsa(subject.Bits, subject.Batch).On(Engines.Get(subject.Implementation), decrypt: true);

    private static GpuWork Private(int bits) => new(RawRsa.Operation(bits, decrypt: true));

    /// <summary>The platform has no raw operation, so it signs a ready hash, whose padding costs little.</summary>
    private static CheckedCall OnPlatform(Case subject)
    {
        RsaPrivateKey key = RawRsa.Key(subject.Bits);
        byte[] hash = SHA256.HashData([]);
        byte[] expected = Engines.Get(BackendChoice.Sequential).AsRSA(key).SignHash(hash, Sha256, Pkcs1);
        PlatformRsa platform = new(key, Environment.ProcessorCount);
        Rival rival = platform.Doing(subject.Batch, (rsa, _, output) =>
            rsa.TrySignHash(hash, output, Sha256, Pkcs1, out int _) && output.SequenceEqual(expected));
        return new(rival.Run, IsRight: () => true, platform); // It throws on a wrong result.
    }
}
