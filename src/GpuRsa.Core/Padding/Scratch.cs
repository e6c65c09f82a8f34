using System.Runtime.InteropServices;
using System.Security.Cryptography;

namespace GpuRsa.Padding;

/// <summary>Zeroed working rows outside the managed heap, where no collection can copy them. Disposal wipes them.</summary>
internal readonly unsafe ref struct Scratch
{
    private readonly void* _memory;
    private readonly int _count, _width;

    public Scratch(int count, int width)
    {
        (_count, _width) = (count, width);
        _memory = NativeMemory.AllocZeroed((nuint)checked(count * width));
    }

    public Span<byte> Bytes => new(_memory, _count * _width);

    public Rows Rows => new(Bytes, _count, _width);

    public Span<bool> Flags => MemoryMarshal.Cast<byte, bool>(Bytes);

    /// <summary>One draw for all the rows, since a call to the generator costs more than padding a block.</summary>
    public static Scratch Random(int count, int width)
    {
        Scratch scratch = new(count, width);
        RandomNumberGenerator.Fill(scratch.Bytes);
        return scratch;
    }

    public void Dispose()
    {
        CryptographicOperations.ZeroMemory(Bytes);
        NativeMemory.Free(_memory);
    }
}
