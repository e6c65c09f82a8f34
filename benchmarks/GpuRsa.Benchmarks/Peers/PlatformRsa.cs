using System.Security.Cryptography;

namespace GpuRsa.Benchmarks.Peers;

/// <summary>The platform's RSA at its best: a copy of the key for each thread, and no allocation.</summary>
internal sealed class PlatformRsa(RsaPrivateKey key, int threads) : IDisposable
{
    private readonly RSA[] _copies = [.. Enumerable.Range(0, threads).Select(_ => key.ToRSA())];

    /// <summary>Does one item, and says whether it came out right.</summary>
    public delegate bool Work(RSA rsa, int item, Span<byte> output);

    public static string Name => OperatingSystem.IsLinux() && SafeEvpPKeyHandle.OpenSslVersion is var version
        ? $"OpenSSL {version >> 28}.{version >> 20 & 0xff}.{version >> 4 & 0xff}"
        : "the operating system's RSA";

    /// <summary>OpenSSL 3.5 or later, which has the 52-bit multiplier's help at 3072 and 4096 bits too.</summary>
    public static bool IsRecent => OperatingSystem.IsLinux() && SafeEvpPKeyHandle.OpenSslVersion >= 0x3050_0000;

    public Rival Doing(int items, Work work) => new(items, () =>
    {
        int next = 0;
        Parallel.For(0, Math.Min(threads, items), thread =>
        {
            Span<byte> output = stackalloc byte[key.PublicKey.BlockSize];
            for (int item; (item = Interlocked.Increment(ref next) - 1) < items;)
                Correctness.Check(work(_copies[thread], item, output));
        });
    });

    public void Dispose() => Array.ForEach(_copies, rsa => rsa.Dispose());
}
