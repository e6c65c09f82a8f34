using System.Collections.Concurrent;
using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Tests.Keys;

/// <summary>Keys that are the same on every run, cost no search, and owe nothing to the code under test.</summary>
internal static class TestKeys
{
    // How far above Start two primes of each length lie. Both are 2 mod 3, so that e = 3 works too.
    private static readonly Dictionary<int, (int P, int Q)> PrimeOffsets = new()
    {
        [256] = (460, 294),
        [384] = (194, 306),
        [512] = (1086, 22),
        [513] = (4, 890),
        [960] = (2170, 166),
        [1023] = (4414, 330),
        [1024] = (1948, 562),
        [1088] = (26, 2092),
        [1280] = (556, 392),
        [1536] = (1814, 1792),
        [1537] = (1766, 3030),
        [2048] = (1586, 1422),
        [3072] = (3142, 2136),
        [4096] = (2700, 862),
        [8192] = (3718, 27746),
    };

    private static readonly ConcurrentDictionary<(int, int, BigInteger), RSAParameters> Cache = new();

    /// <summary>A key whose primes are as near equal in length as <paramref name="bits"/> allows.</summary>
    public static RSAParameters Parameters(int bits) => Parameters((bits + 1) / 2, bits / 2, 65537);

    public static RSAParameters Parameters(int pBits, int qBits, BigInteger e) =>
        Cache.GetOrAdd((pBits, qBits, e), _ =>
            FromPrimes(Start(11, pBits) + PrimeOffsets[pBits].P, Start(13, qBits) + PrimeOffsets[qBits].Q, e));

    public static BigInteger Modulus(int bits) => Number(Parameters(bits).Modulus);

    public static RsaPrivateKey Create(int bits) => RsaPrivateKey.FromParameters(Parameters(bits));

    public static RSA Platform(int bits) => RSA.Create(Parameters(bits));

    public static RSAParameters FromPrimes(BigInteger p, BigInteger q, BigInteger e)
    {
        BigInteger n = p * q, d = Inverse(e, (p - 1) * (q - 1) / BigInteger.GreatestCommonDivisor(p - 1, q - 1));
        int length = n.GetByteCount(isUnsigned: true), half = BigInteger.Max(p, q).GetByteCount(isUnsigned: true);
        return new()
        {
            Modulus = Bytes(n, length),
            Exponent = Bytes(e, e.GetByteCount(isUnsigned: true)),
            D = Bytes(d, length),
            P = Bytes(p, half),
            Q = Bytes(q, half),
            DP = Bytes(d % (p - 1), half),
            DQ = Bytes(d % (q - 1), half),
            InverseQ = Bytes(Inverse(q, p), half),
        };
    }

    public static BigInteger Number(ReadOnlySpan<byte> bigEndian) =>
        new(bigEndian, isUnsigned: true, isBigEndian: true);

    public static byte[] Bytes(BigInteger number, int length)
    {
        byte[] bytes = new byte[length];
        byte[] digits = number.ToByteArray(isUnsigned: true, isBigEndian: true);
        digits.CopyTo(bytes, length - digits.Length);
        return bytes;
    }

    private static BigInteger Start(int seed, int bits) =>
        BigInteger.ModPow(seed, bits, BigInteger.One << bits) | (BigInteger)3 << (bits - 2);

    private static BigInteger Inverse(BigInteger x, BigInteger modulus)
    {
        (BigInteger a, BigInteger b, BigInteger u, BigInteger v) = (x % modulus, modulus, 1, 0);
        while (!b.IsZero)
            (a, b, u, v) = (b, a % b, v, u - a / b * v);
        return a.IsOne ? (u + modulus) % modulus : throw new ArgumentException("The numbers share a factor.");
    }
}
