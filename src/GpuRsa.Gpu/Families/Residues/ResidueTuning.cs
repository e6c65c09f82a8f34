using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// The fastest arrangement found for a shape that spills nowhere. The costs are Hopper's, for either instruction set.
/// </summary>
/// <param name="Warpgroups">In a group, which has a multiprocessor to itself.</param>
/// <param name="Strips">A matrix's columns are taken in so many lots. With more, fewer sums wait.</param>
/// <param name="Cycles">One warpgroup's part of <see cref="Shape.Cycles"/>, on a full multiprocessor.</param>
/// <param name="LoneCycles">The same for a warpgroup alone, whose work overlaps no other's.</param>
internal sealed record ResidueTuning(int Warpgroups, int Strips, double Cycles, double LoneCycles)
{
    /// <summary>Bits in a window. With one more, scanning the longer table costs all that it saves.</summary>
    public int Window { get; init; } = 3;

    /// <summary>Null where the card cannot run the shape, or it is no faster than another family.</summary>
    public static ResidueTuning? For(CardTraits card, int bits, bool ownMatrix) => (card.Target, bits, ownMatrix) switch
    {
        (PtxTarget.Sm90a, 1024, true) => new(Warpgroups: 4, Strips: 2, Cycles: 1400, LoneCycles: 1850),
        (PtxTarget.Sm90a, 1536, true) => new(Warpgroups: 3, Strips: 2, Cycles: 2500, LoneCycles: 3000),
        (PtxTarget.Sm90a, 2048, true) => new(Warpgroups: 2, Strips: 2, Cycles: 4050, LoneCycles: 4400),
        (PtxTarget.Sm90a, 512, false) => new(Warpgroups: 4, Strips: 1, Cycles: 1180, LoneCycles: 1400),
        (PtxTarget.Sm90a, 1024, false) => new(Warpgroups: 4, Strips: 3, Cycles: 1750, LoneCycles: 2500),
        (PtxTarget.Sm90a, 1536, false) => new(Warpgroups: 3, Strips: 3, Cycles: 3050, LoneCycles: 3900),
        (PtxTarget.Sm90a, 2048, false) => new(Warpgroups: 2, Strips: 3, Cycles: 4800, LoneCycles: 5300),
        (PtxTarget.Sm90a, 3072, false) => new(Warpgroups: 2, Strips: 4, Cycles: 11_500, LoneCycles: 20_000),
        (PtxTarget.Sm90a, 4096, false) => new(Warpgroups: 2, Strips: 6, Cycles: 18_600, LoneCycles: 33_000),
        (PtxTarget.Sm80, 1024, true) => new(Warpgroups: 3, Strips: 5, Cycles: 1750, LoneCycles: 2500),
        (PtxTarget.Sm80, 1536, true) => new(Warpgroups: 2, Strips: 3, Cycles: 3550, LoneCycles: 3900),
        (PtxTarget.Sm80, 2048, true) => new(Warpgroups: 2, Strips: 6, Cycles: 6150, LoneCycles: 6300),
        (PtxTarget.Sm80, 1024, false) => new(Warpgroups: 3, Strips: 3, Cycles: 2350, LoneCycles: 3200),
        (PtxTarget.Sm80, 1536, false) => new(Warpgroups: 2, Strips: 4, Cycles: 4300, LoneCycles: 4400),
        (PtxTarget.Sm80, 2048, false) => new(Warpgroups: 2, Strips: 6, Cycles: 6800, LoneCycles: 6900),
        _ => null,
    };
}
