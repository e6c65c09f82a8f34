using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo;

/// <summary>Exponentiations of 512 bits, as the rows that a back end takes, with BigInteger's results.</summary>
internal sealed class PowerBatch : IRowJob
{
    private const int Length = Variant.Bits / 8;

    private readonly byte[] _rows, _expected, _results;

    /// <param name="count">How many.</param>
    /// <param name="oneKey">Whether they share a modulus and an exponent, as one half of an RSA batch does.</param>
    public PowerBatch(int count, bool oneKey)
    {
        BigInteger[] bases = SeededNumbers.Odd(Variant.Bits - 1, seed: 1);
        BigInteger[] moduli = SeededNumbers.Odd(Variant.Bits, seed: 2);
        BigInteger[] exponents = SeededNumbers.Odd(Variant.Bits, seed: 3);
        if (oneKey)
        {
            Array.Fill(moduli, moduli[0]);
            Array.Fill(exponents, exponents[0]);
        }

        IEnumerable<BigInteger> inputs = bases.SelectMany((x, i) => (BigInteger[])[x, moduli[i], exponents[i]]);
        IEnumerable<BigInteger> powers = bases.Select((x, i) => BigInteger.ModPow(x, exponents[i], moduli[i]));
        _rows = SeededNumbers.Tile(inputs, Length, 3 * count);
        _expected = SeededNumbers.Tile(powers, Length, count);
        _results = new byte[_expected.Length];
    }

    public static PowerShape Shape { get; } = new(Length, Variant.Bits, Variant.Bits, Variant.Bits);

    public static Work Work { get; } = new(Shape);

    public int Count => _results.Length / Length;

    public bool IsRight() => _results.SequenceEqual(_expected);

    public void Fill(int first, Span<byte> rows) => _rows.AsSpan(first * Shape.InputLength, rows.Length).CopyTo(rows);

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed) =>
        rows.CopyTo(_results.AsSpan(first * Length));
}
