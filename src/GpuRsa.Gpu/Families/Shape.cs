using GpuRsa.Gpu.Ptx;
using GpuRsa.Keys;

namespace GpuRsa.Gpu.Families;

/// <summary>
/// One way to raise numbers to secret exponents, and all that a plan knows of it. A family is a folder with a subclass
/// of this, which owns its kernels, their costs, and any tables and conversions that they need. A shape is one of a
/// family's sizes: so many limbs in each of so many threads.
/// </summary>
/// <param name="Family">A name for reports and tests.</param>
/// <param name="Limbs">In each thread. A kernel is compiled for this.</param>
/// <param name="Team">Threads for each number.</param>
internal abstract record Shape(string Family, int Limbs, int Team)
{
    /// <summary>About 60 ms on an H100. A card ten times slower still stays clear of a desktop's watchdog.</summary>
    private const double CyclesInLaunch = 1e8;

    public abstract int MaxModulusBits { get; }

    /// <summary>Bases are to arrive multiplied by 2 to this, modulo their modulus. Zero asks for plain ones.</summary>
    public abstract int RadixBits { get; }

    /// <summary>Words that depend on no key. They lie at the start of every chunk's buffer.</summary>
    public virtual ReadOnlySpan<uint> Constants => [];

    /// <summary>
    /// Whether it turns some moduli down, by <see cref="TakesVarTime"/> or at <see cref="Script.DeclinedAt"/>.
    /// Their items go to a shape that turns none down.
    /// </summary>
    public virtual bool MayDecline => false;

    /// <summary>Whether the card can run it, and run it well.</summary>
    public abstract bool Suits(CardTraits card);

    /// <summary>
    /// So many neighbouring items, counted from the first, must have one modulus. Each key's run is padded to a
    /// multiple of this. Only a shape that answers 1 serves <c>ModPow</c>, and <see cref="Script.OneKey"/> asks for a
    /// whole chunk.
    /// </summary>
    public virtual int ItemsPerModulus(CardTraits card) => 1;

    /// <summary>The answer shows in the speed, so each family says what that reveals about a key.</summary>
    public virtual bool TakesVarTime(PrivateNumbers key) => true;

    /// <summary>The cycles that the card takes for one modular multiplication of each of so many numbers.</summary>
    public abstract double Cycles(CardTraits card, long count);

    /// <summary>
    /// What to multiply <see cref="Cycles"/> by for exponents of this length. A shape's conversions are shared among
    /// its multiplications, so they weigh more under a short exponent.
    /// </summary>
    public virtual double CostFactor(int exponentBits) => 1;

    /// <summary>How many numbers fill the card once. A private operation is two numbers.</summary>
    public abstract int Wave(CardTraits card);

    /// <summary>How many windows of an exponent one launch may take. Each is its squarings and one product.</summary>
    public int WindowsInLaunch(CardTraits card, int window)
    {
        double windowCycles = (window + 1) * Cycles(card, Wave(card));
        return Math.Max(1, (int)(CyclesInLaunch / windowCycles));
    }

    /// <summary>The kernels of its own that it launches, for the checks that every kernel must pass.</summary>
    public abstract IEnumerable<KernelCode> Kernels(CardTraits card);

    /// <summary>
    /// Adds the launches that raise the values, with those that build its tables and convert in and out.
    /// </summary>
    public abstract void Raise(Script script, Powers powers);

    public sealed override string ToString() => $"{Family} {Limbs}x{Team}";
}
