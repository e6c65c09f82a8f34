using System.Buffers.Binary;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;
using GpuRsa.Buffers;

namespace GpuRsa.Generation;

/// <summary>
/// Strikes out, from the numbers start, start + 4, start + 8 and on, those that cannot be an RSA prime. Variable time.
/// </summary>
/// <remarks>
/// The start's remainder by a small prime tells which step is the first that the prime divides. From there on, 3
/// divides every third, 5 every fifth, and so on. So one long division for each small prime serves every step.
/// </remarks>
internal sealed class PrimeSieve
{
    public const int Step = 4, PublicExponent = 65537;

    /// <summary>The public exponent, and then the small odd primes, as far as they fill whole vectors.</summary>
    private readonly double[] _divisors;
    private readonly double[] _reciprocals;

    public PrimeSieve(int bits)
    {
        // At this depth one more divisor costs about what it saves in exponentiations.
        int limit = Math.Min(bits * bits / 4, 1 << 20);
        List<double> divisors = [PublicExponent];
        bool[] isComposite = new bool[limit];
        for (int prime = 3; prime < limit; prime += 2)
        {
            if (isComposite[prime])
                continue;
            divisors.Add(prime);
            for (long multiple = (long)prime * prime; multiple < limit; multiple += 2 * prime)
                isComposite[multiple] = true;
        }
        int wholeVectors = divisors.Count / Vector<double>.Count;
        _divisors = [.. divisors.Take(wholeVectors * Vector<double>.Count)];
        _reciprocals = [.. _divisors.Select(divisor => 1 / divisor)];
    }

    /// <summary>
    /// Marks each number that has a small factor. It also marks each that is 1 modulo the public exponent, since e
    /// would then have no inverse modulo p − 1.
    /// </summary>
    /// <param name="start">Big-endian, in whole 32-bit words.</param>
    /// <param name="struck">A flag for each number.</param>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void StrikeVarTime(ReadOnlySpan<byte> start, Span<bool> struck)
    {
        Debug.Assert(start.Length % sizeof(uint) == 0);
        using Scratch scratch = new(_divisors.Length, sizeof(double));
        Span<double> remainders = scratch.As<double>();
        for (; !start.IsEmpty; start = start[sizeof(uint)..])
            Append(remainders, BinaryPrimitives.ReadUInt32BigEndian(start));
        remainders[0]--; // For the public exponent, it is start − 1 that must not be a multiple.

        struck.Clear();
        for (int i = 0; i < remainders.Length; i++)
        {
            // The first step at which remainder + 4·step is a multiple is −remainder/4, modulo the divisor.
            int divisor = (int)_divisors[i];
            int negated = -(int)remainders[i];
            negated += (negated >> 31) & divisor;
            for (int step = Halve(Halve(negated, divisor), divisor); step < struck.Length; step += divisor)
                struck[step] = true;
        }
    }

    /// <summary>x/2 modulo an odd divisor: adding that makes an odd x even. A branch would be mispredicted.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static int Halve(int x, int divisor) => (x + (-(x & 1) & divisor)) >> 1;

    /// <summary>Takes one step of long division by every divisor, bringing down the next word.</summary>
    /// <remarks>
    /// The quotient is rounded to the nearest, so a remainder has a sign, and is at most about half its divisor in
    /// size. All of this then stays below 2^53, where doubles are exact.
    /// </remarks>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Append(Span<double> remainders, uint word)
    {
        for (int i = 0; i < remainders.Length; i += Vector<double>.Count)
        {
            Vector<double> dividend = new Vector<double>(remainders[i..]) * (1L << 32) + new Vector<double>(word);
            Vector<double> quotient = Vector.Round(dividend * new Vector<double>(_reciprocals, i));
            Vector<double> remainder = dividend - quotient * new Vector<double>(_divisors, i);
            remainder.CopyTo(remainders[i..]);
        }
    }
}
