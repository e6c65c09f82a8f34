using System.Numerics;

namespace GpuRsa.Cli.Speed;

/// <summary>Unsigned numbers as RSA writes them, with the most significant byte first.</summary>
internal static class BigEndian
{
    public static BigInteger Number(ReadOnlySpan<byte> bytes) => new(bytes, isUnsigned: true, isBigEndian: true);

    public static byte[] Bytes(BigInteger number) => number.ToByteArray(isUnsigned: true, isBigEndian: true);

    /// <summary>With zeros in front, up to the length.</summary>
    public static byte[] Bytes(BigInteger number, int length)
    {
        byte[] digits = Bytes(number);
        return [.. new byte[length - digits.Length], .. digits];
    }
}
