using System.Numerics;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Emitted;

/// <summary>
/// Each form's products against BigInteger, at every size that is emitted, with the largest operands that it allows.
/// </summary>
public sealed unsafe class EmittedProductTests
{
    [Theory]
    [InlineData(Form.Batch, 8)]
    [InlineData(Form.SpreadWithIfma, 1), InlineData(Form.SpreadWithIfma, 2)]
    [InlineData(Form.SpreadWithoutIfma, 1), InlineData(Form.SpreadWithoutIfma, 2)]
    public void AChainOfProductsIsCongruentAndInRange(Form form, int lanes)
    {
        using Arena arena = new(1 << 20);
        foreach (int bits in TestKinds.Sizes)
        {
            LaneKind kind = TestKinds.Of(form, TestKinds.BestLoader(form));
            Random random = new(bits);
            BigInteger[] moduli =
            [
                HardNumbers.Ones(bits), random.Bits(bits).AsModulus(bits), random.Runs(bits).AsModulus(bits), 1, 3,
                BigInteger.Zero.AsModulus(bits), HardNumbers.Ones(bits) - 2 * HardNumbers.Ones(51),
                random.Bits(bits / 2) | 1,
            ];
            foreach (BigInteger[] some in moduli.Take(bits <= 4096 ? moduli.Length : lanes).Chunk(lanes))
                Check(kind.Create(bits, lanes, arena), some, arena);
            arena.Dispose();
        }
    }

    // No known factors take a product as high as its derived bound, so a number of that size is put in its place.
    [Theory, InlineData(Form.Batch, 5), InlineData(Form.SpreadWithIfma, 33), InlineData(Form.SpreadWithoutIfma, 33)]
    public void AnExportReducesTheLargestProductThatTheBoundAllows(Form form, int boundInModuli)
    {
        const int Bits = 1024;
        using Arena arena = new(1 << 20);
        Multiplier multiplier = TestKinds.Of(form, TestKinds.BestLoader(form)).Create(Bits, 1, arena);
        Digits NewDigits() => new(arena, multiplier.DigitCount, multiplier.DigitBits);
        BigInteger n = HardNumbers.Ones(Bits);
        Moduli moduli = new(NewDigits(), default, multiplier.NewConstants(), lanes: 1);
        moduli.Values.Set(0, n);
        multiplier.SetConstants(moduli);

        Digits digits = NewDigits();
        Number* product = multiplier.NewNumber();
        digits.Set(0, boundInModuli * n - 1);
        multiplier.Import(product, digits, moduli);
        multiplier.Export(product, digits, moduli);
        Assert.Contains(digits.Value(0), (BigInteger[])[-1, n - 1]);
    }

    private static void Check(Multiplier multiplier, BigInteger[] values, Arena arena)
    {
        int rBits = multiplier.DigitCount * multiplier.DigitBits;
        BigInteger largest = HardNumbers.Ones(rBits - Multiplier.SpareBits);
        Digits digits = new(arena, multiplier.DigitCount, multiplier.DigitBits);
        void Set(Digits number, Func<BigInteger, BigInteger> fromModulus)
        {
            for (int lane = 0; lane < values.Length; lane++)
                number.Set(lane, fromModulus(values[lane]));
        }

        Digits room = new(arena, digits.Count, digits.Bits);
        Moduli moduli = new(room, default, multiplier.NewConstants(), values.Length);
        Set(moduli.Values, n => n);
        multiplier.SetConstants(moduli);
        Number* x = multiplier.NewNumber(), y = multiplier.NewNumber(), z = multiplier.NewNumber();
        Set(digits, n => n - 1);
        multiplier.Import(x, digits, moduli);
        Set(digits, _ => largest);
        multiplier.Import(y, digits, moduli);

        // Each way in which the three may coincide, on products that have not been reduced.
        multiplier.Multiply(x, x, y, moduli);
        multiplier.Multiply(z, x, x, moduli);
        multiplier.Multiply(z, z, z, moduli);
        multiplier.Multiply(y, z, y, moduli);
        multiplier.Export(y, digits, moduli);

        for (int lane = 0; lane < values.Length; lane++)
        {
            BigInteger n = values[lane], result = digits.Value(lane);
            BigInteger product = BigInteger.ModPow((n - 1) * largest, 4, n) * largest;
            Assert.True((((result << (8 * rBits)) - product) % n).IsZero,
                $"R of {rBits} bits, lane {lane}: not congruent");
            Assert.InRange(result, -n, n - 1);
        }
    }
}
