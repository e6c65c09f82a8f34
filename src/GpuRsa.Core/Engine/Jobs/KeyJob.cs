using System.Diagnostics;
using System.Runtime.CompilerServices;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Diagnostics;
using GpuRsa.Engine.Operations;

namespace GpuRsa.Engine.Jobs;

/// <summary>
/// Presents callers' items to a back end as the rows of one batch. It cuts the rows that the back end asks for into
/// groups, and has the operation pad each group on the way in and unpad it on the way out.
/// </summary>
/// <remarks>
/// An item that cannot be padded keeps its row, so that no other row moves. The row is computed as zero, and a status
/// for each row remembers the failure until the row is drained. Only the thread that has a row touches its status.
/// </remarks>
internal sealed class KeyJob : IRowJob
{
    /// <summary>
    /// Enough rows to fill the hash's lanes and share a draw of random bytes; few enough to stay in the cache.
    /// </summary>
    private const int GroupSize = 64;

    private readonly Work _work;
    private readonly IItemSource _inputs;
    private readonly IItemSource? _signed;
    private readonly IItemSink _results;

    // Exactly one of these two is set.
    private readonly Operation? _onlyOperation;
    private readonly RowMap? _map;

    /// <summary>The status of each row, valid only during <see cref="Run"/>.</summary>
    private PinnedSpan<bool> _succeeded;

    /// <summary>One call under one key, whose items are the rows as they stand.</summary>
    public KeyJob(WorkKey key, ICall call)
    {
        _work = new(key);
        _onlyOperation = call.Operation;
        (_inputs, _signed, _results) = (call.Inputs, call.Signed, call.Results);
    }

    /// <summary>Items of any calls, under any keys of one size class.</summary>
    public KeyJob(RowMap map, bool isFromQueue = false)
    {
        _work = new(map.Keys) { IsFromQueue = isFromQueue };
        _map = map;
        (_inputs, _signed, _results) = (map.Inputs, map.Signed, map);
    }

    public int Count => _inputs.Count;

    /// <summary>Told how many more items have their results, from any thread.</summary>
    public IProgress<int>? Progress { get; init; }

    /// <summary>Runs the job once, under its caller's leases. If it throws, the caller discards the results.</summary>
    public void Run(RsaBackend backend, CancellationToken cancellation)
    {
        cancellation.ThrowIfCancellationRequested();
        if (Count == 0)
            return;
        using Scratch statuses = new(Count, sizeof(bool));
        _succeeded = statuses.Share<bool>();
        backend.Run(_work, this, cancellation);
        EngineMetrics.RecordBatch(_work.Kind == WorkKind.Public ? "public" : "private", Count);
    }

    public void Fill(int first, Span<byte> rows)
    {
        Debug.Assert(rows.Length % _work.InputLength == 0);
        GroupKeys keys = default;
        while (!rows.IsEmpty)
        {
            RowGroup group = NextGroup(first, rows, keys);
            OperationOf(first).Prepare(group);
            ClearFailed(group);
            first += group.Count;
            rows = rows[(group.Count * _work.InputLength)..];
        }
    }

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        Debug.Assert(rows.Length == passed.Length * _work.ResultLength);
        FailFaulty(passed, _succeeded.Slice(first, passed.Length));
        GroupKeys keys = default;
        while (!rows.IsEmpty)
        {
            RowGroup group = NextGroup(first, rows, keys);
            ClearFailed(group);
            OperationOf(first).Finish(group);
            first += group.Count;
            rows = rows[(group.Count * _work.ResultLength)..];
        }
        Progress?.Report(passed.Length);
    }

    /// <summary>Only for failures that are public: a bad length, a bad range or a fault.</summary>
    private static void ClearFailed(RowGroup group)
    {
        int firstFailed = group.Succeeded.IndexOf(false);
        if (firstFailed < 0)
            return;
        for (int i = firstFailed; i < group.Count; i++)
        {
            if (!group.Succeeded[i])
                group.Blocks[i].Clear();
        }
    }

    private static void FailFaulty(ReadOnlySpan<bool> passed, Span<bool> succeeded)
    {
        if (!passed.Contains(false))
            return;
        for (int i = 0; i < passed.Length; i++)
            succeeded[i] &= passed[i];
        EngineMetrics.RecordFaults(passed.Count(false), recomputed: false);
    }

    private Operation OperationOf(int row) => _onlyOperation ?? _map!.OperationOf(row);

    /// <summary>
    /// The longest group at the start of <paramref name="rows"/> whose rows all ask for the same operation. The group's
    /// keys are written to <paramref name="keys"/>.
    /// </summary>
    private RowGroup NextGroup(int first, Span<byte> rows, Span<WorkKey> keys)
    {
        int most = Math.Min(GroupSize, rows.Length / _work.InputLength);
        int count = _map is null ? most : 1;
        while (count < most && OperationOf(first + count) == OperationOf(first))
            count++;

        _work.Keys.CopyTo(first, keys[..count]);
        return new()
        {
            Inputs = new(_inputs, first, count),
            Signed = new(_signed!, first, count),
            Keys = keys[..count],
            Blocks = new(rows, count, _work.InputLength),
            Succeeded = _succeeded.Slice(first, count),
            Results = _results,
        };
    }

    [InlineArray(GroupSize)]
    private struct GroupKeys
    {
        private WorkKey _first;
    }
}
