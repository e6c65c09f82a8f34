using GpuRsa.Backends;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Families.Doubles;
using GpuRsa.Gpu.Families.Residues;
using GpuRsa.Gpu.Families.Tensor;

namespace GpuRsa.Gpu.Plans;

/// <summary>The one place where kernels are chosen.</summary>
/// <remarks>
/// Every shape estimates the cycles that it would take for so many numbers on this card. Of the shapes that the card
/// allows and that hold the modulus, we take the one that would finish first. So a small batch gets many threads for
/// each number, which is quick, and a large one gets few, which wastes less. Only lengths and counts are read.
/// </remarks>
/// <param name="card">Where they will run.</param>
/// <param name="only">
/// Lets tests and benchmarks force a kernel. Carry chains still do whatever these shapes cannot.
/// </param>
/// <param name="spills">Whether a shape has been found to spill registers on this card.</param>
internal sealed class KernelChoice(CardTraits card, IEnumerable<Shape>? only = null, Func<Shape, bool>? spills = null)
{
    private const double Never = double.PositiveInfinity;

    private readonly Shape[] _wanted = [.. (only ?? Shapes).Where(shape => shape.Suits(card))];
    private readonly Shape[] _chains = [.. ChainShape.All.Where(shape => shape.Suits(card))];

    public static IReadOnlyList<Shape> Shapes { get; } =
    [
        .. ChainShape.All,
        .. DoubleShape.All,
        .. TensorShape.All,
        .. ResidueShape.All,
    ];

    /// <param name="work">What is computed.</param>
    /// <param name="runs">The rows.</param>
    /// <param name="cards">How many cards share them.</param>
    /// <param name="mayDecline">False for rows that a shape has already declined.</param>
    public Plan Plan(Work work, Runs runs, int cards = 1, bool mayDecline = true)
    {
        SizeClass size = work.Size with { ExponentBits = runs.PublicExponentBits ?? work.Size.ExponentBits };
        ChainShape whole = Chains(size.ModulusBits, runs.Rows / cards);
        if (work.Kind == WorkKind.Public)
            return new PublicPlan(card, size, whole, runs.Share(itemsPerModulus: 1));

        Shape power = Power(size, runs, cards, mayDecline);
        if (work.Kind == WorkKind.Power)
            return new PowerPlan(card, work.Powers, whole, power);

        PublicPlan check = new(card, size, whole, runs.Share(power.ItemsPerModulus(card)));
        ChainShape half = Chains(size.PrimeBits, 2L * runs.Rows / cards);
        return new PrivatePlan(check, half, power, size.PrimeBits);
    }

    /// <summary>The runs as they are, or cut in two lots if two passes finish sooner.</summary>
    /// <remarks>
    /// The fastest kernels need all the items of a group under one key, so the end of a key's run leaves part of a
    /// group idle. A slower kernel takes a key for each item, and wastes nothing. So the first gets each run's whole
    /// groups, and the second gets the ends, unless an end is so nearly a group that padding it costs less.
    /// </remarks>
    public Runs[] Split(SizeClass size, Runs runs)
    {
        if (size.Kind != WorkKind.Private || runs.Count == 1)
            return [runs];

        double Unpadded(Shape shape) => shape.Cycles(card, 2L * runs.Rows);
        double Unshared(Shape shape) => shape.ItemsPerModulus(card) == 1 ? Unpadded(shape) : Never;
        Shape? fastest = Fastest(_wanted, size.PrimeBits, Unpadded);
        Shape? forEnds = Fastest(_wanted, size.PrimeBits, Unshared);
        if (fastest is null || forEnds is null || fastest == forEnds)
            return [runs];

        int group = fastest.ItemsPerModulus(card);
        int longestEnd = (int)(group * Unpadded(fastest) / Unpadded(forEnds));
        if (runs.Longest <= longestEnd)
            return [runs];

        double LeastCycles(Runs lot) => Cycles(Power(size, lot, cards: 1, mayDecline: true), size, lot, cards: 1);
        (Runs groups, Runs ends) = runs.CutEnds(group, longestEnd);
        bool pays = ends.Count > 0 && LeastCycles(groups) + LeastCycles(ends) < LeastCycles(runs);
        return pays ? [groups, ends] : [runs];
    }

    /// <summary>The shape for the secret exponentiation.</summary>
    private Shape Power(SizeClass size, Runs runs, int cards, bool mayDecline)
    {
        int bits = size.Kind == WorkKind.Power ? size.ModulusBits : size.PrimeBits;
        double Cost(Shape shape) => mayDecline || !shape.MayDecline ? Cycles(shape, size, runs, cards) : Never;
        Shape? best = Fastest(_wanted, bits, Cost);
        if (!mayDecline) // A forced family may have no shape that takes every modulus.
            best ??= Fastest(_chains, bits, Cost);
        return best ?? throw NoKernel(bits);
    }

    private double Cycles(Shape shape, SizeClass size, Runs runs, int cards)
    {
        int itemsPerModulus = shape.ItemsPerModulus(card);
        if (size.Kind == WorkKind.Power)
        {
            // Each item has a modulus of its own, and the exponents may be of any length.
            double cycles = shape.Cycles(card, runs.Rows / cards) * shape.CostFactor(size.ExponentBits);
            return itemsPerModulus == 1 ? cycles : Never;
        }

        // An item is two numbers, one for each prime.
        long items = runs.Padded(runs.Share(itemsPerModulus));
        return shape.Cycles(card, 2 * items / cards);
    }

    /// <summary>The shape for the public operation, and for the steps round a secret exponentiation.</summary>
    private ChainShape Chains(int bits, long count)
    {
        double Cost(Shape shape) => shape is ChainShape ? shape.Cycles(card, count) : Never;
        Shape? best = Fastest(_wanted, bits, Cost) ?? Fastest(_chains, bits, Cost);
        return (ChainShape)(best ?? throw NoKernel(bits));
    }

    private Shape? Fastest(Shape[] shapes, int bits, Func<Shape, double> cost)
    {
        (Shape? best, double least) = (null, Never);
        foreach (Shape shape in shapes)
        {
            double cycles = shape.MaxModulusBits >= bits ? cost(shape) : Never;
            if (cycles < least && spills?.Invoke(shape) != true)
                (best, least) = (shape, cycles);
        }
        return best;
    }

    private static NotSupportedException NoKernel(int bits) =>
        new($"No kernel that this card can run safely takes a modulus of {bits} bits.");
}
