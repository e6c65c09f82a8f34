using System.Buffers.Binary;
using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>The PUBLICKEYBLOB and PRIVATEKEYBLOB of Windows' CryptoAPI, which is also what a .snk file holds.</summary>
internal static class CapiKey
{
    private const string Form = "CAPI blob";
    private const int Magic = 8, Bits = 12, Exponent = 16, Numbers = 20;

    public static ParsedKey Read(ReadOnlySpan<byte> blob)
    {
        if (blob.Length < Numbers)
            throw Refuse.Truncated(Form);
        bool isPrivate = blob[0] == 7;
        if (!blob[Magic..].StartsWith(isPrivate ? "RSA2"u8 : "RSA1"u8))
            throw blob[Magic..].StartsWith("DSS"u8) ? Refuse.NotRsa("DSA") : Refuse.Damaged(Form);

        long whole = (BinaryPrimitives.ReadUInt32LittleEndian(blob[Bits..]) + 7L) / 8, half = (whole + 1) / 2;
        blob = blob[Exponent..];
        RSAParameters key = new() { Exponent = Take(ref blob, 4), Modulus = Take(ref blob, whole) };
        if (isPrivate)
        {
            (key.P, key.Q, key.DP, key.DQ) = (Take(ref blob, half), Take(ref blob, half), Take(ref blob, half), Take(ref blob, half));
            (key.InverseQ, key.D) = (Take(ref blob, half), Take(ref blob, whole));
        }
        return new(key, "CAPI");
    }

    private static byte[] Take(ref ReadOnlySpan<byte> littleEndian, long length)
    {
        byte[] number = length <= littleEndian.Length ? littleEndian[..(int)length].ToArray() : throw Refuse.Truncated(Form);
        littleEndian = littleEndian[number.Length..];
        Array.Reverse(number);
        return number;
    }
}
