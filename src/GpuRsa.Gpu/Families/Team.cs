using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families;

/// <summary>
/// The neighbouring lanes, a power of two of them, that hold one item's number. Each holds a stretch of its words in a
/// register row. A lane's rank is its place in the team, and rank 0 has the least significant words.
/// </summary>
internal readonly struct Team(int size)
{
    public int Size => size;

    public int Item { get; } = Grid.GlobalIndex.X / size;

    public int Rank { get; } = Warp.LaneIdx & (size - 1);

    /// <summary>1 in the least significant lane, else 0. Only there does subtracting 1 set the top bit.</summary>
    public uint IsFirst => (uint)(Rank - 1) >> 31;

    /// <summary>Ranks wrap round. Lanes are absolute, since the CPU accelerator gets a shuffle's width wrong.</summary>
    public int Lane(int rank) => Warp.LaneIdx - Rank + (rank & (size - 1));

    /// <summary>This lane's stretch of its item's number.</summary>
    public TRow Load<TRow>(ArrayView<uint> memory, Region region) where TRow : unmanaged =>
        LoadAt<TRow>(memory, region.At(Item));

    /// <summary>This lane's stretch of the number that starts at a given word.</summary>
    public TRow LoadAt<TRow>(ArrayView<uint> memory, int number) where TRow : unmanaged =>
        RowOps.Load<TRow>(ref memory[number + Rank * RegisterRow.Length<TRow>()]);

    public void Store<TRow>(ArrayView<uint> memory, Region region, TRow row) where TRow : unmanaged =>
        RowOps.Store(ref memory[region.At(Item) + Rank * RegisterRow.Length<TRow>()], row);

    /// <summary>A bit for each rank whose vote is not zero.</summary>
    public uint Ballot(uint vote)
    {
        uint fromThisTeamUp = RowOps.Ballot(vote) >> Lane(0);
        return fromThisTeamUp & (uint.MaxValue >> (32 - size));
    }

    /// <summary>
    /// The carry into each rank, as that bit of the result; the bit above them is the carry out of the team.
    /// </summary>
    /// <remarks>
    /// A lane makes a carry if its own sum overflowed, and passes one on if its sum is all ones. With a bit for each
    /// lane, that is just how a carry ripples through a binary number. So we add the carries that are made, one place
    /// up, to the lanes that pass them on. The bits that this changes are the lanes that a carry reaches. It needs no
    /// two carries to meet, and none do: a lane that makes one does not also pass one on, unless it is the first.
    /// </remarks>
    public ulong Carries(uint makes, uint passesOn)
    {
        ulong passing = Ballot(passesOn);
        ulong made = (ulong)Ballot(makes) << 1;
        return (made + passing) ^ passing;
    }
}
