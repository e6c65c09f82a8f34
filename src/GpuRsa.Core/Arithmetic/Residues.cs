namespace GpuRsa.Arithmetic;

/// <summary>
/// Bit-at-a-time arithmetic modulo an odd number, for building a key's tables. A residue is below the modulus
/// and has as many limbs. May leak: lengths and shift counts, never a value.
/// </summary>
internal static class Residues
{
    /// <summary>x = x·2^bits. A negative count divides.</summary>
    public static void Shift(Span<uint> x, int bits, ReadOnlySpan<uint> modulus)
    {
        for (int i = 0; i < bits; i++)
            Double(x, 0, modulus);
        for (int i = 0; i > bits; i--)
            Halve(x, modulus);
    }

    /// <summary>x = a big-endian number of any length.</summary>
    public static void Reduce(Span<uint> x, ReadOnlySpan<byte> number, ReadOnlySpan<uint> modulus)
    {
        x.Clear();
        foreach (byte part in number)
        {
            for (int bit = 7; bit >= 0; bit--)
                Double(x, (uint)(part >> bit) & 1, modulus);
        }
    }

    /// <summary>x = 2^power.</summary>
    public static void PowerOfTwo(Span<uint> x, int power, ReadOnlySpan<uint> modulus)
    {
        Reduce(x, [1], modulus);
        Shift(x, power, modulus);
    }

    private static void Double(Span<uint> x, uint carry, ReadOnlySpan<uint> modulus)
    {
        for (int i = 0; i < x.Length; i++)
            (x[i], carry) = (x[i] << 1 | carry, x[i] >> 31);
        Limbs.AddIf(Limbs.Subtract(x, modulus) & ~Mask.FromBit(carry), x, modulus);
    }

    private static void Halve(Span<uint> x, ReadOnlySpan<uint> modulus)
    {
        uint carry = Limbs.AddIf(Mask.FromBit(x[0]), x, modulus).Bits;
        for (int i = x.Length - 1; i >= 0; i--)
            (x[i], carry) = (x[i] >> 1 | carry << 31, x[i]);
    }
}
