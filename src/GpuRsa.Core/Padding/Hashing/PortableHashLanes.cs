using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace GpuRsa.Padding.Hashing;

/// <summary>As many lanes as the processor's usual vector holds: eight with AVX2, four on Arm.</summary>
internal readonly struct PortableHashLanes(Vector<uint> value) : IHashLanes<PortableHashLanes>
{
    private const int RowWords = 16;

    private readonly Vector<uint> _value = value;

    public static int Count => Vector<uint>.Count;

    public static PortableHashLanes Broadcast(uint word) => new(new(word));

    public static PortableHashLanes operator +(PortableHashLanes a, PortableHashLanes b) => new(a._value + b._value);

    public static PortableHashLanes operator >>>(PortableHashLanes a, int bits) => new(a._value >>> bits);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes RotateRight(PortableHashLanes a, int bits) =>
        new((a._value >>> bits) | (a._value << (32 - bits)));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes Xor(PortableHashLanes a, PortableHashLanes b, PortableHashLanes c) =>
        new(a._value ^ b._value ^ c._value);

    /// <summary>Where a and b differ, c decides. Elsewhere they are the majority.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes Majority(PortableHashLanes a, PortableHashLanes b, PortableHashLanes c) =>
        Select(new(a._value ^ b._value), c, b);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes Select(
        PortableHashLanes bits, PortableHashLanes ifSet, PortableHashLanes ifClear) =>
        new(Vector.ConditionalSelect(bits._value, ifSet._value, ifClear._value));

    public static void ToWords(Span<PortableHashLanes> rows, Span<PortableHashLanes> words) =>
        Transpose(rows, words, height: Count, width: RowWords);

    public static void ToRows(Span<PortableHashLanes> words, Span<PortableHashLanes> rows) =>
        Transpose(words, rows, height: RowWords, width: Count);

    /// <summary>Also converts each word to or from big-endian.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void Transpose(
        Span<PortableHashLanes> source, Span<PortableHashLanes> destination, int height, int width)
    {
        Span<uint> from = MemoryMarshal.Cast<PortableHashLanes, uint>(source);
        Span<uint> to = MemoryMarshal.Cast<PortableHashLanes, uint>(destination);
        for (int row = 0; row < height; row++)
        {
            for (int column = 0; column < width; column++)
            {
                uint word = from[row * width + column];
                if (BitConverter.IsLittleEndian)
                    word = BinaryPrimitives.ReverseEndianness(word);
                to[column * height + row] = word;
            }
        }
    }
}
