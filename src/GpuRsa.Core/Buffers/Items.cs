namespace GpuRsa.Buffers;

/// <summary>The inputs of a batch, wherever they lie. Safe to read from many threads.</summary>
internal interface IItemSource
{
    int Count { get; }

    /// <summary>False, with an empty item, if the item failed in an earlier call.</summary>
    bool TryRead(int index, out ReadOnlySpan<byte> item);
}

/// <summary>A run of a batch's inputs. A failed item reads as empty.</summary>
internal readonly record struct Items(IItemSource Source, int First, int Count) : IMessages
{
    public ReadOnlySpan<byte> this[int index] => Source.TryRead(First + index, out ReadOnlySpan<byte> item) ? item : [];

    /// <summary>Copies each item that is as long as the modulus and below it. Any other fails, and leaves zeros.</summary>
    public void ReadBlocks(ReadOnlySpan<byte> modulus, Rows blocks, Span<bool> succeeded)
    {
        for (int i = 0; i < Count; i++)
        {
            ReadOnlySpan<byte> item = this[i];
            Span<byte> block = blocks[i];
            // The copy is checked, since the caller's memory could change. The verdict is the item's public status.
            succeeded[i] = item.Length == block.Length && item.TryCopyTo(block) && SecretBytes.Less(block, modulus).IsSetVarTime();
            if (!succeeded[i])
                block.Clear();
        }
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
