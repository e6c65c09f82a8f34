using System.Diagnostics;
using System.Runtime.InteropServices;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Operations;

namespace GpuRsa.Engine.Jobs;

/// <summary>
/// Says, for each row of a batch, whose item it is and which key it is under. A row's key, input and answer are all
/// found through the same entry, which is what keeps one caller's item from meeting another's key or result.
/// </summary>
/// <param name="rows">How many rows to expect.</param>
/// <param name="runs">How many keys to expect.</param>
internal sealed class RowMap(int rows = 0, int runs = 0) : IItemSink
{
    // For each run, its key and the row after its last.
    private readonly List<WorkKey> _keys = new(runs);
    private readonly List<int> _runEnds = new(runs);

    /// <summary>For each row, the index of its item within its own call.</summary>
    private readonly List<int> _items = new(rows);

    private ICall? _firstCall;

    /// <summary>The call of each row, or null while they all have the first.</summary>
    private List<ICall>? _calls;

    public int Count => _items.Count;

    public KeySet Keys => new(_keys.ToArray(), _runEnds.ToArray());

    /// <summary>The calls' inputs, by row.</summary>
    public IItemSource Inputs => new ItemsByRow(this, isSigned: false);

    public IItemSource Signed => new ItemsByRow(this, isSigned: true);

    public Operation OperationOf(int row) => CallOf(row).Operation;

    public void Write(int index, ReadOnlySpan<byte> slot, bool succeeded, int length) =>
        CallOf(index).Results.Write(_items[index], slot, succeeded, length);

    /// <summary>Appends one or more rows. Every key must be of the same size class.</summary>
    public void Add(WorkKey key, ICall call, ReadOnlySpan<int> items) => items.CopyTo(Append(key, call, items.Length));

    /// <summary>Likewise, for consecutive items.</summary>
    public void Add(WorkKey key, ICall call, int firstItem, int count)
    {
        foreach (ref int item in Append(key, call, count))
            item = firstItem++;
    }

    private ICall CallOf(int row) => _calls?[row] ?? _firstCall!;

    /// <summary>Adds rows, and returns the room for the indexes of their items.</summary>
    private Span<int> Append(WorkKey key, ICall call, int count)
    {
        Debug.Assert(count > 0);
        int start = Count, end = start + count;
        if (_keys.Count > 0 && _keys[^1] == key)
        {
            _runEnds[^1] = end;
        }
        else
        {
            _keys.Add(key);
            _runEnds.Add(end);
        }
        _firstCall ??= call;
        if (_calls is null && !ReferenceEquals(call, _firstCall))
            _calls = [.. Enumerable.Repeat(_firstCall, start)];
        if (_calls is not null)
        {
            CollectionsMarshal.SetCount(_calls, end);
            CollectionsMarshal.AsSpan(_calls)[start..].Fill(call);
        }
        CollectionsMarshal.SetCount(_items, end);
        return CollectionsMarshal.AsSpan(_items)[start..];
    }

    private sealed class ItemsByRow(RowMap map, bool isSigned) : IItemSource
    {
        public int Count => map.Count;

        public bool TryRead(int index, out ReadOnlySpan<byte> item)
        {
            ICall call = map.CallOf(index);
            IItemSource source = isSigned ? call.Signed! : call.Inputs;
            return source.TryRead(map._items[index], out item);
        }
    }
}
