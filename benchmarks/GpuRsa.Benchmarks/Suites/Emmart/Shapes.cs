using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Families.Doubles;
using GpuRsa.Gpu.Families.Residues;
using GpuRsa.Gpu.Families.Tensor;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Benchmarks.Suites.Emmart;

/// <summary>
/// The experiment of Emmart, Zheng and Weems (2018), on each of the product's kernels. The tensor kernel needs one
/// modulus for all, so every kernel is reached the same way: through the private operation, with a key of twice the
/// size, counted as two exponentiations. Every time therefore includes the copies, the recombination and the check,
/// which the paper's times do not.
/// </summary>
public class Shapes : Experiment
{
    /// <summary>
    /// For latency: a single private operation, and a batch that just fills the card, which is the paper's.
    /// </summary>
    internal const string Alone = "alone", FullCard = "full card";

    /// <summary>
    /// For throughput: a few calls on a rested card, and calls without end on one that has been at work for a while.
    /// </summary>
    internal const string Burst = "burst", Steady = "steady";

    private const int Halves = 2;

    // The steady cases follow one another, so that the card stays loaded through them all.
    public override IEnumerable<Case> Cases =>
        from operation in (string[])[Alone, FullCard, Burst, Steady]
        from bits in By<int[]>([1024], [1024, 1536, 2048], [1024, 1536, 2048])
        from shape in For(bits)
        let items = operation == Alone ? 1 : Waves(operation, bits) * Engines.Wave(Forced(shape, bits))
        select new Case(Name(shape, bits), bits, Halves * items, operation, OnGpu: true);

    internal override Schedule ScheduleFor(Case subject) => subject.Operation switch
    {
        Burst => new(Rest: 0.2, Preheat: 0, Timed: 0),
        Steady when subject == Cases.First(each => each.Operation == Steady) => Schedule.Sustained with { Preheat = 3 },
        Steady => Schedule.Sustained,
        _ => new(Rest: 0, Preheat: 0, Timed: 0.03),
    };

    internal override GpuWork GpuWorkFor(Case subject)
    {
        Shape shape = For(subject.Bits).Single(each => Name(each, subject.Bits) == subject.Implementation);
        return Forced(shape, subject.Bits) with { Count = subject.Batch / Halves };
    }

    internal override CheckedCall Prepare(Case subject)
    {
        GpuWork work = GpuWorkFor(subject);
        RsaEngine engine = GpuEngine.CreateForced(work.Only);
        RawRsa batch = new(keyBits: Halves * subject.Bits, work.Count);
        return batch.On(engine, decrypt: true) with { Resource = engine };
    }

    /// <summary>How many times a call fills the card. Shorter numbers need more, to hide the copies.</summary>
    private static int Waves(string operation, int bits) => (operation, bits) switch
    {
        (FullCard, _) => 1,
        (_, 1024) => By(1, 6, 6),
        (_, 1536) => 3,
        _ => 2,
    };

    /// <summary>
    /// The tightest shape for each family and number of threads, unless a third of it would be zeros or the card cannot
    /// run it.
    /// </summary>
    private static IEnumerable<Shape> For(int bits) => KernelChoice.Shapes
        .Where(shape => shape.MaxModulusBits >= bits && shape.MaxModulusBits < 1.5 * bits)
        .Where(shape => Engines.CanRun(Forced(shape, bits)))
        .GroupBy(shape => (shape.Family, shape.Team), (_, shapes) => shapes.MinBy(shape => shape.Limbs)!)
        .OrderBy(shape => (shape.Family, shape.Team));

    private static GpuWork Forced(Shape shape, int bits) =>
        new(RawRsa.Operation(Halves * bits, decrypt: true), Only: [shape]);

    private static string Name(Shape shape, int bits)
    {
        string arithmetic = shape switch
        {
            ChainShape => "integers",
            DoubleShape => "doubles",
            TensorShape => "tensor cores",
            ResidueShape { OwnMatrix: true } => "keyed residues",
            _ => shape.Family.ToLowerInvariant(),
        };
        string threads = shape.Team == 1 ? "1 thread" : $"{shape.Team} threads";
        string padded = shape.MaxModulusBits > 1.1 * bits ? "*" : "";
        return $"{arithmetic}, {threads}{padded}";
    }
}
