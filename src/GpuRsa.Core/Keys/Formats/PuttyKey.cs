using System.Buffers;
using System.Globalization;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Keys.Passwords;

namespace GpuRsa.Keys.Formats;

/// <summary>PuTTY's .ppk, versions 2 and 3.</summary>
/// <remarks>
/// The file is lines of "Header: value". Two headers are followed by base64 of <see cref="SshWire"/> fields: the public
/// key, and then d, p, q and qinv, which may be encrypted. Version 2 hashes the password with SHA-1, and version 3 with
/// Argon2. The closing MAC is not read: validation checks every number, and the comment is not used.
/// </remarks>
internal static class PuttyKey
{
    public const string Begin = "PuTTY-User-Key-File-";
    private const string Form = "PuTTY key";
    private const int Block = 16, KeyLength = 32, MacKeyLength = 32;

    public static ParsedKey Read(string text, ReadOnlySpan<char> password, PasswordWork work)
    {
        char version = text.AsSpan(Begin.Length) is [('2' or '3') and var known, ':', ..]
            ? known
            : throw Refuse.Unsupported("Only versions 2 and 3 of PuTTY's format are supported.");
        string[] lines = text.Split('\n', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);
        RSAParameters publicHalf = SshWire.DecodePublicKey(Blob(lines, "Public-Lines:"));
        using WipedBytes secret = new(Blob(lines, "Private-Lines:"));
        if (lines.Contains("Encryption: none"))
            return new(WithSecrets(publicHalf, secret.Bytes), "PuTTY");
        if (!lines.Contains("Encryption: aes256-cbc") || secret.Bytes.Length % Block != 0)
            throw Refuse.Damaged(Form);

        using WipedBytes derived = new(version == '3' ? DeriveByArgon2(lines, password, work) : DeriveBySha1(password));
        using Aes aes = Aes.Create();
        aes.SetKey(derived.Bytes.AsSpan(0, KeyLength));
        ReadOnlySpan<byte> iv = derived.Bytes.AsSpan(KeyLength, Block);
        using WipedBytes plain = new(aes.DecryptCbc(secret.Bytes, iv, PaddingMode.None));
        try
        {
            return new(WithSecrets(publicHalf, plain.Bytes), "encrypted PuTTY");
        }
        catch (RsaKeyException)
        {
            throw Refuse.Password(password); // Noise has lengths that run past its end.
        }
    }

    private static string Field(string[] lines, string header)
    {
        string? found = Array.Find(lines, line => line.StartsWith(header, StringComparison.Ordinal));
        return found is null ? throw Refuse.Truncated(Form) : found[header.Length..].Trim();
    }

    private static uint Number(string[] lines, string header) =>
        uint.TryParse(Field(lines, header), CultureInfo.InvariantCulture, out uint number)
            ? number
            : throw Refuse.Damaged(Form);

    /// <summary>The lines between a header and the next one.</summary>
    private static byte[] Blob(string[] lines, string header)
    {
        int start = Array.FindIndex(lines, line => line.StartsWith(header, StringComparison.Ordinal)) + 1;
        int end = start == 0 ? -1 : Array.FindIndex(lines, start, line => line.Contains(':'));
        return end < 0 ? throw Refuse.Truncated(Form) : Base64Text.Decode(string.Concat(lines[start..end]), Form);
    }

    private static RSAParameters WithSecrets(RSAParameters publicHalf, byte[] blob)
    {
        SshWire wire = new(blob);
        return publicHalf with
        {
            D = wire.ReadNumber(),
            P = wire.ReadNumber(),
            Q = wire.ReadNumber(),
            InverseQ = wire.ReadNumber(),
        };
    }

    /// <summary>The cipher's key, then its IV, then the MAC's key.</summary>
    private static byte[] DeriveByArgon2(string[] lines, ReadOnlySpan<char> password, PasswordWork work)
    {
        string kind = Field(lines, "Key-Derivation:");
        string hex = Field(lines, "Argon2-Salt:");
        if (!Enum.GetNames<Argon2Kind>().Contains(kind))
            throw Refuse.Encryption("Argon2");
        Argon2 argon2 = work.AddArgon2(
            Enum.Parse<Argon2Kind>(kind),
            kibibytes: Number(lines, "Argon2-Memory:"),
            passes: Number(lines, "Argon2-Passes:"),
            lanes: Number(lines, "Argon2-Parallelism:"));
        byte[] salt = new byte[hex.Length / 2];
        if (Convert.FromHexString(hex, salt, out _, out _) != OperationStatus.Done)
            throw Refuse.Damaged(Form);
        if (password.IsEmpty)
            throw Refuse.Password(password);
        using WipedBytes secret = WipedBytes.Utf8(password);
        return argon2.Derive(secret.Bytes, salt, KeyLength + Block + MacKeyLength);
    }

    /// <summary>
    /// The cipher's key, then an IV of zeros. The key is the start of SHA-1(0 | password) | SHA-1(1 | password), where
    /// each number takes four bytes.
    /// </summary>
    private static byte[] DeriveBySha1(ReadOnlySpan<char> password)
    {
        using WipedBytes secret = WipedBytes.Utf8(password);
        using WipedBytes numbered = new([0, 0, 0, 0, .. secret.Bytes]);
        byte[] derived = new byte[KeyLength + Block];
        for (byte number = 0; number < 2; number++)
        {
            numbered.Bytes[3] = number;
            Span<byte> digest = derived.AsSpan(number * SHA1.HashSizeInBytes);
            CryptographicOperations.HashData(HashAlgorithmName.SHA1, numbered.Bytes, digest);
        }
        derived.AsSpan(KeyLength).Clear();
        return derived;
    }
}
