using System.Numerics;
using static GpuRsa.Gpu.Families.Residues.ResidueSystem;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Follows the largest value of every word once round <see cref="ResidueProduct"/>, for any input. It proves that no
/// word overflows, that α is exact, and that a result is fit to be the next factor. A system that fails is refused.
/// </summary>
/// <remarks>
/// Throughout, reducing t modulo a prime leaves at most t/W + the prime, and folding at most high + 2^16 + the prime.
/// </remarks>
internal sealed class ResidueBounds
{
    public ResidueBounds(ResidueSystem system)
    {
        ulong m = system.A.Max();
        ulong p = system.B.Max();
        ulong primesOfA = (ulong)system.Places - 1;

        // A trimmed word is below p, if it was below 2p. An untrimmed bound v leaves v − v²/W for what is added to its
        // square, and that room is largest at W/2.
        bool trims = Trims(system.Bits);
        Stored = trims ? p - 1 : W / 2;
        ulong roomForResult = trims ? 2ul * system.B.Min() - 1 : Stored;
        Require(roomForResult < W, "a result fits a word");

        // Step 1. Each byte that goes in adds itself times a fraction to α, and so at most 255.
        ulong alpha = 255 * (ulong)system.ToA.Length;
        ulong u = LargestHigh(system.ToA, Stored) + (1 << 16) + m + alpha;
        Require(u < W, "a residue in base A fits a word");

        // Step 2. One factor is first multiplied by the modulus word, which is below m, unless the matrix has that.
        ulong overModulus = system.OwnMatrix ? u : u * m / W + m;
        Digit = u * overModulus / W + m;
        Require(Math.Max(overModulus, Digit) < W, "a digit of the quotient fits a word");

        // Step 3. The quotient is M·Σ digit/m. In an own matrix each byte stands for a number below m, so it adds less
        // than its own value to that sum.
        Q = system.OwnMatrix
            ? primesOfA * (3 * 255 + (Digit >> 24))
            : primesOfA * Digit / system.A.Min() + 1;

        // Step 4, for words. The low half of what is added, and the rounding of the square, may carry 1 between them.
        ulong withoutQuotient = Stored * Stored / W + p + 1;
        Require(withoutQuotient < roomForResult, "a square leaves room for the quotient");
        MostAdded = roomForResult - withoutQuotient;
        if (!system.OwnMatrix)
        {
            ulong folded = LargestHigh(system.CommonToB(), Digit) + (1 << 16) + p;
            Require(folded < W && folded * p / W <= MostAdded, "the quotient fits that room");
        }

        // Step 4, for numbers. If x and y are below 2QN, then (xy + qN)/M is below 4Q²N²/M + QN. That is at most
        // 2QN if M is at least 4QN.
        BigInteger largest = new BigInteger(2 * Q) << system.Bits;
        Require(system.M >= 2 * largest, "a product is below 2QN again");

        // The fractions sum to α + x/P. Rounding adds at most 255 units in the last place for each byte, which is the
        // same count as bounds α above. With those, the sum must not reach α + 1.
        BigInteger one = 1 << FractionBits;
        BigInteger trueFraction = largest * one / system.P + 1;
        Require(trueFraction + alpha < one, "α is exact");
    }

    /// <summary>No word of a number in base B is larger.</summary>
    public ulong Stored { get; }

    /// <summary>No digit of the quotient is larger.</summary>
    public ulong Digit { get; }

    /// <summary>The quotient is below Q·M, and every number below 2QN.</summary>
    public ulong Q { get; }

    /// <summary>
    /// The most that the quotient may add to the upper half of a product. A modulus's own matrix is held to this.
    /// </summary>
    public ulong MostAdded { get; }

    /// <summary>
    /// Whether the primes are so large that each result must have p subtracted once, where it can be.
    /// </summary>
    public static bool Trims(int bits) => bits > 1024;

    /// <summary>
    /// The largest sum for the upper 16 bits of any column of entries, when no word that goes in exceeds
    /// <paramref name="word"/>.
    /// </summary>
    private static ulong LargestHigh(uint[][] matrix, ulong word)
    {
        ulong largest = 0;
        for (int column = 0; column < matrix[0].Length; column++)
        {
            ulong low = 0, high = 0;
            for (int row = 0; row < matrix.Length; row++)
            {
                ulong largestByte = row % 4 == 3 ? word >> 24 : 255;
                low += largestByte * (matrix[row][column] & 0xffff);
                high += largestByte * (matrix[row][column] >> 16);
            }
            Require(low < W && high + (1 << 16) < W, "a column's sums fit a word");
            largest = Math.Max(largest, high);
        }
        return largest;
    }

    private static void Require(bool holds, string claim)
    {
        if (!holds)
            throw new NotSupportedException($"In this residue system it is not certain that {claim}.");
    }
}
