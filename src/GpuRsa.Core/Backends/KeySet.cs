using System.Diagnostics;

namespace GpuRsa.Backends;

/// <summary>
/// Says which key each row of a batch is under. The rows come in runs, one for each key, and a run has at least one
/// row. So one key is a single run, and a key for each row is as many runs as rows. Which key a row uses is public.
/// </summary>
internal readonly struct KeySet
{
    /// <summary>The one run of a single key holds however many rows there are.</summary>
    private static readonly int[] Endless = [int.MaxValue];

    private readonly ArraySegment<WorkKey> _keys;
    private readonly ArraySegment<int> _ends;

    /// <summary>
    /// <see cref="Slice"/> shares the arrays of the whole batch, so <see cref="_ends"/> counts rows from the start of
    /// that. This is where this set's own row 0 lies in that count.
    /// </summary>
    private readonly int _firstRow;

    public KeySet(WorkKey key) : this(new([key]), Endless) { }

    /// <param name="keys">All of one size class.</param>
    /// <param name="ends">For each key, the row after its last. They rise.</param>
    public KeySet(ArraySegment<WorkKey> keys, ArraySegment<int> ends) : this(keys, ends, firstRow: 0) { }

    private KeySet(ArraySegment<WorkKey> keys, ArraySegment<int> ends, int firstRow)
    {
        Debug.Assert(keys.Count > 0 && keys.Count == ends.Count);
        (_keys, _ends, _firstRow) = (keys, ends, firstRow);
    }

    /// <summary>The number of runs.</summary>
    public int Count => _keys.Count;

    public WorkKey this[int run] => _keys[run];

    /// <summary>The first row of a run.</summary>
    public int Start(int run) => run == 0 ? 0 : End(run - 1);

    /// <summary>The row after a run's last. For the final run, that may lie past the end of the batch.</summary>
    public int End(int run) => _ends[run] - _firstRow;

    /// <summary>The run that holds a row.</summary>
    public int RunOf(int row)
    {
        // It is the first run that ends after the row. If a run ends just at the row, that is the next one. If none
        // does, the search gives the complement of the first index with a larger end.
        int found = _ends.AsSpan().BinarySearch(_firstRow + row);
        return found >= 0 ? found + 1 : ~found;
    }

    /// <summary>Writes the key of each row from <paramref name="first"/> on.</summary>
    public void CopyTo(int first, Span<WorkKey> keys)
    {
        int run = RunOf(first);
        for (int i = 0; i < keys.Length; i++)
        {
            if (first + i == End(run))
                run++;
            keys[i] = _keys[run];
        }
    }

    /// <summary>The keys of one or more consecutive rows, which are then counted from 0.</summary>
    public KeySet Slice(int first, int count)
    {
        Debug.Assert(first >= 0 && count > 0);
        int firstRun = RunOf(first);
        int runs = RunOf(first + count - 1) - firstRun + 1;
        return new(_keys.Slice(firstRun, runs), _ends.Slice(firstRun, runs), _firstRow + first);
    }
}
