using GpuRsa.Backends;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

/// <summary>One of the kernels that Neves and Araujo compared, for moduli of up to 512 bits, or the same with the product's fixed window.</summary>
internal sealed record Variant(Interleaving Order, bool Squaring, bool Sliding)
{
    public const int Bits = 512;

    /// <summary>The width that the paper found best.</summary>
    private const int SlidingWindow = 4;

    private static readonly Type[] Constants = [typeof(Zero), typeof(One), typeof(Two)];

    public static IReadOnlyList<Variant> All { get; } =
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

    /// <summary>The product's general exponentiation, with this kernel in the place of its own.</summary>
    public PowerWork For(PowerShape rows) => new VariantWork(this, rows);

    private Exponentiation Replace(Exponentiation power)
    {
        Type ring = typeof(InterleavedRing<,,>).MakeGenericType(Constants[(int)Order], Constants[Squaring ? 1 : 0], Rows.OfLength(power.Shape.Limbs));
        string kernel = Sliding ? nameof(InterleavedRing<,,>.SlidingPowerVarTime) : nameof(InterleavedRing<,,>.FixedPower);
        return power with { Code = power.Code with { Method = ring.GetMethod(kernel)! }, Window = Sliding ? SlidingWindow : power.Window };
    }

    private sealed class VariantWork(Variant variant, PowerShape rows) : PowerWork(rows)
    {
        public override Plan PlanFor(KernelChoice choice, int count)
        {
            var plan = (PowerPlan)base.PlanFor(new(choice.Card, shape => shape == new Shape(Family.Chains, Bits / 32, Team: 1)), count);
            return plan with { Power = variant.Replace(plan.Power) };
        }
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
