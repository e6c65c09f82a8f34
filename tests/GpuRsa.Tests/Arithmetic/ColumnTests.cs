using System.Numerics;
using System.Runtime.Intrinsics.X86;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Cpu.Lanes.Tiled;

namespace GpuRsa.Tests.Arithmetic;

/// <summary>
/// Fills a column with as many of the largest products as it claims to hold, which no whole multiplication can be made
/// to do.
/// </summary>
public sealed unsafe class ColumnTests
{
    // More than the longest modulus needs.
    private const int MostProducts = 1400;

    [Fact]
    public void AColumnHoldsWhatItClaims()
    {
        Strain<ScalarColumns, long, ScalarConstants>();
        if (Avx512DQ.IsSupported)
            Strain<TwinColumns, Twin, TwinConstants>();
    }

    private static void Strain<TColumns, TLimb, TConstants>()
        where TColumns : struct, IColumns<TLimb, TConstants> where TLimb : unmanaged where TConstants : unmanaged
    {
        Random random = new(1);
        using Arena arena = new(1 << 16);
        for (int bits = 24; TColumns.Holds(2 * TColumns.Tile, bits); bits++)
        {
            int products = Enumerable.Range(1, MostProducts).Last(count => TColumns.Holds(count, bits));
            for (int trial = 0; trial < 40; trial++, arena.Dispose())
                Trial<TColumns, TLimb, TConstants>(products / TColumns.Tile - 1, bits, random, arena);
        }
    }

    // So many products of two tiles, and one of a quotient and a modulus, must come out exactly.
    private static void Trial<TColumns, TLimb, TConstants>(int times, int bits, Random random, Arena arena)
        where TColumns : struct, IColumns<TLimb, TConstants> where TLimb : unmanaged where TConstants : unmanaged
    {
        int tile = TColumns.Tile;
        long half = 1L << (bits - 1);
        long Large() => half - 1 - 2 * random.Next(8);
        long* digits = arena.Take<long>(Digits.Lanes);
        Span<long> lanes = new(digits, Digits.Lanes);

        // Both a limb and minus its inverse are large.
        long inverse = Large();
        long unsignedLowest = (long)BigInteger.ModPow(2 * half - inverse, half - 1, 2 * half);
        long lowest = (unsignedLowest << (64 - bits)) >> (64 - bits);
        TConstants* constants = arena.Take<TConstants>(1);
        lanes.Fill(inverse);
        *constants = TColumns.Prepare(bits, digits);
        TLimb* x = arena.Take<TLimb>(7 * tile), y = x + tile, modulus = y + tile;
        TLimb* quotient = modulus + tile, result = quotient + tile;
        for (int i = 0, sign = random.Next(2) * 2 - 1; i < 3 * tile; i++)
        {
            lanes.Fill(x + i == modulus ? lowest : i < tile ? sign * Large() : Large());
            x[i] = TColumns.ToLimb(digits);
        }

        TColumns columns = default;
        for (int i = 0; i < times; i++)
            columns.AddProduct(x, y);
        columns.Reduce(quotient, modulus, constants);
        columns.Advance();
        columns.AddOverhang(quotient, modulus);
        for (int i = 0; i < 3; i++, columns.Advance())
            columns.WriteLimbs(result + i * tile, constants);

        BigInteger Value(TLimb* limbs, int count)
        {
            BigInteger value = 0;
            while (--count >= 0)
            {
                TColumns.ToDigits(limbs + count, digits);
                value = (value << bits) + *digits;
            }
            return value;
        }

        BigInteger expected = times * Value(x, tile) * Value(y, tile) + Value(quotient, tile) * Value(modulus, tile);
        BigInteger actual = Value(result, 3 * tile) << (tile * bits);
        Assert.True(expected == actual, $"{typeof(TColumns).Name}: {times} tiles of {bits}-bit limbs");
        for (int i = 0; i < tile; i++)
            Assert.InRange(BigInteger.Abs(Value(quotient + i, 1)), 0, half);
        for (int i = 0; i < 3 * tile; i++)
            Assert.InRange(BigInteger.Abs(Value(result + i, 1)), 0, half);
    }
}
