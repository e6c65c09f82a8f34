using System.Collections.Concurrent;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Numbers as residues modulo primes of about 30 bits, with all quadratic work on the tensor cores. A quad of threads
/// holds two numbers. docs/residues.md derives the method.
/// </summary>
/// <param name="Bits">Of the longest modulus.</param>
/// <param name="OwnMatrix">
/// Whether a group's items share a modulus that is built into a matrix, which is faster.
/// </param>
internal record ResidueShape(int Bits, bool OwnMatrix)
    : Shape(OwnMatrix ? "OwnMatrixResidues" : "Residues", ResidueSystem.SlotsFor(Bits), ByteMatrix.Quad)
{
    /// <summary>
    /// A GeForce's tensor cores do 1,024 byte products a cycle in a multiprocessor, where <c>mma.sync</c> does about
    /// 2,500 on an H100. Those products are under half of an H100's time, so the whole is estimated to slow by this.
    /// A card with slow doubles is taken to be such a one.
    /// </summary>
    private const double ConsumerCardFactor = 1.7;

    /// <summary>At every size, converting in and out takes about as long as so many bits of an exponent.</summary>
    private const double ConversionBits = 100;

    private static readonly ConcurrentDictionary<(int Bits, bool OwnMatrix), Lazy<(uint[], ResidueBounds)>> Systems =
        new();

    private static readonly ConcurrentDictionary<ResidueLayout, ResidueCode> Codes = new();

    public static IReadOnlyList<ResidueShape> All { get; } =
    [
        .. from bits in (int[])[512, 1024, 1536, 2048, 3072, 4096] select new ResidueShape(bits, OwnMatrix: false),
        .. from bits in (int[])[1024, 1536, 2048] select new ResidueShape(bits, OwnMatrix: true),
    ];

    public override int MaxModulusBits => Bits;

    /// <summary>Bases arrive times R², for <see cref="MontgomeryEntry{TRow}.Enter"/> to divide away.</summary>
    public override int RadixBits => 2 * Bits;

    public override ReadOnlySpan<uint> Constants => Proven.Constants;

    public ResidueBounds Bounds => Proven.Bounds;

    /// <summary>
    /// The card declines a modulus that a prime of base A divides, or whose own matrix could overflow, and the time
    /// shows that it did. A key's prime is declined only if it was made for the purpose: see docs/residues.md.
    /// </summary>
    public override bool MayDecline => true;

    /// <summary>Built at first use, so that no constants reach a card unless their bounds hold.</summary>
    private (uint[] Constants, ResidueBounds Bounds) Proven =>
        Systems.GetOrAdd((Bits, OwnMatrix), static wanted => new(() =>
        {
            ResidueSystem system = new(wanted.Bits, wanted.OwnMatrix);
            ResidueBounds bounds = new(system);
            return (ResidueConstants.Build(system), bounds);
        })).Value;

    public override bool Suits(CardTraits card) =>
        Tuning(card) is not null && card.WarpSize >= ResidueCode.ChainTeam(Bits) && Layout(card).Fits;

    public override int ItemsPerModulus(CardTraits card) => OwnMatrix ? Layout(card).Items : 1;

    /// <summary>
    /// An even number of groups, half of them for each prime of a key. The longest numbers have such large tables that
    /// a chunk takes only half the card, and the next chunk runs beside it.
    /// </summary>
    public override int Wave(CardTraits card)
    {
        int groups = Bits > 3072 ? card.Multiprocessors / 2 : card.Multiprocessors;
        int pairsOfGroups = Math.Max(1, groups / 2);
        return 2 * pairsOfGroups * Layout(card).Items;
    }

    public override double Cycles(CardTraits card, long count)
    {
        ResidueTuning tuning = Tuning(card)!;
        double warpgroups = 2.0 * count / ResidueLayout.Warpgroup;
        double onEachMultiprocessor = Math.Ceiling(warpgroups / card.Multiprocessors);
        double cycles = Math.Max(tuning.LoneCycles, onEachMultiprocessor * tuning.Cycles);
        return card.FastDoubles ? cycles : ConsumerCardFactor * cycles;
    }

    public override double CostFactor(int exponentBits) =>
        (1 + ConversionBits / exponentBits) / (1 + ConversionBits / Bits);

    public override IEnumerable<KernelCode> Kernels(CardTraits card)
    {
        ResidueCode code = Code(card);
        KernelCode[] common = [code.Power, code.BuildWords, code.Enter, code.Encode, code.Decode];
        return OwnMatrix ? [.. common, code.BuildMatrix] : common;
    }

    public override void Raise(Script script, Powers powers)
    {
        Powers own = powers.InLimbs(script, Bits / 32);
        new ResidueLaunches(this, Code(script.Card), script, own).Add();
        powers.TakeBack(script, own);
    }

    /// <summary>For a card that it <see cref="Suits"/>.</summary>
    public ResidueLayout Layout(CardTraits card)
    {
        ResidueTuning tuning = Tuning(card)!;
        int threads = Math.Min(card.MaxGroup, tuning.Warpgroups * ResidueLayout.Warpgroup);
        return new(Bits, OwnMatrix, tuning, threads, card.SharedBytes);
    }

    protected virtual ResidueTuning? Tuning(CardTraits card) => ResidueTuning.For(card, Bits, OwnMatrix);

    private ResidueCode Code(CardTraits card) => Codes.GetOrAdd(Layout(card), static layout => new(layout));
}
