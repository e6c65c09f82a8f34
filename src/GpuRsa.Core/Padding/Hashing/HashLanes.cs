using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

namespace GpuRsa.Padding.Hashing;

/// <summary>One 32-bit word of each of several messages. A tile is sixteen of these, or else a 64-byte row for each lane.</summary>
internal interface IHashLanes<T> where T : unmanaged, IHashLanes<T>
{
    static abstract int Count { get; }

    static abstract T Broadcast(uint word);

    static abstract T operator +(T a, T b);

    static abstract T operator >>>(T a, int bits);

    static abstract T RotateRight(T a, int bits);

    static abstract T Xor(T a, T b, T c);

    static abstract T Majority(T a, T b, T c);

    /// <summary>Takes each bit from <paramref name="ifSet"/> or <paramref name="ifClear"/>.</summary>
    static abstract T Select(T bits, T ifSet, T ifClear);

    /// <summary>Turns a tile of big-endian rows into words, and may scribble on the rows.</summary>
    static abstract void ToWords(Span<T> rows, Span<T> words);

    /// <summary>Turns a tile of words into big-endian rows, and may scribble on the words.</summary>
    static abstract void ToRows(Span<T> words, Span<T> rows);
}

/// <summary>Sixteen lanes, with AVX-512.</summary>
internal readonly struct WideHashLanes(Vector512<uint> value) : IHashLanes<WideHashLanes>
{
    private readonly Vector512<uint> _value = value;

    public static bool IsSupported => Vector512.IsHardwareAccelerated && Avx512BW.IsSupported;

    public static int Count => Vector512<uint>.Count;

    public static WideHashLanes Broadcast(uint word) => new(Vector512.Create(word));

    public static WideHashLanes operator +(WideHashLanes a, WideHashLanes b) => new(a._value + b._value);

    public static WideHashLanes operator >>>(WideHashLanes a, int bits) => new(a._value >>> bits);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes RotateRight(WideHashLanes a, int bits) => new(Avx512F.RotateRightVariable(a._value, Vector512.Create((uint)bits)));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes Xor(WideHashLanes a, WideHashLanes b, WideHashLanes c) => new(Avx512F.TernaryLogic(a._value, b._value, c._value, 0b1001_0110));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes Majority(WideHashLanes a, WideHashLanes b, WideHashLanes c) => new(Avx512F.TernaryLogic(a._value, b._value, c._value, 0b1110_1000));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes Select(WideHashLanes bits, WideHashLanes ifSet, WideHashLanes ifClear) =>
        new(Vector512.ConditionalSelect(bits._value, ifSet._value, ifClear._value));

    public static void ToRows(Span<WideHashLanes> words, Span<WideHashLanes> rows) => ToWords(words, rows);

    /// <summary>Interleaving the two halves of a 16 × 16 tile four times transposes it.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void ToWords(Span<WideHashLanes> rows, Span<WideHashLanes> words)
    {
        Span<Vector512<uint>> from = MemoryMarshal.Cast<WideHashLanes, Vector512<uint>>(rows)[..16];
        Span<Vector512<uint>> to = MemoryMarshal.Cast<WideHashLanes, Vector512<uint>>(words)[..16];
        InterleaveTwice(from, to);
        InterleaveTwice(to, from);
        Vector512<byte> bigEndian = Vector512<byte>.Indices ^ Vector512.Create((byte)3);
        for (int i = 0; i < 16; i++)
            to[i] = Avx512BW.Shuffle(from[i].AsByte(), bigEndian).AsUInt32();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void InterleaveTwice(Span<Vector512<uint>> from, Span<Vector512<uint>> to)
    {
        Vector512<uint> low = Vector512.Create(0u, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23), high = low + Vector512.Create(8u);
        for (int i = 0; i < 4; i++)
        {
            Vector512<uint> a = Avx512F.PermuteVar16x32x2(from[i], low, from[i + 8]), b = Avx512F.PermuteVar16x32x2(from[i + 4], low, from[i + 12]);
            Vector512<uint> c = Avx512F.PermuteVar16x32x2(from[i], high, from[i + 8]), d = Avx512F.PermuteVar16x32x2(from[i + 4], high, from[i + 12]);
            to[4 * i] = Avx512F.PermuteVar16x32x2(a, low, b);
            to[4 * i + 1] = Avx512F.PermuteVar16x32x2(a, high, b);
            to[4 * i + 2] = Avx512F.PermuteVar16x32x2(c, low, d);
            to[4 * i + 3] = Avx512F.PermuteVar16x32x2(c, high, d);
        }
    }
}

/// <summary>As many lanes as the processor's usual vector holds: eight with AVX2, four on Arm.</summary>
internal readonly struct PortableHashLanes(Vector<uint> value) : IHashLanes<PortableHashLanes>
{
    private readonly Vector<uint> _value = value;

    public static int Count => Vector<uint>.Count;

    public static PortableHashLanes Broadcast(uint word) => new(new(word));

    public static PortableHashLanes operator +(PortableHashLanes a, PortableHashLanes b) => new(a._value + b._value);

    public static PortableHashLanes operator >>>(PortableHashLanes a, int bits) => new(a._value >>> bits);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes RotateRight(PortableHashLanes a, int bits) => new(a._value >>> bits | a._value << (32 - bits));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes Xor(PortableHashLanes a, PortableHashLanes b, PortableHashLanes c) => new(a._value ^ b._value ^ c._value);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes Majority(PortableHashLanes a, PortableHashLanes b, PortableHashLanes c) => Select(new(a._value ^ b._value), c, b);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static PortableHashLanes Select(PortableHashLanes bits, PortableHashLanes ifSet, PortableHashLanes ifClear) =>
        new(Vector.ConditionalSelect(bits._value, ifSet._value, ifClear._value));

    public static void ToWords(Span<PortableHashLanes> rows, Span<PortableHashLanes> words) => Transpose(rows, words, Count, 16);

    public static void ToRows(Span<PortableHashLanes> words, Span<PortableHashLanes> rows) => Transpose(words, rows, 16, Count);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void Transpose(Span<PortableHashLanes> source, Span<PortableHashLanes> destination, int height, int width)
    {
        Span<uint> from = MemoryMarshal.Cast<PortableHashLanes, uint>(source), to = MemoryMarshal.Cast<PortableHashLanes, uint>(destination);
        for (int row = 0; row < height; row++)
        {
            for (int column = 0; column < width; column++)
            {
                uint word = from[row * width + column];
                to[column * height + row] = BitConverter.IsLittleEndian ? BinaryPrimitives.ReverseEndianness(word) : word;
            }
        }
    }
}
