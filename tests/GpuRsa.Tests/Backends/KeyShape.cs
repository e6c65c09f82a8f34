using System.Collections.Concurrent;
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Backends;

/// <summary>Names a test key by its primes' lengths and its public exponent, and knows right answers for it.</summary>
public readonly record struct KeyShape(int PBits, int QBits, BigInteger E)
{
    private static readonly ConcurrentDictionary<(KeyShape, int), (BigInteger, BigInteger)[]> Known = new();

    public int Bits => PBits + QBits;

    public int PrimeBits => Math.Max(PBits, QBits);

    internal RSAParameters Parameters => TestKeys.Parameters(PBits, QBits, E);

    public static KeyShape Of(int bits) => new((bits + 1) / 2, bits / 2, 65537);

    /// <summary>RSA-2048 from the two largest primes whose top 16 bits are these: 0xffff or 0xfffe.</summary>
    internal static RsaPrivateKey Crowded(ushort top)
    {
        BigInteger limit = new BigInteger(top + 1) << 1008;
        (int pBelow, int qBelow) = top == ushort.MaxValue ? (105, 179) : (2617, 2869);
        return RsaPrivateKey.FromParameters(TestKeys.FromPrimes(limit - pBelow, limit - qBelow, 65537));
    }

    internal RsaPrivateKey Create() => RsaPrivateKey.FromParameters(Parameters);

    internal RowJob PublicJob(int distinct, int? count = null) => RowJob.Of(Pairs(distinct), (Bits + 7) / 8, count);

    /// <summary>Its inputs are powers of known results, which spares the reference the private exponent.</summary>
    internal RowJob PrivateJob(int distinct, int? count = null) =>
        RowJob.Of(Pairs(distinct).Select(pair => (pair.Power, pair.X)), (Bits + 7) / 8, count);

    private static (BigInteger X, BigInteger Power)[] WorkOut((KeyShape Shape, int Distinct) wanted)
    {
        KeyShape shape = wanted.Shape;
        BigInteger p = TestKeys.Number(shape.Parameters.P), q = TestKeys.Number(shape.Parameters.Q);
        IEnumerable<BigInteger> xs = HardNumbers.Residues(p, q, new(shape.Bits)).Take(wanted.Distinct);
        return [.. xs.Select(x => (x, BigInteger.ModPow(x, shape.E, p * q)))];
    }

    private (BigInteger X, BigInteger Power)[] Pairs(int distinct) => Known.GetOrAdd((this, distinct), WorkOut);
}
