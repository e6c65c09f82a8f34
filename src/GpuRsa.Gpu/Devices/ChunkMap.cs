using System.Diagnostics;
using System.Runtime.InteropServices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Devices;

/// <summary>Neighbouring items of a chunk that hold consecutive rows of its job.</summary>
internal readonly record struct Stretch(int Item, int Row, int Count)
{
    public Stretch Skip(int items) => new(Item + items, Row + items, Count - items);
}

/// <summary>Says which row of the job, and which key, each item of a chunk has.</summary>
/// <remarks>
/// An item is a place in the chunk. The card finds an item's key by dividing that place by the plan's share, so each
/// run of rows under one key must start at a multiple of the share. The items between two runs have no row. With a
/// share of 4, five rows under key a and two under key b lie so:
/// <code>
/// item   0  1  2  3  4  5  6  7  8  9
/// row    a0 a1 a2 a3 a4 -  -  -  b0 b1
/// key    a           a           b
/// </code>
/// </remarks>
internal sealed class ChunkMap(Plan plan)
{
    private readonly List<Stretch> _stretches = [];
    private readonly List<int> _keyOfShare = [];

    /// <summary>The rows that have been taken. The caller clears this once it has their results.</summary>
    public List<RowRun> Runs { get; } = [];

    /// <summary>Takes the next chunk's rows, and returns the number of its items.</summary>
    public int TakeFrom(RowQueue rows)
    {
        Debug.Assert(Runs.Count == 0);
        _stretches.Clear();
        _keyOfShare.Clear();
        int items = rows.Take(plan.ChunkRows, plan.Share, Runs);
        int item = 0;
        foreach (RowRun run in CollectionsMarshal.AsSpan(Runs))
        {
            Append(new(item, run.First, run.Count));
            item = Script.RoundUp(item + run.Count, plan.Share);
            while (_keyOfShare.Count < item / plan.Share)
                _keyOfShare.Add(run.Key);
        }
        return items;
    }

    /// <summary>The index of an item's key in the work.</summary>
    public int KeyOf(int item) => _keyOfShare[item / plan.Share];

    /// <summary>The stretches, cut to a range of items.</summary>
    public IEnumerable<Stretch> Within(int start, int end)
    {
        foreach (Stretch stretch in _stretches)
        {
            int first = Math.Max(start, stretch.Item);
            int count = Math.Min(end, stretch.Item + stretch.Count) - first;
            if (count > 0)
                yield return stretch.Skip(first - stretch.Item) with { Count = count };
        }
    }

    /// <summary>Joining stretches that touch lets the job pad many rows at once, whatever their keys.</summary>
    private void Append(Stretch next)
    {
        if (_stretches is [.., var last] && last.Item + last.Count == next.Item && last.Row + last.Count == next.Row)
            _stretches[^1] = last with { Count = last.Count + next.Count };
        else
            _stretches.Add(next);
    }
}
