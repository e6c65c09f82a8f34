using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Buffers;

namespace GpuRsa.Engine.Powers;

/// <summary>
/// Big-endian numbers end to end. An exponent counts as long as its field, so its leading zeros stay secret.
/// </summary>
internal sealed class SpanPowers(
    PinnedSpan<byte> bases, PinnedSpan<byte> exponents, PinnedSpan<byte> moduli, PinnedSpan<byte> results,
    int modulusLength, int exponentLength)
    : IPowers
{
    public int Count => results.Length / modulusLength;

    public PowerShape Measure(int index)
    {
        ReadOnlySpan<byte> modulus = At(moduli, index, modulusLength);
        if (modulus[^1] % 2 == 0)
            throw IPowers.Refuse("modulus", index, "is even, and must be odd");
        int zeros = LeadingZerosVarTime(modulus);
        int bitsInTopByte = BitOperations.Log2(modulus[zeros]) + 1;
        int modulusBits = 8 * (modulusLength - zeros - 1) + bitsInTopByte;

        // A base is secret, so it is looked at only above its modulus, where a byte that is not zero lengthens the row.
        ReadOnlySpan<byte> aboveModulus = At(bases, index, modulusLength)[..zeros];
        int length = modulusLength - LeadingZerosVarTime(aboveModulus);
        return new(length, MinModulusBits: modulusBits, MaxModulusBits: 8 * length, ExponentBits: 8 * exponentLength);
    }

    public void Read(int index, Span<byte> @base, Span<byte> modulus, Span<byte> exponent)
    {
        At(bases, index, modulusLength)[^@base.Length..].CopyTo(@base);
        At(moduli, index, modulusLength)[^modulus.Length..].CopyTo(modulus);
        At(exponents, index, exponentLength).CopyTo(exponent);
    }

    public void WriteResult(int index, ReadOnlySpan<byte> result)
    {
        Span<byte> field = At(results, index, modulusLength);
        field[..^result.Length].Clear();
        result.CopyTo(field[^result.Length..]);
    }

    /// <summary>An item's number, or the one that all items share.</summary>
    private static Span<byte> At(PinnedSpan<byte> numbers, int index, int length) =>
        numbers.Slice(numbers.Length == length ? 0 : index * length, length);

    /// <summary>Shows a number's length, which is public.</summary>
    private static int LeadingZerosVarTime(ReadOnlySpan<byte> number) =>
        number.IndexOfAnyExcept((byte)0) is >= 0 and var zeros ? zeros : number.Length;
}
