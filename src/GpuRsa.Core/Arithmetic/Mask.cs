namespace GpuRsa.Arithmetic;

/// <summary>
/// A secret condition: all ones or all zeros, so that it selects by arithmetic and never by a branch.
/// </summary>
internal readonly struct Mask
{
    private Mask(uint bits) => Bits = bits;

    public static Mask Set => new(uint.MaxValue);

    public uint Bits { get; }

    /// <summary>Set when the lowest bit of <paramref name="bit"/> is.</summary>
    public static Mask FromBit(uint bit) => new(0 - (bit & 1));

    /// <summary>Zero is the only number that is less than 1.</summary>
    public static Mask IsZero(uint x) => new((uint)(((ulong)x - 1) >> 32));

    public static Mask Equal(uint a, uint b) => IsZero(a ^ b);

    /// <summary>In 64 bits, a − b borrows just when a is less, and that sets all of its upper half.</summary>
    public static Mask Less(uint a, uint b) => new((uint)(((ulong)a - b) >> 32));

    public static Mask operator &(Mask a, Mask b) => new(a.Bits & b.Bits);

    public static Mask operator |(Mask a, Mask b) => new(a.Bits | b.Bits);

    public static Mask operator ~(Mask a) => new(~a.Bits);

    public uint Select(uint ifSet, uint ifClear) => (ifSet & Bits) | (ifClear & ~Bits);

    /// <summary>Each caller says why its bit may become public.</summary>
    public bool IsSetVarTime() => Bits != 0;
}
