using System.Collections.Concurrent;
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Backends;

/// <summary>Names a test key by the lengths of its primes and its public exponent, and knows right answers for it.</summary>
public readonly record struct KeyShape(int PBits, int QBits, BigInteger E)
{
    private static readonly ConcurrentDictionary<(KeyShape, int), (BigInteger, BigInteger)[]> Known = new();

    public int Bits => PBits + QBits;

    public int PrimeBits => Math.Max(PBits, QBits);

    internal RSAParameters Parameters => TestKeys.Parameters(PBits, QBits, E);

    public static KeyShape Of(int bits) => new((bits + 1) / 2, bits / 2, 65537);

    /// <summary>RSA-2048 from the two largest primes that begin with these 16 bits: all ones, or all but the last.</summary>
    internal static RsaPrivateKey Crowded(ushort top)
    {
        BigInteger limit = new BigInteger(top + 1) << 1008;
        return RsaPrivateKey.FromParameters(top == ushort.MaxValue ? TestKeys.FromPrimes(limit - 105, limit - 179, 65537) : TestKeys.FromPrimes(limit - 2617, limit - 2869, 65537));
    }

    internal RsaPrivateKey Create() => RsaPrivateKey.FromParameters(Parameters);

    internal RowJob PublicJob(int distinct, int? count = null) => RowJob.Of(Pairs(distinct), (Bits + 7) / 8, count);

    /// <summary>Its inputs are powers of known results, which spares the reference the private exponent.</summary>
    internal RowJob PrivateJob(int distinct, int? count = null) => RowJob.Of(Pairs(distinct).Select(pair => (pair.Power, pair.X)), (Bits + 7) / 8, count);

    private (BigInteger X, BigInteger Power)[] Pairs(int distinct) => Known.GetOrAdd((this, distinct), static wanted =>
    {
        (KeyShape shape, int distinct) = wanted;
        BigInteger p = TestKeys.Number(shape.Parameters.P), q = TestKeys.Number(shape.Parameters.Q);
        return [.. HardNumbers.Residues(p, q, new(shape.Bits)).Take(distinct).Select(x => (x, BigInteger.ModPow(x, shape.E, p * q)))];
    });
}
