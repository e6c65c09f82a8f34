namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// An odd modulus N in each of the first few lanes, with what is worked out from it. The caller loads
/// <see cref="Values"/>, and <see cref="Montgomery.Prepare"/> fills in the rest. All three lie in an arena, so a copy
/// of this struct shares them.
/// </summary>
internal readonly unsafe struct Moduli(Digits values, Digits rSquared, void* constants, int lanes)
{
    public Digits Values { get; } = values;

    /// <summary>R² modulo each, from −N to N − 1.</summary>
    public Digits RSquared { get; } = rSquared;

    /// <summary>What the <see cref="Multiplier"/> has worked out from the values, in a layout of its own.</summary>
    public void* Constants { get; } = constants;

    /// <summary>The lanes in use. Arithmetic may skip the others, or leave nonsense in them.</summary>
    public int Lanes { get; } = lanes;

    /// <summary>The same moduli, with only the first so many lanes in use.</summary>
    public Moduli First(int count)
    {
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, Lanes); // Numbers have room for no more.
        return new(Values, RSquared, Constants, count);
    }
}
