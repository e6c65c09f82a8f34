namespace GpuRsa.Arithmetic;

/// <summary>Numbers as 32-bit limbs, least significant first. May leak: lengths, never a value.</summary>
internal static class Limbs
{
    /// <summary>Fills all of <paramref name="limbs"/>. Leading bytes that do not fit must be zero.</summary>
    public static void FromBigEndian(ReadOnlySpan<byte> bytes, Span<uint> limbs)
    {
        limbs.Clear();
        for (int i = 0; i < Math.Min(bytes.Length, 4 * limbs.Length); i++)
            limbs[i / 4] |= (uint)bytes[bytes.Length - 1 - i] << (8 * (i % 4));
    }

    /// <summary>a += b where <paramref name="condition"/> is set. Returns the carry.</summary>
    public static Mask AddIf(Mask condition, Span<uint> a, ReadOnlySpan<uint> b)
    {
        ulong carry = 0;
        for (int i = 0; i < a.Length; i++, carry >>= 32)
            a[i] = (uint)(carry += (ulong)a[i] + (b[i] & condition.Bits));
        return Mask.FromBit((uint)carry);
    }

    /// <summary>a -= b. Returns the borrow.</summary>
    public static Mask Subtract(Span<uint> a, ReadOnlySpan<uint> b)
    {
        long borrow = 0;
        for (int i = 0; i < a.Length; i++, borrow >>= 32)
            a[i] = (uint)(borrow += (long)a[i] - b[i]);
        return Mask.FromBit((uint)borrow);
    }

    /// <summary>-1/x mod 2^32, for odd x.</summary>
    public static uint MinusInverse(uint x)
    {
        uint inverse = x; // Right to 3 bits; each Newton step doubles that.
        for (int i = 0; i < 4; i++)
            inverse *= 2 - x * inverse;
        return 0 - inverse;
    }
}
