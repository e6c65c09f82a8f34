using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using GpuRsa.Buffers;

namespace GpuRsa.Generation;

/// <summary>Strikes out, from the numbers start, start + 4, start + 8 and on, those that cannot be an RSA prime. Variable time.</summary>
internal sealed class PrimeSieve
{
    public const int Step = 4, PublicExponent = 65537;

    private readonly double[] _divisors, _reciprocals;

    /// <summary>The depth at which one more divisor costs about what it saves in exponentiations.</summary>
    public PrimeSieve(int bits)
    {
        List<double> divisors = [PublicExponent];
        bool[] composite = new bool[Math.Min(bits * bits / 4, 1 << 20)];
        for (int prime = 3; prime < composite.Length; prime += 2)
        {
            if (composite[prime])
                continue;
            divisors.Add(prime);
            for (long multiple = (long)prime * prime; multiple < composite.Length; multiple += 2 * prime)
                composite[multiple] = true;
        }
        _divisors = [.. divisors.Take(divisors.Count / Vector<double>.Count * Vector<double>.Count)];
        _reciprocals = [.. _divisors.Select(divisor => 1 / divisor)];
    }

    /// <summary>Marks each number that has a small factor, or is 1 modulo the public exponent, which then has no inverse.</summary>
    /// <param name="start">Big-endian, in whole 32-bit words.</param>
    /// <param name="struck">A flag for each number.</param>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public void StrikeVarTime(ReadOnlySpan<byte> start, Span<bool> struck)
    {
        using Scratch scratch = new(_divisors.Length, sizeof(double));
        Span<double> remainders = scratch.As<double>();
        for (; !start.IsEmpty; start = start[sizeof(uint)..])
            Append(remainders, BinaryPrimitives.ReadUInt32BigEndian(start));
        remainders[0]--;

        struck.Clear();
        for (int i = 0; i < remainders.Length; i++)
        {
            // Solves remainder + 4·index = 0 by halving twice.
            int divisor = (int)_divisors[i], index = -(int)remainders[i];
            index += index >> 31 & divisor;
            index = (index + (-(index & 1) & divisor)) >> 1;
            index = (index + (-(index & 1) & divisor)) >> 1;
            for (; index < struck.Length; index += divisor)
                struck[index] = true;
        }
    }

    // A remainder is signed and about half its divisor at most, so all this stays below 2^53, where doubles are exact.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private void Append(Span<double> remainders, uint word)
    {
        for (int i = 0; i < remainders.Length; i += Vector<double>.Count)
        {
            Vector<double> x = new Vector<double>(remainders[i..]) * (1L << 32) + new Vector<double>(word);
            (x - Vector.Round(x * new Vector<double>(_reciprocals, i)) * new Vector<double>(_divisors, i)).CopyTo(remainders[i..]);
        }
    }
}
