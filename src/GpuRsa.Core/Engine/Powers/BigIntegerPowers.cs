using System.Numerics;
using GpuRsa.Backends;

namespace GpuRsa.Engine.Powers;

internal sealed class BigIntegerPowers(BigInteger[] bases, BigInteger[] exponents, BigInteger[] moduli) : IPowers
{
    public BigInteger[] Results { get; } =
        new BigInteger[IPowers.CountOf(bases.Length, exponents.Length, moduli.Length)];

    public int Count => Results.Length;

    public PowerShape Measure(int index)
    {
        int baseBits = Bits(bases, index, "base");
        int exponentBits = Bits(exponents, index, "exponent");
        int modulusBits = Bits(moduli, index, "modulus");
        if (At(moduli, index).IsEven)
            throw IPowers.Refuse("modulus", index, "is even, and must be odd");
        int bits = Math.Max(baseBits, modulusBits);
        return new(
            ModulusLength: (bits + 7) / 8,
            MinModulusBits: modulusBits,
            MaxModulusBits: bits,
            ExponentBits: Math.Max(exponentBits, 1));
    }

    public void Read(int index, Span<byte> @base, Span<byte> modulus, Span<byte> exponent)
    {
        Write(At(bases, index), @base);
        Write(At(moduli, index), modulus);
        Write(At(exponents, index), exponent);
    }

    public void WriteResult(int index, ReadOnlySpan<byte> result) =>
        Results[index] = new(result, isUnsigned: true, isBigEndian: true);

    private static BigInteger At(BigInteger[] numbers, int index) => numbers[numbers.Length == 1 ? 0 : index];

    private static int Bits(BigInteger[] numbers, int index, string what)
    {
        BigInteger number = At(numbers, index);
        if (number.Sign < 0)
            throw IPowers.Refuse(what, index, "is negative");
        long bits = number.GetBitLength();
        if (bits > IPowers.MaxBits)
            throw IPowers.Refuse(what, index, $"is longer than the limit of {IPowers.MaxBits} bits");
        return (int)bits;
    }

    private static void Write(BigInteger number, Span<byte> bytes)
    {
        int zeros = bytes.Length - number.GetByteCount(isUnsigned: true);
        bytes[..zeros].Clear();
        number.TryWriteBytes(bytes[zeros..], out _, isUnsigned: true, isBigEndian: true);
    }
}
