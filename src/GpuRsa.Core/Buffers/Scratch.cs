using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Security.Cryptography;

namespace GpuRsa.Buffers;

/// <summary>
/// Zeroed working rows outside the managed heap, where no collection can copy them. Dispose of them once, to wipe them.
/// </summary>
internal readonly unsafe struct Scratch : IDisposable
{
    private const nuint CacheLine = 64;

    private readonly void* _allocation;
    private readonly int _count, _width;

    // This and Dispose call native code. Inlined, the frame for that would slow the vector loops of their callers.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public Scratch(int count, int width)
    {
        (_count, _width) = (count, width);
        _allocation = NativeMemory.AllocZeroed((nuint)checked(count * width) + CacheLine);
    }

    public Span<byte> Bytes => new(Start, _count * _width);

    public Rows Rows => new(Bytes, _count, _width);

    /// <summary>The first boundary of a cache line inside the allocation, so that no vector straddles two.</summary>
    private void* Start => (void*)(((nuint)_allocation + CacheLine) & ~(CacheLine - 1));

    /// <summary>One draw for all the rows, since a call to the generator costs more than padding a block.</summary>
    public static Scratch Random(int count, int width)
    {
        Scratch scratch = new(count, width);
        RandomNumberGenerator.Fill(scratch.Bytes);
        return scratch;
    }

    public Span<T> As<T>() where T : unmanaged => new(Start, _count * _width / sizeof(T));

    /// <summary>For other threads, until disposal.</summary>
    public PinnedSpan<T> Share<T>() where T : unmanaged => new((T*)Start, _count * _width / sizeof(T));

    [MethodImpl(MethodImplOptions.NoInlining)]
    public void Dispose()
    {
        CryptographicOperations.ZeroMemory(Bytes);
        NativeMemory.Free(_allocation);
    }
}
