using System.Numerics;

namespace GpuRsa.Keys;

/// <summary>Factors n from e and d, by the two methods of NIST SP 800-56B, appendix C.</summary>
/// <remarks>
/// Both start from e·d − 1. If d is right, that is a multiple of p − 1 and of q − 1, and so of their least common
/// multiple. The first method is a few divisions, and works for nearly all keys. The second, a search, suits any.
/// </remarks>
internal static class PrimeRecovery
{
    // Each base costs an exponentiation, so the search is kept to sizes at which a hostile key cannot make it slow.
    private const int LargestSearch = 2048, Bases = 40;

    /// <summary>A proper factor of n, or zero.</summary>
    public static BigInteger FindVarTime(BigInteger n, BigInteger e, BigInteger d)
    {
        BigInteger multiple = e * d - 1;
        BigInteger factor = SolveVarTime(n, multiple);
        return factor.IsZero && n.GetBitLength() <= LargestSearch ? SearchVarTime(n, multiple) : factor;
    }

    /// <summary>Finds p + q, and then p as a root of x² − (p + q)·x + n.</summary>
    private static BigInteger SolveVarTime(BigInteger n, BigInteger multiple)
    {
        // (p − 1)(q − 1) is the least common multiple times the greatest common divisor. That divisor divides both
        // n − 1 and our multiple, so this is k·(p − 1)(q − 1) for some whole k.
        BigInteger scaled = multiple * BigInteger.GreatestCommonDivisor(n - 1, multiple);

        // (p − 1)(q − 1) = n − (p + q − 1), so scaled falls just short of k·n. Unless it is short by more than n, as it
        // may be with a long e or a short prime, dividing by n gives k − 1.
        BigInteger k = scaled / n + 1;
        BigInteger sum = n + 1 - scaled / k;
        BigInteger discriminant = sum * sum - 4 * n;
        if (discriminant.Sign <= 0)
            return 0;
        BigInteger p = (sum + SquareRootVarTime(discriminant)) / 2;
        return p > 1 && p < n && (n % p).IsZero ? p : 0;
    }

    /// <summary>Looks for a square root of 1 other than ±1. At least half of all bases lead to one.</summary>
    /// <remarks>
    /// Any base raised to the multiple is 1. So raising it to the multiple's odd part, and then squaring again and
    /// again, must reach 1, and the value before that is a square root of 1. If it is not −1, then n divides
    /// (root − 1)(root + 1) but neither factor, so each factor holds one of the primes.
    /// </remarks>
    private static BigInteger SearchVarTime(BigInteger n, BigInteger multiple)
    {
        int twos = (int)BigInteger.TrailingZeroCount(multiple);
        BigInteger oddPart = multiple >> twos;
        for (int attempt = 0; attempt < Bases; attempt++)
        {
            BigInteger root = BigInteger.ModPow(Random.Shared.NextInt64(2, long.MaxValue), oddPart, n);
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

    /// <summary>Newton's method, from above. Each step falls, until it has reached the root rounded down.</summary>
    private static BigInteger SquareRootVarTime(BigInteger x)
    {
        BigInteger root = BigInteger.One << (int)(x.GetBitLength() / 2 + 1);
        while (true)
        {
            BigInteger next = (root + x / root) / 2;
            if (next >= root)
                return root;
            root = next;
        }
    }
}
