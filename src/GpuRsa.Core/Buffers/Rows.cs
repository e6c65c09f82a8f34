namespace GpuRsa.Buffers;

/// <summary>Byte strings to be read side by side.</summary>
internal interface IMessages
{
    int Count { get; }

    ReadOnlySpan<byte> this[int index] { get; }
}

/// <summary>
/// Equal-length rows at a fixed distance, so that one field of many blocks can be worked on at once, in place.
/// </summary>
internal readonly ref struct Rows : IMessages
{
    private readonly Span<byte> _bytes;
    private readonly int _stride, _offset;

    public Rows(Span<byte> bytes, int count, int width) : this(bytes[..(count * width)], count, width, width, 0) { }

    private Rows(Span<byte> bytes, int count, int width, int stride, int offset)
    {
        _bytes = bytes;
        (Count, Width, _stride, _offset) = (count, width, stride, offset);
    }

    public int Count { get; }

    public int Width { get; }

    public Span<byte> this[int index] => _bytes.Slice(index * _stride + _offset, Width);

    ReadOnlySpan<byte> IMessages.this[int index] => this[index];

    /// <summary>The same range of bytes from every row, in place.</summary>
    public Rows Columns(Range range)
    {
        (int offset, int width) = range.GetOffsetAndLength(Width);
        return new(_bytes, Count, width, _stride, _offset + offset);
    }

    public Rows Slice(int first, int count) =>
        new(_bytes.Slice(first * _stride, count * _stride), count, Width, _stride, _offset);

    /// <summary>Sets every row to <paramref name="value"/>.</summary>
    public void Fill(scoped ReadOnlySpan<byte> value)
    {
        for (int i = 0; i < Count; i++)
            value.CopyTo(this[i]);
    }

    public void CopyTo(Rows destination)
    {
        for (int i = 0; i < Count; i++)
            this[i].CopyTo(destination[i]);
    }
}
