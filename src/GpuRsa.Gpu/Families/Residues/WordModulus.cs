using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Montgomery arithmetic modulo one prime of a base, which is below 2^31, for the kernels before and after an
/// exponentiation. W is 2^32. May leak: lengths, never a value.
/// </summary>
internal readonly struct WordModulus(uint prime)
{
    private readonly uint _minusInverse = Limbs.MinusInverse(prime);

    /// <summary>t/W, fully reduced, for a t below W times the prime.</summary>
    public uint Reduce(ulong t) => Trim(ReduceLoosely(t));

    /// <summary>a·b/W, where b is below the prime.</summary>
    public uint Multiply(uint a, uint b) => Reduce((ulong)a * b);

    /// <summary>
    /// A number divided by W^<paramref name="limbs"/>: each step adds the next limb and divides by W.
    /// </summary>
    public uint Remainder(ArrayView<uint> memory, int number, int limbs)
    {
        uint sum = 0;
        for (int i = 0; i < limbs; i += 4)
        {
            FourWords next = RowOps.Load<FourWords>(ref memory[number + i]);
            sum = ReduceLoosely((ulong)sum + next.First);
            sum = ReduceLoosely((ulong)sum + next.Second);
            sum = ReduceLoosely((ulong)sum + next.Third);
            sum = ReduceLoosely((ulong)sum + next.Fourth);
        }
        return Trim(sum);
    }

    /// <summary>
    /// W²/x, or zero if x is zero. By Fermat's little theorem, a number's inverse is its power to the prime less 2.
    /// Montgomery's products treat x as x/W, and return their result times W. The exponent is odd, so bit 0 is set.
    /// </summary>
    public uint Invert(uint x)
    {
        uint power = x;
        for (int bit = 1; bit < 31; bit++)
        {
            x = Multiply(x, x);
            power = Mask.FromBit((prime - 2) >> bit).Select(Multiply(power, x), power);
        }
        return power;
    }

    /// <summary>Fully reduces a word that is below twice the prime.</summary>
    private uint Trim(uint x)
    {
        uint difference = x - prime;
        uint wasBelow = (uint)((int)difference >> 31);
        return difference + (prime & wasBelow);
    }

    /// <summary>Below t/W plus the prime.</summary>
    private uint ReduceLoosely(ulong t)
    {
        uint quotient = (uint)t * _minusInverse;
        return (uint)((t + (ulong)quotient * prime) >> 32);
    }
}
