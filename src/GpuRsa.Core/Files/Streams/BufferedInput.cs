namespace GpuRsa.Files.Streams;

/// <summary>Looks ahead in a stream and reads lines from it. For ciphertext only, since its buffer is not wiped.</summary>
/// <remarks>A span that it returns is valid until the next call.</remarks>
internal sealed class BufferedInput(Stream source) : OneWayStream(FileAccess.Read)
{
    /// <summary>The most that can be looked at, and so the longest line with its line feed.</summary>
    public const int Capacity = 16 << 10;

    private readonly byte[] _buffer = GC.AllocateUninitializedArray<byte>(Capacity);
    private int _start, _end;
    private bool _ended;

    private ReadOnlySpan<byte> Buffered => _buffer.AsSpan(_start.._end);

    /// <summary>The next <paramref name="count"/> bytes, or all that are left.</summary>
    public ReadOnlySpan<byte> Peek(int count)
    {
        while (_end - _start < count && Refill()) { }
        return Buffered[..Math.Min(count, _end - _start)];
    }

    public ReadOnlySpan<byte> Take(int count)
    {
        ReadOnlySpan<byte> taken = Peek(count);
        _start += taken.Length;
        return taken;
    }

    /// <summary>The next line with its line feed, which is missing if the input ends first or the line fills the buffer.</summary>
    public ReadOnlySpan<byte> TakeLine()
    {
        int searched = 0;
        do
        {
            if (Buffered[searched..].IndexOf((byte)'\n') is >= 0 and int found)
                return Take(searched + found + 1);
            searched = _end - _start;
        }
        while (Refill());
        return Take(searched);
    }

    public override int Read(Span<byte> buffer)
    {
        if (_start == _end)
            return _ended ? 0 : source.Read(buffer);
        ReadOnlySpan<byte> taken = Take(Math.Min(buffer.Length, _end - _start));
        taken.CopyTo(buffer);
        return taken.Length;
    }

    private bool Refill()
    {
        if (_ended || _end - _start == Capacity)
            return false;
        if (_start > 0)
            Buffered.CopyTo(_buffer);
        (_start, _end) = (0, _end - _start);
        int read = source.Read(_buffer.AsSpan(_end));
        (_end, _ended) = (_end + read, read == 0);
        return !_ended;
    }
}
