using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Gpu.Plans;

/// <summary>A tiny batch of public numbers with its right results, which a kernel must reproduce before its first use on a card.</summary>
/// <param name="Plan">The plan under test, with a short exponent.</param>
/// <param name="Tables">Its key tables.</param>
/// <param name="Inputs">The rows.</param>
/// <param name="Results">What they must become.</param>
/// <param name="Verdicts">One for each row.</param>
internal sealed record KnownAnswer(Plan Plan, uint[] Tables, byte[] Inputs, byte[] Results, bool[] Verdicts)
{
    /// <summary>Odd, and with several different windows.</summary>
    public const int Exponent = 0b1_0110_1001, ExponentBits = 9;

    /// <summary>An odd number of exactly so many bits, with no pattern in them.</summary>
    public static BigInteger Number(int bits, byte seed)
    {
        BigInteger top = BigInteger.One << (bits - 1);
        return new BigInteger(HKDF.Expand(HashAlgorithmName.SHA256, SHA256.HashData([seed]), (bits + 7) / 8), isUnsigned: true) % top | top | 1;
    }

    public static byte[] Bytes(BigInteger number, int length)
    {
        byte[] digits = number.ToByteArray(isUnsigned: true, isBigEndian: true);
        return [.. new byte[length - digits.Length], .. digits];
    }
}
