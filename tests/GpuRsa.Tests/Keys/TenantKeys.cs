using System.Collections.Concurrent;
using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Tests.Keys;

/// <summary>Six different moduli of one size: each pairing of four seeded primes that BouncyCastle finds.</summary>
internal static class TenantKeys
{
    public const int Count = 6;

    private static readonly ConcurrentDictionary<int, Lazy<BigInteger[]>> Primes = new();

    /// <param name="bits">Even.</param>
    /// <param name="exponents">The keys take them in turn: 3, or primes of 16 bits or more. By default, 65537.</param>
    public static RSAParameters[] Parameters(int bits, params BigInteger[] exponents)
    {
        BigInteger[] primes = Primes.GetOrAdd(bits / 2, half => new(() => Find(half))).Value;
        (int P, int Q)[] pairs = [(0, 1), (2, 3), (2, 0), (1, 3), (3, 0), (1, 2)];
        return [.. pairs.Select((pair, i) =>
            TestKeys.FromPrimes(
                primes[pair.P], primes[pair.Q], exponents is [] ? 65537 : exponents[i % exponents.Length]))];
    }

    public static RsaPrivateKey[] Create(int bits, params BigInteger[] exponents) =>
        [.. Parameters(bits, exponents).Select(RsaPrivateKey.FromParameters)];

    // The top two bits give a product its full length, and 5 mod 6 lets e be 3.
    private static BigInteger[] Find(int bits) => [.. ((int[])[3, 5, 7, 17]).Select(seed =>
    {
        BigInteger start = BigInteger.ModPow(seed, bits, BigInteger.One << bits) | (BigInteger)3 << (bits - 2);
        BigInteger candidate = start - start % 6 + 5;
        while (!new Org.BouncyCastle.Math.BigInteger(1, candidate.ToByteArray(isBigEndian: true)).IsProbablePrime(4))
            candidate += 6;
        return candidate;
    })];
}
