using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Doubles;

/// <summary>52-bit limbs on the FP64 units, for cards where those are fast.</summary>
/// <remarks>
/// An integer multiplier takes 32 bits at a time, and a double 52, so a long product needs far fewer instructions this
/// way. <see cref="DoubleLimbs"/> has the product of two limbs, and <see cref="DoubleRing{TRow}"/> the whole method.
///
/// It is chosen for large batches on data-centre cards that have no integer tensor cores, the P100 and V100. Later
/// ones get it for some batches of RSA-8192, and the A100 for RSA-1024 under many keys. It is also the method of
/// Emmart, Zheng and Weems, whose results the benchmarks reproduce.
/// </remarks>
internal sealed record DoubleShape(int Limbs, int Team) : LimbShape("Doubles", Limbs, Team)
{
    /// <summary>The columns of a longer number would overflow. See <see cref="DoubleOps"/>.</summary>
    private const int MostLimbs = 320;

    public static IReadOnlyList<DoubleShape> All { get; } =
    [
        .. from limbs in (int[])[5, 10, 15, 20]
           from team in Teams
           where limbs * team <= MostLimbs && (team == 1 || DoubleLimbs.AllowsTeam(limbs))
           select new DoubleShape(limbs, team),
    ];

    /// <summary>R must exceed four times the modulus.</summary>
    public override int MaxModulusBits => RadixBits - 2;

    protected override int LimbBits => DoubleLimbs.Bits;

    /// <summary>The three terms are for products of limbs, for reduction steps, and for settling carries.</summary>
    protected override double WarpCycles => Limbs * (Team * (16 * Limbs + 15) + 95);

    protected override int MaxWindow => (Team, Limbs * Team) switch
    {
        (1, _) => 3,
        (_, <= 40) => 4,
        _ => 5,
    };

    public override bool Suits(CardTraits card)
    {
        // On Volta and Ampere, 20 limbs spill even with 255 registers.
        bool spills = Limbs == 20 && card.Generation is (7 or 8);
        return card.FastDoubles && !spills && base.Suits(card);
    }

    public override KernelCode Power(CardTraits card) => Code(card, typeof(DoubleRing<>), nameof(DoubleRing<>.Power));

    protected override int ResidentThreads(CardTraits card) => Limbs switch
    {
        <= 5 => 512,
        <= 10 => 384,
        _ => 256,
    };
}
