using System.Buffers.Binary;
using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>The PUBLICKEYBLOB and PRIVATEKEYBLOB of Windows' CryptoAPI, which a .snk file holds too.</summary>
/// <remarks>
/// A header gives the blob's type, a magic word and the key's size. Little-endian numbers follow: e in four bytes and
/// n, and in a private blob p, q, dp, dq and qinv, each half as long as n, and then d.
/// </remarks>
internal static class CapiKey
{
    private const string Form = "CAPI blob";
    private const int MagicAt = 8, BitsAt = 12, ExponentAt = 16, ModulusAt = 20;
    private const byte PrivateType = 7;

    public static ParsedKey Read(ReadOnlySpan<byte> blob)
    {
        if (blob.Length < ModulusAt)
            throw Refuse.Truncated(Form);
        bool isPrivate = blob[0] == PrivateType;
        if (!blob[MagicAt..].StartsWith(isPrivate ? "RSA2"u8 : "RSA1"u8))
            throw blob[MagicAt..].StartsWith("DSS"u8) ? Refuse.NotRsa("DSA") : Refuse.Damaged(Form);

        long whole = (BinaryPrimitives.ReadUInt32LittleEndian(blob[BitsAt..]) + 7L) / 8;
        long half = (whole + 1) / 2;
        blob = blob[ExponentAt..];
        RSAParameters key = new() { Exponent = Take(ref blob, 4), Modulus = Take(ref blob, whole) };
        if (isPrivate)
        {
            key.P = Take(ref blob, half);
            key.Q = Take(ref blob, half);
            key.DP = Take(ref blob, half);
            key.DQ = Take(ref blob, half);
            key.InverseQ = Take(ref blob, half);
            key.D = Take(ref blob, whole);
        }
        return new(key, "CAPI");
    }

    private static byte[] Take(ref ReadOnlySpan<byte> littleEndian, long length)
    {
        if (length > littleEndian.Length)
            throw Refuse.Truncated(Form);
        byte[] number = littleEndian[..(int)length].ToArray();
        littleEndian = littleEndian[number.Length..];
        Array.Reverse(number);
        return number;
    }
}
