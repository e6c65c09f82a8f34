using System.Runtime.InteropServices;
using System.Security.Cryptography;

namespace GpuRsa.Files.Streams;

/// <summary>Room for plaintext outside the managed heap, where no collection can copy it. Growing and disposal wipe it.</summary>
/// <param name="beforeFree">Sees the memory as it is about to be freed.</param>
internal sealed unsafe class SecretBuffer(Action<ReadOnlySpan<byte>>? beforeFree) : IDisposable
{
    private void* _memory;
    private int _capacity;

    /// <summary>Room with undefined content. A longer span ends the life of those before it.</summary>
    public Span<byte> Get(int length)
    {
        if (length > _capacity)
        {
            Dispose();
            _memory = NativeMemory.AlignedAlloc((nuint)length, alignment: 64);
            _capacity = length;
        }
        return new(_memory, length);
    }

    public void Dispose()
    {
        Span<byte> all = new(_memory, _capacity);
        CryptographicOperations.ZeroMemory(all);
        beforeFree?.Invoke(all);
        NativeMemory.AlignedFree(_memory);
        _memory = null;
        _capacity = 0;
    }
}
