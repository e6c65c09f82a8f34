using System.Numerics;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Tests.Backends;

/// <summary>Numbers that stress carries and bounds, whatever the width of a limb.</summary>
internal static class HardNumbers
{
    public static BigInteger Ones(int bits) => (BigInteger.One << bits) - 1;

    public static BigInteger Bits(this Random random, int bits)
    {
        byte[] bytes = new byte[(bits + 7) / 8];
        random.NextBytes(bytes);
        return new BigInteger(bytes, isUnsigned: true) & Ones(bits);
    }

    /// <summary>The number in one lane, whose digits may have signs.</summary>
    public static unsafe BigInteger Value(this Digits number, int lane)
    {
        BigInteger value = 0;
        for (int i = number.Count - 1; i >= 0; i--)
            value = (value << number.Bits) + number.Start[i][lane];
        return value;
    }

    /// <summary>Sets one lane to a number of either sign.</summary>
    public static unsafe void Set(this Digits number, int lane, BigInteger value)
    {
        for (int i = 0; i < number.Count; i++, value >>= number.Bits)
            ((long*)(number.Start + i))[lane] = (long)(i < number.Count - 1 ? value & Ones(number.Bits) : value);
    }

    /// <summary>Long runs of ones and of zeros.</summary>
    public static BigInteger Runs(this Random random, int bits)
    {
        BigInteger number = 0;
        for (int at = 0; at < bits; at += random.Next(1, 130))
            number ^= Ones(at);
        return number;
    }

    /// <summary>Odd, and exactly so long.</summary>
    public static BigInteger AsModulus(this BigInteger number, int bits) => number | (BigInteger.One << (bits - 1)) | 1;

    /// <summary>Residues modulo p·q without end, the most telling first.</summary>
    public static IEnumerable<BigInteger> Residues(BigInteger p, BigInteger q, Random random)
    {
        BigInteger n = p * q;
        int bits = (int)n.GetBitLength();
        BigInteger[] edges =
        [
            random.Bits(bits) % n, n - 1, Ones(bits - 1), 0, 1, p, n - q,
            2, n - 2, q, p - 1, q + 1, n / 2, BigInteger.One << (bits - 1),
        ];
        BigInteger Another(int i) => (i % 2 == 0 ? random.Runs(bits) : random.Bits(bits)) % n;
        return edges.Concat(Enumerable.InfiniteSequence(0, 1).Select(Another));
    }

    /// <summary>Exponentiations without end, the most telling first.</summary>
    public static IEnumerable<(BigInteger Base, BigInteger Exponent, BigInteger Modulus)> Powers(
        int minBits, int maxBits, int exponentBits, Random random)
    {
        BigInteger ones = Ones(maxBits), least = BigInteger.Zero.AsModulus(minBits);
        BigInteger all = Ones(exponentBits), n = Modulus();
        yield return (random.Bits(maxBits), Exponent(), random.Bits(maxBits).AsModulus(maxBits));
        yield return (ones - 1, all, ones);
        yield return (ones, Exponent(), least);
        yield return (0, 0, n);
        yield return (n, Exponent(), n);
        yield return (n - 1, all, n);
        yield return (random.Bits(maxBits), 0, Modulus());
        yield return (ones, 1, Modulus());
        yield return (2, BigInteger.One << (exponentBits - 1), ones);
        yield return (0, all, Modulus());
        yield return (1, all, least);

        // A power of a base that is not zero can be zero.
        BigInteger root = Ones((maxBits + 1) / 2 - 1) | 1;
        if ((root * root).GetBitLength() >= minBits)
            yield return (root, all, root * root);
        while (true)
        {
            int bits = random.Next(minBits, maxBits + 1);
            yield return (random.Runs(maxBits), random.Runs(exponentBits), random.Runs(bits).AsModulus(bits));
            yield return (random.Bits(maxBits), Exponent(), Modulus());
        }

        BigInteger Exponent() => random.Bits(exponentBits).AsModulus(exponentBits);

        BigInteger Modulus()
        {
            int bits = random.Next(minBits, maxBits + 1);
            return random.Bits(bits).AsModulus(bits);
        }
    }
}
