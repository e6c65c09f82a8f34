using System.Runtime.Intrinsics;

namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// Holds x^0 to x^15 for each lane's base x, for <see cref="Montgomery.Raise"/>. A <em>window</em> is four bits of an
/// exponent, and names one of those entries. It is secret, and an address would show in the cache, so a look-up reads
/// every entry and keeps one under a mask.
/// </summary>
/// <remarks>A window is passed in the low four bits of its lane. The bits above are ignored.</remarks>
internal abstract unsafe class PowerTable
{
    /// <summary>A wider window saves fewer products than its longer look-up costs.</summary>
    public const int WindowBits = 4;

    public const int Size = 1 << WindowBits;

    public abstract void Set(int entry, Number* product, in Moduli moduli);

    /// <summary>number = the entry that the window names.</summary>
    public abstract void Get(Number* number, Vector512<long>* window, in Moduli moduli);

    /// <summary>
    /// power = power^16 times the entry that the window names. The table does the four squares itself, so that it can
    /// overlap them with the look-up.
    /// </summary>
    public abstract void Step(Number* power, Vector512<long>* window, in Moduli moduli);
}
