using System.Runtime.InteropServices;
using System.Security.Cryptography;
using System.Security.Cryptography.Pkcs;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Formats;

/// <summary>EncryptedPrivateKeyInfo (RFC 5958).</summary>
internal static class EncryptedPkcs8
{
    private static readonly PbeParameters Written =
        new(PbeEncryptionAlgorithm.Aes256Cbc, HashAlgorithmName.SHA256, iterationCount: 600_000);

    public static byte[] Encrypt(byte[] pkcs8, ReadOnlySpan<char> password) =>
        Pkcs8PrivateKeyInfo.Decode(pkcs8, out _, skipCopy: true).Encrypt(password, Written);

    public static ParsedKey Decrypt(ReadOnlyMemory<byte> der, ReadOnlySpan<char> password, PasswordWork work)
    {
        work.AddCipher(Asn.Open(der).ReadSequence());
        Pkcs8PrivateKeyInfo info;
        try
        {
            info = Pkcs8PrivateKeyInfo.DecryptAndDecode(password, der, out _);
        }
        catch (CryptographicException)
        {
            throw Refuse.Password(password);
        }
        using WipedBytes plain = new(info.Encode());
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsMemory(info.PrivateKeyBytes).Span);
        return DerKey.Read(plain.Bytes) with { Form = "encrypted PKCS #8" };
    }
}
