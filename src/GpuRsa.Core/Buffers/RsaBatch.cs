using System.Diagnostics;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa;

/// <summary>
/// Byte strings in one buffer of up to 2 GB, each of which has succeeded or failed. An item that failed stays failed
/// through later calls. A batch is immutable and safe to share between threads; disposing of it wipes it.
/// </summary>
public sealed class RsaBatch : IDisposable, IItemSource, IItemSink
{
    private const int BytesForEachThread = 2 << 20;

    // The buffer is cut into a slot for each item, and the item lies at the end of its slot.
    // The slots all have _slotWidth bytes, unless _ends says where each stops.
    // An item fills its slot, unless _lengths says how long it is.
    private readonly byte[] _bytes;
    private readonly int _slotWidth;
    private readonly int[]? _ends, _lengths;
    private readonly bool[] _succeeded;

    /// <summary>
    /// Every item has failed until a job says otherwise, and so the buffer need not be cleared first.
    /// </summary>
    internal RsaBatch(int count, int slotWidth, bool variableLengths = false) : this(count, (long)count * slotWidth)
    {
        _slotWidth = slotWidth;
        _lengths = variableLengths ? new int[count] : null;
    }

    /// <summary>Likewise, with a slot of each length.</summary>
    internal RsaBatch(int[] lengths) : this(lengths.Length, lengths.Sum(length => (long)length))
    {
        _lengths = lengths;
        _ends = new int[lengths.Length];
        int end = 0;
        for (int i = 0; i < lengths.Length; i++)
        {
            end += lengths[i];
            _ends[i] = end;
        }
    }

    private RsaBatch(int count, long size)
    {
        if (size > Array.MaxLength)
        {
            throw new ArgumentException(
                $"A batch holds at most 2 GB, and these {count} items would take {size} bytes. " +
                "Split them into several batches.");
        }

        // A caller may keep an item's span past disposal, and must then read zeros. So the buffer is managed, and is
        // never used again: native memory would be freed under the span, and a pooled array would show it another
        // batch. The buffer is pinned, because moving it would leave a copy that nobody wipes. The price is that only
        // a full collection frees it.
        _bytes = GC.AllocateUninitializedArray<byte>((int)size, pinned: true);
        _succeeded = new bool[count];
        Lifetime = new(nameof(RsaBatch), Wipe);
    }

    /// <summary>The number of items, failed ones included.</summary>
    public int Count => _succeeded.Length;

    internal Lifetime Lifetime { get; }

    internal Results Results => new(_bytes, _succeeded, _lengths);

    /// <summary>An item's bytes, which turn to zeros when the batch is disposed of.</summary>
    /// <exception cref="CryptographicException">The item failed.</exception>
    public ReadOnlySpan<byte> this[int index] =>
        Succeeded(index) ? BytesOf(index) : throw new CryptographicException($"Item {index} of the batch failed.");

    /// <summary>Copies items of any lengths.</summary>
    public static RsaBatch From(IEnumerable<byte[]> items)
    {
        ArgumentNullException.ThrowIfNull(items);
        byte[][] all = [.. items];
        int LengthOf(byte[]? item, int index) =>
            item?.Length ?? throw new ArgumentException($"Item {index} is null.", nameof(items));
        RsaBatch batch = new(lengths: [.. all.Select(LengthOf)]);
        batch.InParts(all.Length, (first, end) =>
        {
            for (int i = first; i < end; i++)
                all[i].CopyTo(batch.BytesOf(i));
        });
        batch._succeeded.AsSpan().Fill(true);
        return batch;
    }

    /// <summary>Copies items that lie end to end, each <paramref name="itemLength"/> bytes long.</summary>
    public static RsaBatch From(ReadOnlySpan<byte> items, int itemLength)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(itemLength);
        if (items.Length % itemLength != 0)
            throw new ArgumentException(
                $"{items.Length} bytes are not a whole number of {itemLength}-byte items.", nameof(items));
        return new RsaBatch(items.Length / itemLength, itemLength).Filled(items);
    }

    /// <summary>Copies items that lie end to end, one for each of <paramref name="lengths"/>.</summary>
    public static RsaBatch From(ReadOnlySpan<byte> items, ReadOnlySpan<int> lengths)
    {
        int[] copy = [.. lengths];
        long total = 0;
        foreach (int length in copy)
        {
            ArgumentOutOfRangeException.ThrowIfNegative(length, nameof(lengths));
            total += length;
        }
        if (total != items.Length)
            throw new ArgumentException(
                $"The lengths add up to {total}, but there are {items.Length} bytes.", nameof(lengths));
        return new RsaBatch(copy).Filled(items);
    }

    /// <summary>Whether an item can be read. Why it failed is never told, since that would help an attacker.</summary>
    public bool Succeeded(int index)
    {
        ObjectDisposedException.ThrowIf(Lifetime.HasEnded, this);
        ArgumentOutOfRangeException.ThrowIfNegative(index);
        ArgumentOutOfRangeException.ThrowIfGreaterThanOrEqual(index, Count);
        return _succeeded[index];
    }

    /// <summary>Wipes the items, as soon as the calls that read them have ended.</summary>
    public void Dispose() => Lifetime.End();

    bool IItemSource.TryRead(int index, out ReadOnlySpan<byte> item)
    {
        item = _succeeded[index] ? BytesOf(index) : [];
        return _succeeded[index];
    }

    /// <summary>Like the three methods below, only for a batch that no caller has seen yet.</summary>
    void IItemSink.Write(int index, ReadOnlySpan<byte> slot, bool succeeded, int length)
    {
        slot.CopyTo(_bytes.AsSpan(EndOf(index) - slot.Length, slot.Length));
        _succeeded[index] = succeeded;
        _lengths?[index] = length;
    }

    /// <summary>Fails and wipes the other items.</summary>
    internal void KeepOnly(ReadOnlySpan<bool> kept)
    {
        for (int i = 0; i < Count; i++)
        {
            _succeeded[i] &= kept[i];
            if (!_succeeded[i])
                BytesOf(i).Clear();
        }
    }

    /// <summary>For a batch whose slots have one width.</summary>
    internal Rows Slots(int first, int count)
    {
        Debug.Assert(_ends is null);
        return new(_bytes.AsSpan(first * _slotWidth), count, _slotWidth);
    }

    /// <summary>The part of an item's slot that the item takes, whether or not it has succeeded.</summary>
    internal Span<byte> BytesOf(int index)
    {
        int length = _lengths?[index] ?? _slotWidth;
        return _bytes.AsSpan(EndOf(index) - length, length);
    }

    /// <summary>Copies in all the slots at once.</summary>
    private unsafe RsaBatch Filled(ReadOnlySpan<byte> items)
    {
        fixed (byte* start = items)
        {
            PinnedSpan<byte> source = new(start, items.Length);
            InParts(items.Length, (first, end) => source.Slice(first, end - first).CopyTo(_bytes.AsSpan(first)));
        }
        _succeeded.AsSpan().Fill(true);
        return this;
    }

    private int EndOf(int index) => _ends?[index] ?? (index + 1) * _slotWidth;

    private void Wipe() =>
        InParts(_bytes.Length, (first, end) => CryptographicOperations.ZeroMemory(_bytes.AsSpan(first..end)));

    /// <summary>Work that touches the whole buffer is spread over threads, if the buffer is large.</summary>
    private void InParts(int length, Action<int, int> work)
    {
        int parts = Math.Min(_bytes.Length / BytesForEachThread, Environment.ProcessorCount);
        Parts.Run(length, parts, work);
    }
}
