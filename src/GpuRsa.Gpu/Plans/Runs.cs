using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Gpu.Families;

namespace GpuRsa.Gpu.Plans;

/// <summary>Consecutive rows of a job, under one key.</summary>
/// <param name="Key">Its place in the work's <see cref="KeySet"/>.</param>
/// <param name="First">The first row.</param>
/// <param name="Count">At least 1.</param>
internal readonly record struct RowRun(int Key, int First, int Count);

/// <summary>Some of a job's rows, run by run. They hold no key, so they may outlive the call.</summary>
internal sealed class Runs
{
    /// <summary>Runs are padded by at most this part of their mean length, unless a shape needs more.</summary>
    private const int PaddingDivisor = 32;

    private const int LargestShare = 128;

    private readonly RowRun[] _runs;

    /// <summary>The last answer of <see cref="Padded"/>, since a family's shapes ask for one share in turn.</summary>
    private PaddedCount? _lastPadded;

    public Runs(RowRun[] runs)
    {
        _runs = runs;
        foreach (RowRun run in runs)
        {
            Rows += run.Count;
            Longest = Math.Max(Longest, run.Count);
        }
    }

    public int Count => _runs.Length;

    public int Rows { get; }

    public int Longest { get; }

    /// <summary>The length of e, where there is only one. A size class merely bounds it.</summary>
    public int? PublicExponentBits { get; private init; }

    public ReadOnlySpan<RowRun> All => _runs;

    /// <summary>All the rows of a job that has some. General powers are one run.</summary>
    public static Runs Of(Work work, int rows)
    {
        if (work.Kind == WorkKind.Power)
            return new([new(Key: 0, First: 0, rows)]);
        KeySet keys = work.Keys;
        RowRun[] runs = new RowRun[keys.RunOf(rows - 1) + 1];
        int first = 0;
        for (int key = 0; key < runs.Length; key++)
        {
            int end = Math.Min(keys.End(key), rows);
            runs[key] = new(key, first, Count: end - first);
            first = end;
        }
        int? exponentBits = runs.Length == 1 ? (int)keys[0].Public.Exponent.GetBitLength() : null;
        return new(runs) { PublicExponentBits = exponentBits };
    }

    /// <summary>
    /// The <see cref="Region.Share"/> for a shape. Where it leaves the choice open, a larger share sends and builds a
    /// key's tables less often, and wastes more rows at the end of each run.
    /// </summary>
    public int Share(int itemsPerModulus)
    {
        if (Count == 1)
            return Script.OneKey;
        if (itemsPerModulus > 1)
            return itemsPerModulus;
        int meanLength = Rows / Count;
        int affordable = Math.Clamp(meanLength / PaddingDivisor, 1, LargestShare);
        return 1 << BitOperations.Log2((uint)affordable);
    }

    /// <summary>The items that a card computes when each run starts at a multiple of the share.</summary>
    public long Padded(int share)
    {
        if (share == 1 || Count == 1)
            return Rows;
        if (_lastPadded is { } last && last.Share == share)
            return last.Items;
        long items = 0;
        foreach (RowRun run in _runs)
        {
            long shares = (run.Count - 1) / share + 1;
            items += shares * share;
        }
        _lastPadded = new(share, items);
        return items;
    }

    /// <summary>
    /// Parts each run into whole groups and an end. An end that is longer than <paramref name="longestEnd"/> stays with
    /// its groups.
    /// </summary>
    public (Runs Groups, Runs Ends) CutEnds(int group, int longestEnd)
    {
        List<RowRun> groups = [];
        List<RowRun> ends = [];
        foreach (RowRun run in _runs)
        {
            int leftOver = run.Count % group;
            int cut = leftOver <= longestEnd ? leftOver : 0;
            int kept = run.Count - cut;
            if (kept > 0)
                groups.Add(run with { Count = kept });
            if (cut > 0)
                ends.Add(run with { First = run.First + kept, Count = cut });
        }
        return (new([.. groups]), new([.. ends]));
    }

    public Runs Where(Predicate<RowRun> wanted) =>
        Array.TrueForAll(_runs, wanted) ? this : new(Array.FindAll(_runs, wanted));

    /// <summary>A class, so that threads which ask at once each see a whole one.</summary>
    private sealed record PaddedCount(int Share, long Items);
}
