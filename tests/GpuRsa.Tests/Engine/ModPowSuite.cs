using System.Numerics;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialModPow() : ModPowSuite(TestEngines.Sequential);

public sealed class MulticoreModPow() : ModPowSuite(TestEngines.Multicore);

/// <summary>The public <c>ModPow</c> against BigInteger.</summary>
public abstract class ModPowSuite(RsaEngine engine)
{
    private readonly Random _random = new(3);

    [Fact]
    public void AnyOfTheNumbersMayBeShared()
    {
        BigInteger[] bases = [2, 3, 0, 1_000_003], exponents = [65537, 0, 0, 5], moduli = [1_000_003, 1, 7, 15];
        Assert.Equal(bases.Select(b => BigInteger.ModPow(b, 65537, 1_000_003)), engine.ModPow(bases, 65537, 1_000_003));
        Assert.Equal(exponents.Select(e => BigInteger.ModPow(5, e, 23)), engine.ModPow([5], exponents, [23]));
        Assert.Equal(moduli.Select(m => BigInteger.ModPow(5, 77, m)), engine.ModPow([5], [77], moduli));
        IEnumerable<BigInteger> expected = bases.Select((b, i) => BigInteger.ModPow(b, exponents[i], moduli[i]));
        Assert.Equal(expected, engine.ModPow(bases, exponents, moduli));
        Assert.Empty(engine.ModPow([], 3, 5));
    }

    [Fact]
    public void SizesMayBeMixed()
    {
        (int Base, int Exponent, int Modulus)[] sizes =
        [
            (1, 1, 2), (1024, 1024, 1024), (3000, 70, 64), (193, 65, 193), (2048, 17, 2048),
            (16384, 3, 16384), (64, 16384, 64), (5, 64, 1025), (770, 600, 769),
            .. Enumerable.Range(0, 40).Select(_ => (_random.Next(1, 600), _random.Next(1, 200), _random.Next(2, 600))),
        ];
        BigInteger[] bases = [.. sizes.Select(size => Number(size.Base))];
        BigInteger[] exponents = [.. sizes.Select(size => Number(size.Exponent))];
        BigInteger[] moduli = [.. sizes.Select(size => Number(size.Modulus) | 1)];
        IEnumerable<BigInteger> expected = bases.Select((b, i) => BigInteger.ModPow(b, exponents[i], moduli[i]));
        Assert.Equal(expected, engine.ModPow(bases, exponents, moduli));
    }

    [Theory, InlineData(1, 1), InlineData(1, 50), InlineData(50, 1), InlineData(50, 50)]
    public void SpanFormTakesLeadingZerosAndWorksInPlace(int exponentCount, int modulusCount)
    {
        BigInteger[] bases = [0, .. Enumerable.Range(0, 49).Select(_ => Number(_random.Next(1, 561)))];
        BigInteger[] exponents = [.. Enumerable.Range(0, exponentCount).Select(_ => Number(_random.Next(1, 73)))];
        BigInteger[] moduli = [.. Enumerable.Range(0, modulusCount).Select(_ => Number(_random.Next(1, 561)) | 1)];
        BigInteger Power(BigInteger @base, int i) =>
            BigInteger.ModPow(@base, exponents[i % exponentCount], moduli[i % modulusCount]);
        byte[] expected = Pack(bases.Select(Power), 70);
        byte[] numbers = Pack(bases, 70), results = _random.Bytes(numbers.Length);

        engine.ModPow(numbers, Pack(exponents, 9), Pack(moduli, 70), results, exponentLength: 9, modulusLength: 70);
        Assert.Equal(expected, results);
        engine.ModPow(numbers, Pack(exponents, 9), Pack(moduli, 70), numbers, exponentLength: 9, modulusLength: 70);
        Assert.Equal(expected, numbers);
    }

    [Fact]
    public void LargeBatchKeepsItsOrder()
    {
        BigInteger large = Number(300) | 1;
        BigInteger[] bases = [.. Enumerable.Range(0, 9000).Select(i => (BigInteger)i)];
        BigInteger[] moduli = [.. bases.Select(b => b % 1000 == 999 ? large : 2 * b + 101)];
        Assert.Equal(bases.Select((b, i) => BigInteger.ModPow(b, 37, moduli[i])), engine.ModPow(bases, [37], moduli));
        moduli[8999] = 4;
        ArgumentException refusal = Assert.Throws<ArgumentException>(() => engine.ModPow(bases, [37], moduli));
        Assert.Contains("item 8999 is even", refusal.Message);
    }

    private static byte[] Pack(IEnumerable<BigInteger> numbers, int length) =>
        [.. numbers.SelectMany(number => TestKeys.Bytes(number, length))];

    private BigInteger Number(int bits) =>
        TestKeys.Number(_random.Bytes(bits / 8 + 1)) % (BigInteger.One << bits) | BigInteger.One << (bits - 1);
}
