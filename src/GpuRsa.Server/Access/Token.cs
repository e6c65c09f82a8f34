using System.Buffers.Text;
using System.Diagnostics;
using System.Security.Cryptography;
using System.Text;

namespace GpuRsa.Server.Access;

/// <summary>A caller's secret. The server keeps only its SHA-256.</summary>
internal static class Token
{
    public const int MaxLength = 512;

    /// <summary>
    /// 256 random bits. The prefix lets scanners find a leaked one, and keeps a dash from coming first.
    /// </summary>
    public static string Create() => "gpursa." + Base64Url.EncodeToString(RandomNumberGenerator.GetBytes(32));

    /// <summary>The hash as the configuration holds it.</summary>
    public static string HashInHex(string token)
    {
        Span<byte> hash = stackalloc byte[SHA256.HashSizeInBytes];
        Hash(token, hash);
        return Convert.ToHexStringLower(hash);
    }

    /// <summary>For a token of at most <see cref="MaxLength"/> characters.</summary>
    public static void Hash(ReadOnlySpan<char> token, Span<byte> hash)
    {
        Debug.Assert(token.Length <= MaxLength);
        Span<byte> bytes = stackalloc byte[Encoding.UTF8.GetByteCount(token)];
        Encoding.UTF8.GetBytes(token, bytes);
        SHA256.HashData(bytes, hash);
        CryptographicOperations.ZeroMemory(bytes);
    }
}
