using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.KeySizeRules;

namespace GpuRsa.Keys;

/// <summary>Checks that a key's numbers fit together. It runs once for each key, in variable time.</summary>
/// <remarks>
/// The modulus n is the product of two primes, p and q. Raising to d undoes raising to e if e·d is 1 modulo both p − 1
/// and q − 1. Engines work modulo each prime apart, which is faster (the Chinese remainder theorem, or CRT). For that
/// they need dp = d mod (p − 1), dq = d mod (q − 1), and qinv = 1/q mod p, which joins the two halves.
/// <para>
/// All of those relations are checked, but not that p and q are prime. That would cost many exponentiations, and a
/// result that is wrong for that reason is caught anyway, since every private result is checked.
/// </para>
/// </remarks>
internal static class KeyAlgebra
{
    public const int MaxExponentBits = 256;
    private const string WrongPrivateExponent = "The private exponent does not match the public key.";

    public static (BigInteger Modulus, BigInteger Exponent) CheckPublic(RSAParameters key)
    {
        BigInteger n = Number(key.Modulus), e = Number(key.Exponent);
        Require(!n.IsZero, "The key has no modulus.");
        long bits = n.GetBitLength();
        if (bits is < MinBits or > MaxBits)
        {
            string fault = bits < MinBits ? "small" : "large";
            throw Refuse.PastLimit(
                $"The key is too {fault}: it has {bits} bits, and {MinBits} to {MaxBits} are supported.");
        }
        Require(!n.IsEven, "The modulus is even.");
        Require(!e.IsZero, "The key has no public exponent.");
        Require(e >= 3 && !e.IsEven, "The public exponent must be odd, and at least 3.");
        if (e.GetBitLength() > MaxExponentBits)
            throw Refuse.PastLimit($"The public exponent is too large: the limit is {MaxExponentBits} bits.");
        return (n, e);
    }

    /// <summary>
    /// Returns the secret numbers in new arrays, with those that were absent or zero worked out. d stays as given.
    /// </summary>
    public static RSAParameters CheckPrivateVarTime(BigInteger n, BigInteger e, RSAParameters key, out int primeBits)
    {
        BigInteger d = Number(key.D), p = Number(key.P), q = Number(key.Q);
        Require(!d.IsZero, "The key has no private exponent.");
        Require(d < n, "The private exponent is not below the modulus.");
        if (p.IsZero && q.IsZero)
        {
            p = PrimeRecovery.FindVarTime(n, e, d);
            Require(!p.IsZero, WrongPrivateExponent);
            (p, q) = (BigInteger.Max(p, n / p), BigInteger.Min(p, n / p));
        }
        bool areInRange = p > 1 && p < n && q > 1 && q < n; // First, so that hostile ones are never multiplied.
        Require(areInRange && p * q == n, "The modulus is not the product of the key's two primes.");
        Require(BigInteger.GreatestCommonDivisor(p, q).IsOne, "The key's two primes are equal, or share a factor.");

        BigInteger dp = d % (p - 1), dq = d % (q - 1);
        Require(AreInverses(e, dp, p - 1) && AreInverses(e, dq, q - 1), WrongPrivateExponent);
        Require(key.DP.Digits().IsEmpty || Number(key.DP) == dp, "The CRT exponent dp is not d mod (p - 1).");
        Require(key.DQ.Digits().IsEmpty || Number(key.DQ) == dq, "The CRT exponent dq is not d mod (q - 1).");

        BigInteger inverseQ = Number(key.InverseQ);
        if (inverseQ.IsZero)
            inverseQ = InverseVarTime(q, p);
        Require(
            inverseQ < p && AreInverses(inverseQ, q, p), "The CRT coefficient qinv is not the inverse of q modulo p.");

        primeBits = (int)BigInteger.Max(p, q).GetBitLength();
        return new()
        {
            D = Bytes(d),
            P = Bytes(p),
            Q = Bytes(q),
            DP = Bytes(dp),
            DQ = Bytes(dq),
            InverseQ = Bytes(inverseQ),
        };
    }

    /// <summary>1/x mod m, for coprime x and m.</summary>
    /// <remarks>
    /// Euclid's algorithm takes (a, b) from (x, m) down to (1, 0). Beside each it keeps a factor, so that a = aFactor·x
    /// and b = bFactor·x modulo m throughout. When a is 1, its factor is the inverse.
    /// </remarks>
    public static BigInteger InverseVarTime(BigInteger x, BigInteger m)
    {
        BigInteger a = x % m, aFactor = 1;
        BigInteger b = m, bFactor = 0;
        while (!b.IsZero)
        {
            (BigInteger quotient, BigInteger remainder) = BigInteger.DivRem(a, b);
            (a, b) = (b, remainder);
            (aFactor, bFactor) = (bFactor, aFactor - quotient * bFactor);
        }
        return aFactor.Sign < 0 ? aFactor + m : aFactor;
    }

    private static bool AreInverses(BigInteger x, BigInteger y, BigInteger m) => (x * y % m).IsOne;

    private static BigInteger Number(byte[]? bigEndian) => new(bigEndian, isUnsigned: true, isBigEndian: true);

    private static byte[] Bytes(BigInteger number) => number.ToByteArray(isUnsigned: true, isBigEndian: true);

    private static void Require(bool holds, string otherwise)
    {
        if (!holds)
            throw new RsaKeyException(RsaKeyProblem.Invalid, otherwise);
    }
}
