using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Cpu;
using GpuRsa.Keys;
using GpuRsa.Keys.Formats;

namespace GpuRsa.Generation;

/// <summary>
/// Makes keys from random probable primes, under the conditions of FIPS 186-5, A.1.1 and A.1.3. Variable time.
/// </summary>
/// <remarks>
/// <see cref="PrimeFinder"/> finds the primes for a <em>wave</em> of keys at once. Each pair becomes a key, which must
/// pass the <see cref="PairwiseTest"/>. A pair that the standard forbids leaves a gap for the next wave.
/// </remarks>
internal static class KeyGenerator
{
    /// <summary>Enough searches at once to fill a GPU, and a bound on memory.</summary>
    private const int KeysInWave = 4096;

    /// <summary>The primes must differ within about this many of their top bits.</summary>
    private const int SharedBitsLimit = 100;

    public static RsaPrivateKey[] GenerateVarTime(
        int bits, int count, RsaBackend backend, CancellationToken cancellation)
    {
        RsaPrivateKey?[] keys = new RsaPrivateKey?[count];
        try
        {
            while (true)
            {
                int[] gaps = [.. Enumerable.Range(0, count).Where(i => keys[i] is null).Take(KeysInWave)];
                if (gaps.Length == 0)
                    return keys!;
                FillGaps(bits, keys, gaps, backend, cancellation);
            }
        }
        catch
        {
            foreach (RsaPrivateKey? key in keys)
                key?.Dispose();
            throw;
        }
    }

    /// <summary>
    /// The key, or null if its primes are too close or its private exponent too small. Either would make it easy to
    /// break, and chance all but never gives them.
    /// </summary>
    internal static RsaPrivateKey? FromPrimesVarTime(BigInteger p, BigInteger q)
    {
        (p, q) = (BigInteger.Max(p, q), BigInteger.Min(p, q));
        BigInteger n = p * q;
        BigInteger e = PrimeSieve.PublicExponent;
        BigInteger leastCommonMultiple = (p - 1) / BigInteger.GreatestCommonDivisor(p - 1, q - 1) * (q - 1);
        BigInteger d = KeyAlgebra.InverseVarTime(e, leastCommonMultiple);

        int halfBits = (int)(n.GetBitLength() + 1) / 2;
        bool areTooClose = p - q <= BigInteger.One << (halfBits - SharedBitsLimit);
        bool isTooSmall = d <= BigInteger.One << halfBits;
        if (areTooClose || isTooSmall)
            return null;

        static byte[] Bytes(BigInteger number) => number.ToByteArray(isUnsigned: true, isBigEndian: true);
        RSAParameters numbers = new()
        {
            Modulus = Bytes(n),
            Exponent = Bytes(e),
            D = Bytes(d),
            P = Bytes(p),
            Q = Bytes(q),
        };
        try
        {
            return RsaPrivateKey.FromParameters(numbers);
        }
        finally
        {
            numbers.Wipe();
        }
    }

    private static void FillGaps(
        int bits, RsaPrivateKey?[] keys, int[] gaps, RsaBackend backend, CancellationToken cancellation)
    {
        BigInteger[] Find(int primeBits, int howMany) =>
            PrimeFinder.FindVarTime(primeBits, howMany, backend, cancellation);

        // Every p comes first, and then every q. In a key of odd size, p is one bit longer.
        int count = gaps.Length;
        BigInteger[] primes = bits % 2 == 0
            ? Find(bits / 2, 2 * count)
            : [.. Find(bits / 2 + 1, count), .. Find(bits / 2, count)];

        Parts.Run(count, Math.Min(count, backend.Threads), (from, to) =>
        {
            using CpuBackend cpu = new(threads: 1);
            for (int i = from; i < to; i++)
            {
                cancellation.ThrowIfCancellationRequested();
                RsaPrivateKey? key = FromPrimesVarTime(primes[i], primes[count + i]);
                keys[gaps[i]] = key; // Before its test, so that it is disposed of if it fails.
                if (key is not null && !PairwiseTest.Passes(key.Numbers, cpu))
                {
                    throw new CryptographicException(
                        $"A new key failed its pairwise test, so {backend.Description} is computing wrongly.");
                }
            }
        });
    }
}
