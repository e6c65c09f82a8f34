using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Chains;

/// <summary>
/// 32-bit carry chains, for any card and any odd modulus. They also do the steps round every other family.
/// </summary>
internal record ChainShape(int Limbs, int Team) : LimbShape("Chains", Limbs, Team)
{
    public static IReadOnlyList<ChainShape> All { get; } =
        [.. from limbs in (int[])[4, 8, 12, 16] from team in Teams select new ChainShape(limbs, team)];

    /// <summary>In a whole number.</summary>
    public int Words => Limbs * Team;

    /// <summary>
    /// A product has a step for each word of a number. A step takes two products for each of a lane's limbs, and two
    /// shuffles. Settling the carries at the end takes a time for each limb.
    /// </summary>
    protected override double WarpCycles => Words * (8.2 * Limbs + 8) + 45 * Limbs;

    protected override int MaxWindow => 5;

    public override KernelCode Power(CardTraits card) => ItemKernel(card, nameof(ChainKernels<>.Power));

    public override IEnumerable<KernelCode> Kernels(CardTraits card) =>
    [
        Power(card),
        ItemKernel(card, nameof(ChainKernels<>.Mix)),
        ItemKernel(card, nameof(ChainKernels<>.Recombine)),
        ItemKernel(card, nameof(ChainKernels<>.PublicPowerVarTime)),
        ItemKernel(card, nameof(ChainKernels<>.Reduce)),
        TableKernel(card, nameof(TableKernels<>.Scale)),
        ForKeys(card).TableKernel(card, nameof(TableKernels<>.Scale)),
        ForKeys(card).TableKernel(card, nameof(TableKernels<>.Weigh)),
    ];

    /// <summary>
    /// The same length, and so the same R, on as many threads as it can have. A chunk waits for its keys' tables, and
    /// they are often too few to fill the card.
    /// </summary>
    public ChainShape ForKeys(CardTraits card) => All.First(shape => shape.Words == Words && shape.Suits(card));

    /// <summary>
    /// For each key, 2^<paramref name="bits"/> times 1, R and R². With no bits, the plain 1 is left out.
    /// </summary>
    public Scale Scale(Script script, Region modulus, int minModulusBits, int? bits = null, int halves = 1)
    {
        short count = (short)(bits is null ? 2 : 3);
        Region results = script.TakeKeyRows(count * Words, halves);
        ScaleArguments arguments = new(Team, modulus.ByKey, minModulusBits, bits ?? 0, results.ByKey, count);
        script.AddForKeys(TableKernel(script.Card, nameof(TableKernels<>.Scale)), Team, arguments, halves);

        Region plain = bits is null ? default : results.Skip(2 * Words);
        return new(plain, TimesR: results.Skip(Words), TimesRSquared: results);
    }

    /// <inheritdoc cref="TableKernels{TRow}.Weigh"/>
    public Region Weigh(Script script, Region n, Scale scale, Region q, Region inverseQ)
    {
        Region weight = script.TakeKeyRows(Words);
        WeightArguments arguments =
            new(Team, n.ByKey, scale.TimesRSquared.ByKey, q.ByKey, inverseQ.ByKey, weight.ByKey);
        script.AddForKeys(TableKernel(script.Card, nameof(TableKernels<>.Weigh)), Team, arguments);
        return weight;
    }

    public void Add(Script script, MixArguments mix, int halves = 1) =>
        Add(script, nameof(ChainKernels<>.Mix), mix, halves);

    public void Add(Script script, RecombineArguments halves) => Add(script, nameof(ChainKernels<>.Recombine), halves);

    public void Add(Script script, PublicArguments power) =>
        Add(script, nameof(ChainKernels<>.PublicPowerVarTime), power);

    public void Add(Script script, ReduceArguments values) => Add(script, nameof(ChainKernels<>.Reduce), values);

    protected override int ResidentThreads(CardTraits card) => Limbs <= 12 ? 512 : 384;

    private void Add(Script script, string kernel, ValueType arguments, int halves = 1) =>
        script.Add(ItemKernel(script.Card, kernel), Team, arguments, halves);

    private KernelCode ItemKernel(CardTraits card, string name) => Code(card, typeof(ChainKernels<>), name);

    private KernelCode TableKernel(CardTraits card, string name) => Code(card, typeof(TableKernels<>), name);
}
