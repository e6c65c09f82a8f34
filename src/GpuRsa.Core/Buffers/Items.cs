namespace GpuRsa.Buffers;

/// <summary>The inputs of a batch, wherever they lie. Safe to read from many threads.</summary>
internal interface IItemSource
{
    int Count { get; }

    /// <summary>False, with an empty item, if the item failed in an earlier call.</summary>
    bool TryRead(int index, out ReadOnlySpan<byte> item);
}

/// <summary>Consecutive inputs of a batch, counted from 0. A failed item reads as empty.</summary>
internal readonly record struct Items(IItemSource Source, int First, int Count) : IMessages
{
    public ReadOnlySpan<byte> this[int index] => TryRead(index, out ReadOnlySpan<byte> item) ? item : [];

    public bool TryRead(int index, out ReadOnlySpan<byte> item) => Source.TryRead(First + index, out item);

    /// <summary>
    /// Copies an item that is as long as the modulus and below it. Any other fails, and leaves zeros.
    /// </summary>
    public bool TryReadBlock(int index, ReadOnlySpan<byte> modulus, Span<byte> block)
    {
        ReadOnlySpan<byte> item = this[index];

        // The copy is checked, since the caller's memory could change. The verdict is the item's public status.
        bool isCopied = item.Length == block.Length && item.TryCopyTo(block);
        bool isBlock = isCopied && SecretBytes.Less(block, modulus).IsSetVarTime();
        if (!isBlock)
            block.Clear();
        return isBlock;
    }
}

/// <summary>An array for each item.</summary>
internal sealed class ArrayItems(byte[][] items) : IItemSource
{
    public int Count => items.Length;

    public bool TryRead(int index, out ReadOnlySpan<byte> item)
    {
        item = items[index];
        return true;
    }
}
