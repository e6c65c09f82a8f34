using System.Numerics;
using GpuRsa.Gpu.Families.Residues;

namespace GpuRsa.Tests.Gpu.Residues;

/// <summary>Moduli of 2048 bits whose own matrix has one column of large entries.</summary>
internal static class HostileModulus
{
    /// <summary>The primes of base A modulo which the modulus is chosen. The rest of its length is left free.</summary>
    private const int Chosen = 60;

    /// <summary>The first step at which <see cref="At"/> is prime.</summary>
    public const int PrimeStep = 436;

    private static readonly Lazy<(BigInteger First, BigInteger Stride)> Series = new(Find);

    public static BigInteger At(int step) => Series.Value.First + step * Series.Value.Stride;

    /// <summary>
    /// An entry is h·N·weight mod p, where h = 2^(8b)·c/N mod m. With N fixed at 1 modulo the first p, each m can be
    /// given whichever of some random values of c/N makes its four entries in that column largest.
    /// </summary>
    private static (BigInteger First, BigInteger Stride) Find()
    {
        ResidueSystem system = new(2048, ownMatrix: true);
        Random random = new(1);
        uint p = system.B[0];
        BigInteger modulus = 1, stride = 2 * (BigInteger)p;
        for (int place = 1; place <= Chosen; place++)
        {
            uint m = system.A[place];
            ulong weight = system.Weights[place][0];
            long Entries(ulong h) => Enumerable.Range(0, 4).Sum(b => (long)((h << 8 * b) % m * weight % p));
            ulong best = Enumerable.Range(0, 50).Select(_ => (ulong)random.NextInt64(1, m)).MaxBy(Entries);

            BigInteger wanted = system.QuotientFactors[place] * BigInteger.ModPow(best, m - 2, m) % m;
            BigInteger steps = (wanted + m - modulus % m) * BigInteger.ModPow(stride, m - 2, m) % m;
            (modulus, stride) = (modulus + steps * stride, stride * m);
        }
        return (modulus + ((BigInteger)3 << 2046) / stride * stride + stride, stride);
    }
}
