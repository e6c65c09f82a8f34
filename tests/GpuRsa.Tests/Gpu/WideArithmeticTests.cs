using System.Numerics;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu;

/// <summary>The instruction sequences of the tensor kernel's products, which differ by length.</summary>
public sealed class WideArithmeticTests
{
    [Theory, InlineData(16), InlineData(32), InlineData(48)]
    public void ProductsAgreeWithBigInteger(int words)
    {
        Random random = new(words);
        int bits = 32 * words;
        BigInteger ones = HardNumbers.Ones(bits), low = HardNumbers.Ones(bits / 2);
        BigInteger[] numbers =
        [
            0, 1, ones, ones - 1, low, ones - low, low + 2,
            .. Enumerable.Range(0, 24).Select(i => i % 4 == 0 ? random.Bits(bits) : random.Runs(bits)),
        ];
        Word[] Row(BigInteger number) => [.. Enumerable.Range(0, words).Select(i => WordOf(number, i))];
        foreach (BigInteger a in numbers)
        {
            Assert.Equal(a * a, Number(new Machine().Square(Row(a))));
            Assert.All(numbers, b => Assert.Equal(a * b, Number(new Machine().Multiply(Row(a), Row(b)))));
        }
    }

    private static Word WordOf(BigInteger number, int index) => (uint)((number >> (32 * index)) & uint.MaxValue);

    private static BigInteger Number(IEnumerable<Word> words) =>
        words.Reverse().Aggregate(BigInteger.Zero, (high, word) => (high << 32) | word.Value);
}
