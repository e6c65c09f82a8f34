using System.Buffers.Binary;
using System.Runtime.InteropServices;

namespace GpuRsa.Arithmetic;

/// <summary>
/// Numbers as the GPU takes them: 32-bit limbs, least significant first. May leak: lengths, never a value.
/// </summary>
internal static class Limbs
{
    /// <summary>Fills all of <paramref name="limbs"/>. Leading bytes that do not fit must be zero.</summary>
    public static void FromBigEndian(ReadOnlySpan<byte> bytes, Span<uint> limbs)
    {
        Span<byte> target = MemoryMarshal.AsBytes(limbs);
        int length = Math.Min(bytes.Length, target.Length);
        bytes[^length..].CopyTo(target);
        target[..length].Reverse();
        target[length..].Clear();
        if (!BitConverter.IsLittleEndian)
            BinaryPrimitives.ReverseEndianness(limbs, limbs);
    }

    /// <summary>−1/x mod 2^32, for odd x.</summary>
    public static uint MinusInverse(uint x)
    {
        // An odd number is its own inverse modulo 8. If x·y = 1 − e, then x·y·(2 − x·y) = 1 − e², so each such step
        // of Newton's doubles the bits that are right: from 3 to 48 in four.
        uint inverse = x;
        for (int i = 0; i < 4; i++)
            inverse *= 2 - x * inverse;
        return 0 - inverse;
    }
}
