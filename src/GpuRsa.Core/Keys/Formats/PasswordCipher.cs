using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Keys.Passwords;

namespace GpuRsa.Keys.Formats;

/// <summary>
/// Opens the encrypted part of a PFX, under the schemes of RFC 8018 and RFC 7292. The framework offers them only
/// together with a parser of what they hide.
/// </summary>
internal static class PasswordCipher
{
    private const int LegacyBlock = 8;

    /// <param name="algorithm">An AlgorithmIdentifier that <see cref="PasswordWork.AddCipher"/> has accepted.</param>
    /// <param name="ciphertext">What it encrypts.</param>
    /// <param name="password">The password.</param>
    public static byte[] Decrypt(ReadOnlyMemory<byte> algorithm, byte[] ciphertext, ReadOnlySpan<char> password)
    {
        AsnReader fields = Asn.Open(algorithm);
        string scheme = fields.ReadObjectIdentifier();
        AsnReader parameters = fields.ReadSequence();
        (string cipherName, byte[] key, byte[] iv) =
            scheme == Oids.Pbes2 ? DeriveByPbes2(parameters, password) : DeriveByLegacy(scheme, parameters, password);

        using WipedBytes spent = new(key);
        using SymmetricAlgorithm cipher = Create(cipherName);
        try
        {
            cipher.Key = key;
            ThrowIfMissing(cipher);
            return cipher.DecryptCbc(ciphertext, iv);
        }
        catch (Exception error) when (error is (CryptographicException and not RsaKeyException) or ArgumentException)
        {
            throw Refuse.Password(password);
        }
    }

    private static (string Cipher, byte[] Key, byte[] Iv) DeriveByPbes2(
        AsnReader parameters, ReadOnlySpan<char> password)
    {
        AsnReader derivation = parameters.ReadSequence(), encryption = parameters.ReadSequence();
        string cipher = encryption.ReadObjectIdentifier();
        if (cipher == Oids.Rc2)
        {
            encryption = encryption.ReadSequence();
            encryption.ReadEncodedValue(); // A code for the key's length, which the derivation also gives.
        }

        derivation.ReadEncodedValue(); // It is PBKDF2.
        AsnReader pbkdf2 = derivation.ReadSequence();
        byte[] salt = pbkdf2.ReadOctetString();
        int iterations = (int)pbkdf2.ReadInteger();
        int length = cipher switch { Oids.Des => 8, Oids.Aes128 or Oids.Rc2 => 16, Oids.Aes256 => 32, _ => 24 };
        if (pbkdf2.HasData && pbkdf2.PeekTag() == Asn1Tag.Integer)
        {
            if (!pbkdf2.TryReadInt32(out length) || length is <= 0 or > 32)
                throw new AsnContentException();
        }
        HashAlgorithmName hash = pbkdf2.HasData
            ? Oids.HashOfHmac(pbkdf2.ReadSequence().ReadObjectIdentifier()) ?? throw new AsnContentException()
            : HashAlgorithmName.SHA1;
        byte[] iv = encryption.ReadOctetString();
        try
        {
            return (cipher, Rfc2898DeriveBytes.Pbkdf2(password, salt, iterations, hash, length), iv);
        }
        catch (CryptographicException)
        {
            throw NotOnThisSystem("PBKDF2");
        }
    }

    /// <summary>Encryption cannot fail for a wrong password, so its failure is the system's.</summary>
    private static void ThrowIfMissing(SymmetricAlgorithm cipher)
    {
        try
        {
            cipher.EncryptCbc(ReadOnlySpan<byte>.Empty, new byte[cipher.BlockSize / 8]);
        }
        catch (Exception error) when (error is CryptographicException or PlatformNotSupportedException)
        {
            throw NotOnThisSystem(cipher is RC2 ? "RC2" : "its cipher");
        }
    }

    private static RsaKeyException NotOnThisSystem(string algorithm) =>
        Refuse.Unsupported($"The PFX cannot be opened here: this system's cryptography refuses {algorithm}.");

    private static (string Cipher, byte[] Key, byte[] Iv) DeriveByLegacy(
        string scheme, AsnReader parameters, ReadOnlySpan<char> password)
    {
        byte[] salt = parameters.ReadOctetString();
        int iterations = (int)parameters.ReadInteger();
        (string cipher, int length, HashAlgorithmName? pbkdf1) = Oids.LegacyScheme(scheme)!.Value;
        if (pbkdf1 is { } hash)
        {
            using WipedBytes both = new(LegacyKdf.Pbkdf1(hash, password, salt, iterations));
            return (cipher, both.Bytes[..length], both.Bytes[length..(length + LegacyBlock)]);
        }

        byte[] key = LegacyKdf.Pkcs12(LegacyKdf.KeyPurpose, password, salt, iterations, length);
        if (cipher == Oids.TripleDes && length == 2 * LegacyBlock)
        {
            using WipedBytes two = new(key);
            key = [.. two.Bytes, .. two.Bytes.AsSpan(0, LegacyBlock)]; // With two keys, the first serves as the third.
        }
        return (cipher, key, LegacyKdf.Pkcs12(LegacyKdf.IvPurpose, password, salt, iterations, LegacyBlock));
    }

#pragma warning disable CA5350, CA5351 // Old files dictate these.
    private static SymmetricAlgorithm Create(string cipher) => cipher switch
    {
        Oids.Des => DES.Create(),
        Oids.TripleDes => TripleDES.Create(),
        Oids.Rc2 => RC2.Create(),
        _ => Aes.Create(),
    };
#pragma warning restore CA5350, CA5351
}
