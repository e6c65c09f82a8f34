using System.Numerics;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>Finds the primes of a base, and computes modulo them on the host. All its numbers are public.</summary>
internal static class SmallPrimes
{
    private const ulong W = 1ul << 32;

    /// <summary>
    /// Consecutive primes of the form a·2^16 − 1 whose product just exceeds <paramref name="least"/>.
    /// </summary>
    public static uint[] Friendly(int count, BigInteger least, IReadOnlyCollection<uint> taken)
    {
        // The middle prime is about the count-th root of the least product. One candidate in ten or so is prime, so we
        // start well below it, and slide the run up until its product is large enough.
        uint middle = (uint)Math.Pow(2, BigInteger.Log(least, 2) / count - 16);
        Queue<uint> run = [];
        for (uint a = middle - 16 * (uint)count; run.Count < count || Product(run) < least; a++)
        {
            uint candidate = (a << 16) - 1;
            if (!IsPrimeVarTime(candidate) || taken.Contains(candidate))
                continue;
            run.Enqueue(candidate);
            if (run.Count > count)
                run.Dequeue();
        }
        return [.. run];
    }

    /// <summary>
    /// Primes p for which d = 2^32 mod p is just under 2^16, and whose product exceeds <paramref name="least"/>.
    /// Any residue can then be written L + H·2^32, with L below d and H at most p/d.
    /// </summary>
    public static uint[] Paired(int count, BigInteger least)
    {
        // Such a prime is (2^32 − d)/k. Smaller primes leave more room in a word, so take the largest k that will do.
        for (uint k = 6; k >= 3; k--)
        {
            uint[] primes = [.. Quotients(k).Where(IsPrimeVarTime).Take(count)];
            if (Product(primes) >= least)
                return primes;
        }
        throw new NotSupportedException($"No {count} primes of that form have so large a product.");
    }

    public static BigInteger Product(IEnumerable<uint> primes) =>
        primes.Aggregate(BigInteger.One, (product, prime) => product * prime);

    public static uint Product(uint prime, params ReadOnlySpan<ulong> factors)
    {
        ulong product = 1;
        foreach (ulong factor in factors)
            product = product * (factor % prime) % prime;
        return (uint)product;
    }

    /// <summary>By Fermat's little theorem.</summary>
    public static uint InverseVarTime(BigInteger x, uint prime) => PowerVarTime((ulong)(x % prime), prime - 2, prime);

    public static uint PowerVarTime(ulong x, uint exponent, uint modulus)
    {
        ulong power = 1;
        for (x %= modulus; exponent > 0; exponent >>= 1)
        {
            if (exponent % 2 == 1)
                power = power * x % modulus;
            x = x * x % modulus;
        }
        return (uint)power;
    }

    /// <summary>The odd whole numbers (2^32 − d)/k, from the largest d down.</summary>
    private static IEnumerable<uint> Quotients(uint k)
    {
        for (uint d = ushort.MaxValue; d > ushort.MaxValue / 2; d--)
        {
            if ((W - d) % (2 * k) == k)
                yield return (uint)((W - d) / k);
        }
    }

    /// <summary>
    /// For an odd n above 61. Below 2^32, no composite passes Miller and Rabin's test to these three bases.
    /// </summary>
    private static bool IsPrimeVarTime(uint n)
    {
        int twos = BitOperations.TrailingZeroCount(n - 1);
        uint odd = (n - 1) >> twos;
        bool Passes(uint witness) =>
            PowerVarTime(witness, odd, n) == 1
            || Enumerable.Range(0, twos).Any(i => PowerVarTime(witness, odd << i, n) == n - 1);
        return Passes(2) && Passes(7) && Passes(61);
    }
}
