using System.Buffers;
using System.Security.Cryptography;

namespace GpuRsa.Server.Buffers;

/// <summary>A growing run of bytes in pooled memory, which is wiped before anyone else can rent it.</summary>
/// <remarks>
/// The array is pinned while it is held. Otherwise the garbage collector could move it, and leave an unwiped copy. So a
/// buffer that is not disposed of is never freed.
/// </remarks>
internal sealed class WipedBuffer : IBufferWriter<byte>, IDisposable
{
    private const int Smallest = 1024;

    /// <summary>The pool would keep larger arrays long after the few requests that needed them.</summary>
    private const int LargestPooled = 1 << 20;

    private byte[] _bytes = [];
    private MemoryHandle _pin;

    public int Length { get; private set; }

    public Span<byte> Span => _bytes.AsSpan(0, Length);

    public ReadOnlyMemory<byte> Memory => _bytes.AsMemory(0, Length);

    public MemoryStream OpenRead() => new(_bytes, 0, Length, writable: false);

    public void Append(ReadOnlySpan<byte> bytes)
    {
        bytes.CopyTo(GetSpan(bytes.Length));
        Length += bytes.Length;
    }

    public void Advance(int count) => Length += count;

    public Memory<byte> GetMemory(int sizeHint = 0)
    {
        Reserve(Math.Max(sizeHint, 1));
        return _bytes.AsMemory(Length);
    }

    public Span<byte> GetSpan(int sizeHint = 0)
    {
        Reserve(Math.Max(sizeHint, 1));
        return _bytes.AsSpan(Length);
    }

    /// <summary>Makes room for <paramref name="count"/> more bytes.</summary>
    public void Reserve(int count)
    {
        if (count <= _bytes.Length - Length)
            return;
        int size = Math.Max(Length + count, Math.Max(2 * _bytes.Length, Smallest));
        byte[] larger = size <= LargestPooled ? ArrayPool<byte>.Shared.Rent(size) : new byte[size];
        MemoryHandle pin = larger.AsMemory().Pin();
        Span.CopyTo(larger);
        Replace(larger, pin);
    }

    public void Clear()
    {
        CryptographicOperations.ZeroMemory(Span);
        Length = 0;
    }

    public void Dispose()
    {
        Replace([], pin: default);
        Length = 0;
    }

    private void Replace(byte[] bytes, MemoryHandle pin)
    {
        CryptographicOperations.ZeroMemory(Span);
        _pin.Dispose();
        if (_bytes.Length is > 0 and <= LargestPooled)
            ArrayPool<byte>.Shared.Return(_bytes);
        (_bytes, _pin) = (bytes, pin);
    }
}
