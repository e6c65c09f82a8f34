using System.Numerics;

namespace GpuRsa.Keys;

/// <summary>Factors n from e and d, by the two methods of NIST SP 800-56B, appendix C.</summary>
internal static class PrimeRecovery
{
    // The search costs an exponentiation for each base, so it is kept to sizes at which a hostile key cannot make it slow.
    private const int LargestSearch = 2048, Bases = 40;

    /// <summary>A proper factor of n, or zero.</summary>
    public static BigInteger FindVarTime(BigInteger n, BigInteger e, BigInteger d)
    {
        BigInteger multiple = e * d - 1; // Of lcm(p - 1, q - 1), if d is right.
        BigInteger factor = SolveVarTime(n, multiple);
        return factor.IsZero && n.GetBitLength() <= LargestSearch ? SearchVarTime(n, multiple) : factor;
    }

    /// <summary>Scales to k(p - 1)(q - 1) = kn - k(p + q - 1), which gives up p + q unless k(p + q) passes n.</summary>
    private static BigInteger SolveVarTime(BigInteger n, BigInteger multiple)
    {
        BigInteger scaled = multiple * BigInteger.GreatestCommonDivisor(n - 1, multiple);
        BigInteger sum = n + 1 - scaled / (scaled / n + 1), discriminant = sum * sum - 4 * n;
        if (discriminant.Sign <= 0)
            return 0;
        BigInteger p = (sum + SquareRootVarTime(discriminant)) / 2;
        return p > 1 && p < n && (n % p).IsZero ? p : 0;
    }

    /// <summary>Looks for a square root of 1 other than ±1. At least half of all bases lead to one.</summary>
    private static BigInteger SearchVarTime(BigInteger n, BigInteger multiple)
    {
        int twos = (int)BigInteger.TrailingZeroCount(multiple);
        for (int attempt = 0; attempt < Bases; attempt++)
        {
            BigInteger root = BigInteger.ModPow(Random.Shared.NextInt64(2, long.MaxValue), multiple >> twos, n);
            for (int squarings = 0; !root.IsOne; squarings++)
            {
                if (squarings == twos)
                    return 0; // d is wrong.
                BigInteger square = root * root % n;
                if (square.IsOne && root != n - 1)
                    return BigInteger.GreatestCommonDivisor(root - 1, n);
                root = square;
            }
        }
        return 0;
    }

    private static BigInteger SquareRootVarTime(BigInteger x)
    {
        BigInteger root = BigInteger.One << (int)(x.GetBitLength() / 2 + 1);
        for (BigInteger next; (next = (root + x / root) / 2) < root;)
            root = next;
        return root;
    }
}
