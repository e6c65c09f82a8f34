using System.Numerics;
using System.Runtime.Intrinsics;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Cpu.Lanes.Toom;

namespace GpuRsa.Tests.Arithmetic;

/// <summary>Fills Toom's columns with as many of the largest products as a radix allows, and carries them.</summary>
public sealed unsafe class CarriesTests
{
    private const int Tile = Convolution<Vector512<double>>.Tile, Reach = Carries<Vector512<double>>.Reach;
    private const int Length = 2 * Tile + 1;

    // What the primes of RSA-4096 need, and a 16384-bit modulus.
    [Theory, InlineData(true, 64), InlineData(false, 560)]
    public void AColumnHoldsWhatItClaims(bool wide, int needed)
    {
        Radix radix = wide ? Radix.Wide : Radix.Narrow;
        int products = Enumerable.Range(1, 2 * needed).Last(radix.Holds);
        Assert.True(products >= needed);

        // Each of the two factors' three digits is nearly the highest or nearly the lowest, in every combination.
        Random random = new(1);
        using Arena arena = new(1 << 16);
        for (int trial = 0; trial < 4 * 64; trial++, arena.Dispose())
        {
            Trial<Vector<double>>(radix, products, signs: trial, random, arena);
            Trial<Vector512<double>>(radix, products, signs: trial, random, arena);
        }
    }

    private static void Trial<T>(Radix radix, int products, int signs, Random random, Arena arena) where T : unmanaged
    {
        long mostLow = 1L << (radix.LowBits - 1), mostTop = (1L << (radix.TopBits - 1)) + 2 * products;
        Limb<T>* x = arena.Take<Limb<T>>(2 * Tile), y = x + Tile;
        Limb<T>* limbs = arena.Take<Limb<T>>(Length);
        Limb<T>* columns = arena.Take<Limb<T>>(Reach + Length) + Reach;
        BigInteger expected = 0;
        for (int done = 0; done + Tile <= products; done += Tile)
        {
            for (int i = 0; i < 2 * Tile; i++)
            {
                int signsOfFactor = signs >> (i / Tile * 3);
                int Sign(int place) => ((signsOfFactor >> place) & 1) == 0 ? -1 : 1;
                T Digit(long most, int place) => Doubles.All<T>((most - random.Next(4)) * Sign(place));
                x[i].Set(Digit(mostLow, 0), Digit(mostLow, 1), Digit(mostTop, 2));
            }
            Convolution<T>.AddProduct(columns, x, Tile, y, Tile);
            expected += Value(x, Tile, radix) * Value(y, Tile, radix);
        }

        // In two runs, which must agree on what passes between them.
        int cut = random.Next(1, Length);
        Carries<T> carries = new(radix);
        carries.ToLimbs(columns, limbs, cut);
        carries.ToLimbs(columns + cut, limbs + cut, Length - cut);

        Assert.Equal(expected, Value(limbs, Length, radix));
        for (Limb<T>* limb = limbs; limb < limbs + Length; limb++)
        {
            Assert.InRange(Math.Max(Math.Abs(First(limb->Low)), Math.Abs(First(limb->Middle))), 0, mostLow);
            Assert.InRange(First(limb->Top), -mostTop, mostTop);
        }
    }

    private static long First<T>(T lanes) where T : unmanaged => (long)*(double*)&lanes;

    private static BigInteger Value<T>(Limb<T>* limbs, int count, Radix radix) where T : unmanaged
    {
        BigInteger value = 0;
        for (Limb<T>* limb = limbs + count - 1; limb >= limbs; limb--)
        {
            value = (value << radix.TopBits) + First(limb->Top);
            value = (value << radix.LowBits) + First(limb->Middle);
            value = (value << radix.LowBits) + First(limb->Low);
        }
        return value;
    }
}
