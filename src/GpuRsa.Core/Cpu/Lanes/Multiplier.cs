using System.Runtime.Intrinsics;

namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// Computes a·b/R mod N in up to eight lanes, each under its own odd modulus N. This product is all that one kind of
/// processor must supply: <see cref="Montgomery"/> builds the rest of RSA's arithmetic from it.
/// For one thread. May leak: lengths and the count of lanes in use, never a value.
/// </summary>
/// <remarks>
/// <para>
/// R is 2^(DigitCount·DigitBits), and is at least eight times the largest modulus. Numbers come and go as
/// <see cref="Digits"/> of that count and width. In between they are each a <see cref="Number"/>, whose limbs may have
/// any width, with signs or without.
/// </para>
/// <para>
/// A product need not be fully reduced, since that would take a comparison and a subtraction every time. Instead each
/// multiplier has a bound of its own, such as N in size or 5N, and shows that a product stays within it.
/// </para>
/// </remarks>
/// <param name="digitCount">The digits in R.</param>
/// <param name="digitBits">At most <see cref="Digits.MostBits"/>.</param>
/// <param name="arena">Holds all that it computes.</param>
internal abstract unsafe class Multiplier(int digitCount, int digitBits, Arena arena)
{
    /// <summary>R is at least 2^SpareBits times any modulus.</summary>
    public const int SpareBits = 3;

    public int DigitCount { get; } = digitCount;

    public int DigitBits { get; } = digitBits;

    /// <summary>The vectors that <see cref="Pack"/> writes.</summary>
    public virtual int PackedCount => DigitCount;

    protected Arena Arena { get; } = arena;

    /// <summary>Makes room for a number in each lane.</summary>
    public abstract Number* NewNumber();

    /// <summary>Makes room for <see cref="Moduli.Constants"/>.</summary>
    public abstract void* NewConstants();

    public virtual PowerTable NewTable() => new ScannedTable(this, Arena);

    /// <summary>Works out the moduli's constants from their values. Every method below needs them.</summary>
    public abstract void SetConstants(in Moduli moduli);

    /// <summary>Sets a number from digits that lie from −N to R − 1.</summary>
    public abstract void Import(Number* number, Digits digits, in Moduli moduli);

    /// <summary>Sets digits to a number from −N to N − 1 that is congruent to a product.</summary>
    public abstract void Export(Number* product, Digits digits, in Moduli moduli);

    /// <summary>
    /// Writes a product for a <see cref="ScannedTable"/>, in a form that is short and quick to read back. Each lane's
    /// number must lie in its own lane of every vector.
    /// </summary>
    public virtual void Pack(Number* product, Vector512<long>* packed, in Moduli moduli) =>
        Export(product, new(packed, DigitCount, DigitBits), moduli);

    public virtual void Unpack(Number* product, Vector512<long>* packed, in Moduli moduli) =>
        Import(product, new(packed, DigitCount, DigitBits), moduli);

    /// <summary>product = a·b/R mod N. Any of the three may be the same.</summary>
    /// <remarks>
    /// One factor is an earlier product, or was imported from −N to N. The other is an earlier product, or was imported
    /// from −N to R/7. There is one more case, for <see cref="Montgomery.Shorten"/>: any number that was imported may
    /// be multiplied by 1, and its export may then also be N.
    /// </remarks>
    public abstract void Multiply(Number* product, Number* a, Number* b, in Moduli moduli);
}
