using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using GpuRsa.Arithmetic;

namespace GpuRsa.Buffers;

/// <summary>
/// Searching, comparing and choosing byte strings. May leak: their lengths, never a value or a position.
/// </summary>
/// <remarks>
/// <para>
/// An ordinary search stops at what it seeks, and its time then tells where that was. These loops read every byte, 32
/// at a time. Comparing two such chunks gives a word with one bit for each byte, the lowest for the earliest byte. The
/// answer so far is then kept or replaced through a <see cref="Mask"/>, never by a branch.
/// </para>
/// <para>
/// The first match decides a search, and the first difference decides an order. So each loop runs from the end to the
/// start, and the earliest chunk that has an answer overwrites all the others. If the length is no multiple of 32, the
/// chunk at the start overlaps its neighbour. Looking at some bytes twice changes no answer.
/// </para>
/// </remarks>
internal static class SecretBytes
{
    private const int Chunk = 32;

    /// <summary>The index of the first <paramref name="value"/>, or the length if there is none.</summary>
    public static uint IndexOf(ReadOnlySpan<byte> bytes, byte value) => IndexOfFirst(bytes, value, wanted: Mask.Set);

    /// <summary>The index of the first byte that is not zero, or the length if there is none.</summary>
    public static uint IndexOfNonZero(ReadOnlySpan<byte> bytes) => IndexOfFirst(bytes, 0, wanted: ~Mask.Set);

    public static Mask IsZero(ReadOnlySpan<byte> bytes) => Mask.Equal(IndexOfNonZero(bytes), (uint)bytes.Length);

    /// <summary>Whether a = b, for equal lengths.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static Mask Equal(ReadOnlySpan<byte> a, ReadOnlySpan<byte> b)
    {
        Debug.Assert(a.Length == b.Length);
        uint difference = 0;
        int at = a.Length;
        for (; at >= Chunk; at -= Chunk)
            difference |= ~EqualBytes(Load(a, at - Chunk), Load(b, at - Chunk));
        while (--at >= 0)
            difference |= (uint)(a[at] ^ b[at]);
        return Mask.IsZero(difference);
    }

    /// <summary>Whether a &lt; b, for big-endian numbers of one length, at least 32 bytes.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static Mask Less(ReadOnlySpan<byte> a, ReadOnlySpan<byte> b)
    {
        Debug.Assert(a.Length == b.Length && a.Length >= Chunk);
        uint less = 0; // Not zero if a has the smaller byte at the earliest difference so far.
        for (int at = a.Length; at > 0;)
        {
            at = Math.Max(at - Chunk, 0);
            Vector256<byte> x = Load(a, at), y = Load(b, at);
            uint differences = ~EqualBytes(x, y);

            // A word and its negative have just one set bit in common: the lowest.
            uint firstDifference = differences & (0 - differences);
            uint smallerBytes = Vector256.LessThan(x, y).ExtractMostSignificantBits();
            less = Mask.IsZero(differences).Select(less, smallerBytes & firstDifference);
        }
        return ~Mask.IsZero(less);
    }

    /// <summary>destination = source where <paramref name="condition"/> is set, for equal lengths.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void CopyIf(Mask condition, ReadOnlySpan<byte> source, Span<byte> destination)
    {
        Debug.Assert(source.Length == destination.Length);
        if (source.Length < Chunk)
        {
            for (int i = 0; i < source.Length; i++)
                destination[i] = (byte)condition.Select(source[i], destination[i]);
            return;
        }
        Vector256<byte> choice = Vector256.Create(condition.Bits).AsByte();
        for (int at = source.Length; at > 0;)
        {
            at = Math.Max(at - Chunk, 0);
            Vector256<byte> chosen = Vector256.ConditionalSelect(choice, Load(source, at), Load(destination, at));
            chosen.CopyTo(destination[at..]);
        }
    }

    /// <summary>target ^= mask, as far as the shorter reaches.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public static void Xor(ReadOnlySpan<byte> mask, Span<byte> target)
    {
        int length = Math.Min(mask.Length, target.Length);
        if (length < Chunk)
        {
            for (int i = 0; i < length; i++)
                target[i] ^= mask[i];
            return;
        }

        // Here an overlap does matter, since a second XOR would undo the first. So the chunk at the start is read
        // before its neighbour is written.
        Vector256<byte> first = Load(mask, 0) ^ Load(target, 0);
        for (int at = length - Chunk; at > 0; at -= Chunk)
            (Load(mask, at) ^ Load(target, at)).CopyTo(target[at..]);
        first.CopyTo(target);
    }

    /// <summary>flag &amp;= condition, without looking at the condition.</summary>
    public static void KeepIf(Mask condition, ref bool flag) => Unsafe.As<bool, byte>(ref flag) &= (byte)condition.Bits;

    /// <summary>
    /// Finds the first byte that equals <paramref name="value"/> if <paramref name="wanted"/> is set, and else the
    /// first that differs from it.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static uint IndexOfFirst(ReadOnlySpan<byte> bytes, byte value, Mask wanted)
    {
        uint index = (uint)bytes.Length;
        if (bytes.Length < Chunk)
        {
            for (int i = bytes.Length - 1; i >= 0; i--)
            {
                Mask isValue = Mask.Equal(bytes[i], value);
                Mask isHit = Mask.Equal(isValue.Bits, wanted.Bits);
                index = isHit.Select((uint)i, index);
            }
            return index;
        }
        for (int at = bytes.Length; at > 0;)
        {
            at = Math.Max(at - Chunk, 0);
            uint hits = EqualBytes(Load(bytes, at), Vector256.Create(value)) ^ ~wanted.Bits;

            // A processor without tzcnt would branch on whether the word is zero. With its top bit set it never is,
            // and where there is a hit the count stays the same.
            int firstHit = BitOperations.TrailingZeroCount(hits | (1u << 31));
            index = Mask.IsZero(hits).Select(index, (uint)(at + firstHit));
        }
        return index;
    }

    /// <summary>Bit i is set if the two chunks have the same byte i.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static uint EqualBytes(Vector256<byte> x, Vector256<byte> y) =>
        Vector256.Equals(x, y).ExtractMostSignificantBits();

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static Vector256<byte> Load(ReadOnlySpan<byte> bytes, int at) => Vector256.Create(bytes.Slice(at, Chunk));
}
