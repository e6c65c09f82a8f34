using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Benchmarks.Peers;

/// <summary>
/// The platform's RSA at its best: the threads that we use, a copy of the key for each, and no allocation.
/// </summary>
internal sealed class PlatformRsa(RsaPrivateKey key, int threads) : IDisposable
{
    private readonly RSA[] _copies = [.. Enumerable.Range(0, threads).Select(_ => key.ToRSA())];

    /// <summary>Does one item, and says whether it came out right.</summary>
    public delegate bool Work(RSA rsa, int item, Span<byte> output);

    public Rival Doing(int items, Work work) => new(items, () =>
    {
        int next = 0, parts = Math.Min(threads, items);
        Parts.Run(parts, parts, (thread, _) =>
        {
            Span<byte> output = stackalloc byte[key.PublicKey.BlockSize];
            for (int item; (item = Interlocked.Increment(ref next) - 1) < items;)
                Correctness.Check(work(_copies[thread], item, output));
        });
    });

    public void Dispose() => Array.ForEach(_copies, rsa => rsa.Dispose());
}
