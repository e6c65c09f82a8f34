using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;

namespace GpuRsa.Padding.Hashing;

/// <summary>Sixteen lanes, with AVX-512.</summary>
internal readonly struct WideHashLanes(Vector512<uint> value) : IHashLanes<WideHashLanes>
{
    // One instruction computes any function of three bits a, b and c. Bit 4a + 2b + c of its table is the result.
    private const byte XorTable = 0b1001_0110, MajorityTable = 0b1110_1000;

    private readonly Vector512<uint> _value = value;

    public static bool IsSupported => Vector512.IsHardwareAccelerated && Avx512BW.IsSupported;

    public static int Count => Vector512<uint>.Count;

    public static WideHashLanes Broadcast(uint word) => new(Vector512.Create(word));

    public static WideHashLanes operator +(WideHashLanes a, WideHashLanes b) => new(a._value + b._value);

    public static WideHashLanes operator >>>(WideHashLanes a, int bits) => new(a._value >>> bits);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes RotateRight(WideHashLanes a, int bits) =>
        new(Avx512F.RotateRightVariable(a._value, Vector512.Create((uint)bits)));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes Xor(WideHashLanes a, WideHashLanes b, WideHashLanes c) =>
        new(Avx512F.TernaryLogic(a._value, b._value, c._value, XorTable));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes Majority(WideHashLanes a, WideHashLanes b, WideHashLanes c) =>
        new(Avx512F.TernaryLogic(a._value, b._value, c._value, MajorityTable));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static WideHashLanes Select(WideHashLanes bits, WideHashLanes ifSet, WideHashLanes ifClear) =>
        new(Vector512.ConditionalSelect(bits._value, ifSet._value, ifClear._value));

    /// <summary>The tile is square, so the same transposition leads back.</summary>
    public static void ToRows(Span<WideHashLanes> words, Span<WideHashLanes> rows) => ToWords(words, rows);

    /// <summary>
    /// Transposes the 16 × 16 words. A word's place has eight bits: four for its vector, then four for its lane.
    /// Interleaving the first 128 words with the last 128, as in a riffle of cards, rotates those bits left by one.
    /// Doing so four times swaps the vector with the lane.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void ToWords(Span<WideHashLanes> rows, Span<WideHashLanes> words)
    {
        Span<Vector512<uint>> from = MemoryMarshal.Cast<WideHashLanes, Vector512<uint>>(rows)[..16];
        Span<Vector512<uint>> to = MemoryMarshal.Cast<WideHashLanes, Vector512<uint>>(words)[..16];
        InterleaveTwice(from, to);
        InterleaveTwice(to, from);

        // Flipping the low two bits of each byte's index reverses the bytes of each word.
        Vector512<byte> bigEndian = Vector512<byte>.Indices ^ Vector512.Create((byte)3);
        for (int i = 0; i < 16; i++)
            to[i] = Avx512BW.Shuffle(from[i].AsByte(), bigEndian).AsUInt32();
    }

    /// <summary>
    /// One interleaving makes vectors 2i and 2i + 1 from vectors i and i + 8. So two of them make vectors 4i to 4i + 3
    /// from vectors i, i + 4, i + 8 and i + 12, and what lies between can stay in registers.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void InterleaveTwice(Span<Vector512<uint>> from, Span<Vector512<uint>> to)
    {
        // These pick words from two vectors in turn, from their low or their high halves. The second's are 16 to 31.
        Vector512<uint> low = Vector512.Create(0u, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
        Vector512<uint> high = low + Vector512.Create(8u);
        for (int i = 0; i < 4; i++)
        {
            Vector512<uint> a = Avx512F.PermuteVar16x32x2(from[i], low, from[i + 8]);
            Vector512<uint> b = Avx512F.PermuteVar16x32x2(from[i + 4], low, from[i + 12]);
            Vector512<uint> c = Avx512F.PermuteVar16x32x2(from[i], high, from[i + 8]);
            Vector512<uint> d = Avx512F.PermuteVar16x32x2(from[i + 4], high, from[i + 12]);
            to[4 * i] = Avx512F.PermuteVar16x32x2(a, low, b);
            to[4 * i + 1] = Avx512F.PermuteVar16x32x2(a, high, b);
            to[4 * i + 2] = Avx512F.PermuteVar16x32x2(c, low, d);
            to[4 * i + 3] = Avx512F.PermuteVar16x32x2(c, high, d);
        }
    }
}
