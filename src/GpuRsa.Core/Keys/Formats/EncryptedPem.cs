using System.Formats.Asn1;
using System.Security.Cryptography;
using System.Text.RegularExpressions;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Formats;

/// <summary>
/// OpenSSL's traditional PEM encryption, marked by a DEK-Info header. It is weak, so it is read and never written.
/// </summary>
internal static partial class EncryptedPem
{
    /// <summary>The DER inside, or null if the body is not encrypted.</summary>
    public static byte[]? TryDecrypt(string body, ReadOnlySpan<char> password)
    {
        if (!body.Contains("DEK-Info:", StringComparison.Ordinal))
            return null;
        Match header = Header().Match(body);
        if (!header.Success)
            throw Refuse.Damaged("PEM's DEK-Info line");
        using SymmetricAlgorithm cipher = Cipher(header.Groups["cipher"].Value);
        byte[] iv = Convert.FromHexString(header.Groups["iv"].ValueSpan);
        byte[] encrypted = Base64Text.Decode(body.AsSpan(header.Index + header.Length), "PEM");
        if (iv.Length != cipher.BlockSize / 8 || encrypted.Length % iv.Length != 0)
            throw Refuse.Malformed("The encrypted PEM is damaged or truncated.");
        try
        {
            using WipedBytes key = new(DeriveKey(password, salt: iv.AsSpan(0, 8), cipher.KeySize / 8));
            cipher.Key = key.Bytes;
            byte[] der = cipher.DecryptCbc(encrypted, iv);
            if (IsOneSequence(der)) // One wrong password in 256 gives valid padding.
                return der;
        }
        catch (CryptographicException)
        {
            // The padding is wrong.
        }
        throw Refuse.Password(password);
    }

    private static bool IsOneSequence(byte[] der) =>
        der is [0x30, ..]
        && AsnDecoder.TryReadEncodedValue(der, AsnEncodingRules.BER, out _, out _, out _, out int length)
        && length == der.Length;

#pragma warning disable CA5350, CA5351 // The format dictates MD5, and old keys DES.
    private static SymmetricAlgorithm Cipher(string name)
    {
        (SymmetricAlgorithm cipher, int bits) = name switch
        {
            "AES-128-CBC" => ((SymmetricAlgorithm)Aes.Create(), 128),
            "AES-192-CBC" => (Aes.Create(), 192),
            "AES-256-CBC" => (Aes.Create(), 256),
            "DES-EDE3-CBC" => (TripleDES.Create(), 192),
            "DES-CBC" => (DES.Create(), 64),
            _ => throw Refuse.Encryption("AES, DES or 3DES in CBC mode"),
        };
        cipher.KeySize = bits;
        return cipher;
    }

    /// <summary>
    /// OpenSSL's EVP_BytesToKey: the first half is MD5(password | salt), and the second MD5(first | password | salt).
    /// </summary>
    private static byte[] DeriveKey(ReadOnlySpan<char> password, ReadOnlySpan<byte> salt, int length)
    {
        using WipedBytes secret = WipedBytes.Utf8(password);
        using WipedBytes input = new([.. new byte[MD5.HashSizeInBytes], .. secret.Bytes, .. salt]);
        using WipedBytes key = new(new byte[2 * MD5.HashSizeInBytes]);
        MD5.HashData(input.Bytes.AsSpan(MD5.HashSizeInBytes), key.Bytes);
        key.Bytes.AsSpan(0, MD5.HashSizeInBytes).CopyTo(input.Bytes);
        MD5.HashData(input.Bytes, key.Bytes.AsSpan(MD5.HashSizeInBytes));
        return key.Bytes[..length];
    }
#pragma warning restore CA5350, CA5351

    [GeneratedRegex(@"DEK-Info: ?(?<cipher>[A-Z0-9-]{1,32}), ?(?<iv>([0-9A-Fa-f]{16}){1,2})\s")]
    private static partial Regex Header();
}
