using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>PuTTY's .ppk, versions 2 and 3. Its MAC is not read: validation checks every number, and the comment is not used.</summary>
internal static class PuttyKey
{
    public const string Begin = "PuTTY-User-Key-File-";
    private const string Form = "PuTTY key";
    private const int Block = 16;

    public static ParsedKey Read(string text, ReadOnlySpan<char> password)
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
        if (version == '3')
            throw Refuse.Unsupported("The PuTTY key is locked with Argon2, which is not supported (PuTTYgen can export it as an OpenSSH key).");

        using WipedBytes plain = new(Decrypt(secret.Bytes, password));
        try
        {
            return new(WithSecrets(publicHalf, plain.Bytes), "encrypted PuTTY");
        }
        catch (RsaKeyException)
        {
            throw Refuse.Password(password);
        }
    }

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
        return publicHalf with { D = wire.ReadNumber(), P = wire.ReadNumber(), Q = wire.ReadNumber(), InverseQ = wire.ReadNumber() };
    }

    private static byte[] Decrypt(byte[] encrypted, ReadOnlySpan<char> password)
    {
        using WipedBytes secret = WipedBytes.Utf8(password), numbered = new([0, 0, 0, 0, .. secret.Bytes]), key = new(new byte[2 * SHA1.HashSizeInBytes]);
        for (; numbered.Bytes[3] < 2; numbered.Bytes[3]++)
            CryptographicOperations.HashData(HashAlgorithmName.SHA1, numbered.Bytes, key.Bytes.AsSpan(numbered.Bytes[3] * SHA1.HashSizeInBytes));
        using Aes aes = Aes.Create();
        aes.SetKey(key.Bytes.AsSpan(0, 32));
        return aes.DecryptCbc(encrypted, new byte[Block], PaddingMode.None);
    }
}
