using System.Security.Cryptography;
using System.Text;

namespace GpuRsa.Buffers;

/// <summary>Wipes an array at the end of a <c>using</c> scope.</summary>
internal readonly record struct WipedBytes(byte[] Bytes) : IDisposable
{
    public static WipedBytes Utf8(ReadOnlySpan<char> password)
    {
        byte[] bytes = new byte[Encoding.UTF8.GetByteCount(password)];
        Encoding.UTF8.GetBytes(password, bytes);
        return new(bytes);
    }

    public void Dispose() => CryptographicOperations.ZeroMemory(Bytes);
}
