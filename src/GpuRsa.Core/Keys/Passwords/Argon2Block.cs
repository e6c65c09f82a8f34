using System.Runtime.CompilerServices;
using static System.Numerics.BitOperations;

namespace GpuRsa.Keys.Passwords;

/// <summary>How <see cref="Argon2"/> mixes one block of 128 words (RFC 9106, sections 3.5 and 3.6).</summary>
/// <remarks>
/// The block is seen as a square of 8 × 8 pairs of words. A round like <see cref="Blake2b"/>'s mixes the 16 words of
/// each line across, and then of each line down, after which every word depends on every other.
/// </remarks>
internal static class Argon2Block
{
    public const int Words = 128;
    private const int Side = 8, PairWords = 2, LineWords = Side * PairWords;

    /// <summary>The result may replace either input.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Xor(ReadOnlySpan<ulong> a, ReadOnlySpan<ulong> b, Span<ulong> result)
    {
        for (int i = 0; i < Words; i++)
            result[i] = a[i] ^ b[i];
    }

    /// <summary>XORs the target with the block, and then with the mixed block, which replaces the block.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void CompressInto(Span<ulong> target, Span<ulong> block)
    {
        Xor(target, block, target);
        for (int across = 0; across < Side; across++)
            Round(block[(across * LineWords)..], pitch: PairWords);
        for (int down = 0; down < Side; down++)
            Round(block[(down * PairWords)..], pitch: LineWords);
        Xor(target, block, target);
    }

    /// <summary>Mixes eight pairs, which start <paramref name="pitch"/> words apart, as a 4 × 4 square.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void Round(Span<ulong> line, int pitch)
    {
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        int At(int word) => word / PairWords * pitch + word % PairWords;

        // The square's columns, and then its diagonals.
        Mix(ref line[At(0)], ref line[At(4)], ref line[At(8)], ref line[At(12)]);
        Mix(ref line[At(1)], ref line[At(5)], ref line[At(9)], ref line[At(13)]);
        Mix(ref line[At(2)], ref line[At(6)], ref line[At(10)], ref line[At(14)]);
        Mix(ref line[At(3)], ref line[At(7)], ref line[At(11)], ref line[At(15)]);
        Mix(ref line[At(0)], ref line[At(5)], ref line[At(10)], ref line[At(15)]);
        Mix(ref line[At(1)], ref line[At(6)], ref line[At(11)], ref line[At(12)]);
        Mix(ref line[At(2)], ref line[At(7)], ref line[At(8)], ref line[At(13)]);
        Mix(ref line[At(3)], ref line[At(4)], ref line[At(9)], ref line[At(14)]);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void Mix(ref ulong first, ref ulong second, ref ulong third, ref ulong fourth)
    {
        ulong a = first, b = second, c = third, d = fourth; // Copies can stay in registers.
        a = Sum(a, b);
        d = RotateRight(d ^ a, 32);
        c = Sum(c, d);
        b = RotateRight(b ^ c, 24);
        a = Sum(a, b);
        d = RotateRight(d ^ a, 16);
        c = Sum(c, d);
        b = RotateRight(b ^ c, 63);
        (first, second, third, fourth) = (a, b, c, d);
    }

    /// <summary>BLAKE2b only adds. The product of the low halves makes special hardware slower.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static ulong Sum(ulong x, ulong y) => x + y + 2 * ((ulong)(uint)x * (uint)y);
}
