using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>Wipes an array at the end of a <c>using</c> scope.</summary>
internal readonly record struct WipedBytes(byte[] Bytes) : IDisposable
{
    public void Dispose() => CryptographicOperations.ZeroMemory(Bytes);
}
