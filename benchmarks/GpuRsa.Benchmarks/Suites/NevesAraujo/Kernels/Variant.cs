using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

/// <summary>
/// One of the kernels that Neves and Araujo compared, for moduli of up to 512 bits, or the same with the product's
/// fixed window.
/// </summary>
internal sealed record Variant(Interleaving Order, bool Squaring, bool Sliding) : ChainShape(Bits / 32, Team: 1)
{
    public const int Bits = 512;

    /// <summary>The width that the paper found best.</summary>
    private const int SlidingWindow = 4;

    private static readonly Type[] Numbers = [typeof(Zero), typeof(One), typeof(Two)];

    public static new IReadOnlyList<Variant> All { get; } =
    [
        .. from order in Enum.GetValues<Interleaving>()
           from squaring in (bool[])[false, true]
           from sliding in (bool[])[false, true]
           select new Variant(order, squaring, sliding),
    ];

    /// <summary>The paper's winner.</summary>
    public static Variant Theirs { get; } = new(Interleaving.Fios, Squaring: true, Sliding: true);

    public string Arithmetic => $"{Order}".ToUpperInvariant() + (Squaring ? " + squaring" : "");

    public string Name => $"{Arithmetic}, {(Sliding ? "sliding" : "fixed")}";

    protected override int MaxWindow => Sliding ? SlidingWindow : base.MaxWindow;

    /// <summary>Only this kernel differs from the product's carry chains.</summary>
    public override KernelCode Power(CardTraits card)
    {
        Type ring = typeof(InterleavedRing<,,>)
            .MakeGenericType(Numbers[(int)Order], Numbers[Squaring ? 1 : 0], RegisterRow.OfLength(Limbs));
        string kernel = Sliding
            ? nameof(InterleavedRing<,,>.SlidingPowerVarTime)
            : nameof(InterleavedRing<,,>.FixedPower);
        return base.Power(card) with { Method = ring.GetMethod(kernel)! };
    }

    internal readonly record struct Zero : IConstant
    {
        public int Value => 0;
    }

    internal readonly record struct One : IConstant
    {
        public int Value => 1;
    }

    internal readonly record struct Two : IConstant
    {
        public int Value => 2;
    }
}
