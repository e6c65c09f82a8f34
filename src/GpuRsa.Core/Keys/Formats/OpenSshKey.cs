using System.Buffers.Binary;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Keys.Passwords;

namespace GpuRsa.Keys.Formats;

/// <summary>OpenSSH's own private key format, openssh-key-v1, with or without a passphrase.</summary>
/// <remarks>
/// After the magic come these <see cref="SshWire"/> fields: the cipher, the password hash, that hash's options, the
/// number of keys, the public key, and the secret part. GCM's tag follows. The secret part starts with one random
/// number written twice, which shows whether the password was right, and then has the type, n, e, d, qinv, p and q.
/// </remarks>
internal static class OpenSshKey
{
    private const string Form = "OpenSSH key";
    private const int Block = 16, GcmNonce = 12, GcmTag = 16;

    public static ReadOnlySpan<byte> Magic => "openssh-key-v1\0"u8;

    public static ParsedKey Read(ReadOnlySpan<byte> data, ReadOnlySpan<char> password, PasswordWork work)
    {
        if (!data.StartsWith(Magic))
            throw Refuse.Damaged(Form);
        SshWire file = new(data[Magic.Length..]);
        string cipher = file.ReadName(), derivation = file.ReadName();
        ReadOnlySpan<byte> options = file.ReadBytes();
        if (file.ReadUInt32() != 1)
            throw Refuse.Damaged(Form); // OpenSSH itself reads no other count of keys.
        ParsedKey publicHalf = new(SshWire.DecodePublicKey(file.ReadBytes()), "");
        ReadOnlySpan<byte> stored = file.ReadBytes();
        bool isEncrypted = cipher != "none";
        if (derivation != (isEncrypted ? "bcrypt" : "none"))
            throw Refuse.Damaged(Form);

        using WipedBytes plain =
            new(isEncrypted ? Decrypt(cipher, new(options), stored, file.Rest, password, work) : stored.ToArray());
        SshWire secret = new(plain.Bytes);
        if (secret.ReadUInt32() != secret.ReadUInt32())
            throw isEncrypted ? Refuse.Password(password) : Refuse.Damaged(Form);
        if (secret.ReadName() != "ssh-rsa")
            throw Refuse.Damaged(Form);
        RSAParameters numbers = new()
        {
            Modulus = secret.ReadNumber(),
            Exponent = secret.ReadNumber(),
            D = secret.ReadNumber(),
            InverseQ = secret.ReadNumber(),
            P = secret.ReadNumber(),
            Q = secret.ReadNumber(),
        };
        ParsedKey key = new(numbers, isEncrypted ? "encrypted OpenSSH" : "OpenSSH");
        if (key.HasSamePublicHalf(publicHalf))
            return key;
        key.Dispose();
        throw Refuse.Damaged(Form);
    }

    private static byte[] Decrypt(
        string cipher, SshWire options, ReadOnlySpan<byte> encrypted, ReadOnlySpan<byte> tag,
        ReadOnlySpan<char> password, PasswordWork work)
    {
        if (cipher.Split('-') is not [var aesName, var modeName]
            || aesName is not ("aes128" or "aes192" or "aes256")
            || modeName is not ("ctr" or "cbc" or "gcm@openssh.com"))
        {
            throw Refuse.Encryption("AES in CTR, CBC or GCM mode");
        }
        int keyLength = aesName switch { "aes128" => 16, "aes192" => 24, _ => 32 };
        string mode = modeName[..3];
        int ivLength = mode == "gcm" ? GcmNonce : Block;
        ReadOnlySpan<byte> salt = options.ReadBytes();
        int rounds = work.AddBcrypt(options.ReadUInt32());
        if (encrypted.Length % Block != 0 || (mode == "gcm" && tag.Length != GcmTag))
            throw Refuse.Truncated(Form);
        if (password.IsEmpty)
            throw Refuse.Password(password);

        using WipedBytes secret = WipedBytes.Utf8(password);
        using WipedBytes derived = new(BcryptPbkdf.Derive(secret.Bytes, salt, rounds, keyLength + ivLength));
        ReadOnlySpan<byte> key = derived.Bytes.AsSpan(0, keyLength), iv = derived.Bytes.AsSpan(keyLength);
        if (mode == "gcm")
            return DecryptGcm(key, iv, encrypted, tag) ?? throw Refuse.Password(password);
        using Aes block = Aes.Create();
        block.SetKey(key);
        return mode == "cbc" ? block.DecryptCbc(encrypted, iv, PaddingMode.None) : DecryptCtr(block, iv, encrypted);
    }

    private static byte[]? DecryptGcm(
        ReadOnlySpan<byte> key, ReadOnlySpan<byte> nonce, ReadOnlySpan<byte> encrypted, ReadOnlySpan<byte> tag)
    {
        using AesGcm gcm = new(key, GcmTag);
        byte[] plain = new byte[encrypted.Length];
        try
        {
            gcm.Decrypt(nonce, encrypted, tag, plain);
            return plain;
        }
        catch (AuthenticationTagMismatchException)
        {
            return null;
        }
    }

    /// <summary>The framework has no counter mode: it is the XOR with the encryptions of iv, iv + 1 and on.</summary>
    private static byte[] DecryptCtr(Aes aes, ReadOnlySpan<byte> iv, ReadOnlySpan<byte> encrypted)
    {
        byte[] stream = new byte[encrypted.Length];
        UInt128 counter = BinaryPrimitives.ReadUInt128BigEndian(iv);
        for (int at = 0; at < stream.Length; at += Block)
            BinaryPrimitives.WriteUInt128BigEndian(stream.AsSpan(at), counter++);
        aes.EncryptEcb(stream, stream, PaddingMode.None);
        for (int i = 0; i < stream.Length; i++)
            stream[i] ^= encrypted[i];
        return stream;
    }
}
