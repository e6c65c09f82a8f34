using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families;

/// <summary>
/// The neighbouring lanes, a power of two of them, that hold one item's number, a row each from the least significant.
/// </summary>
internal readonly struct Team(int size)
{
    public int Size => size;

    public int Item { get; } = Grid.GlobalIndex.X / size;

    public int Rank { get; } = Warp.LaneIdx & size - 1;

    /// <summary>1 in the least significant lane, else 0.</summary>
    public uint IsFirst => (uint)(Rank - 1) >> 31;

    /// <summary>Ranks wrap round. Lanes are absolute, since the CPU accelerator gets a shuffle's width wrong.</summary>
    public int Lane(int rank) => Warp.LaneIdx - Rank + (rank & size - 1);

    public TRow Load<TRow>(ArrayView<uint> memory, Region region) where TRow : unmanaged =>
        RowOps.Load<TRow>(ref memory[region.At(Item) + Rank * RegisterRow.Length<TRow>()]);

    public void Store<TRow>(ArrayView<uint> memory, Region region, TRow row) where TRow : unmanaged =>
        RowOps.Store(ref memory[region.At(Item) + Rank * RegisterRow.Length<TRow>()], row);

    /// <summary>A bit for each rank whose vote is not zero.</summary>
    public uint Ballot(uint vote) => RowOps.Ballot(vote) >> Lane(0) & uint.MaxValue >> 32 - size;

    /// <summary>
    /// The carry into each rank, as that bit of the result; the bit above them is the carry out of the team.
    /// A lane that makes a carry does not also pass one on, unless it is the first.
    /// </summary>
    public ulong Carries(uint makes, uint passesOn)
    {
        ulong passing = Ballot(passesOn);
        return ((ulong)Ballot(makes) << 1) + passing ^ passing;
    }
}
