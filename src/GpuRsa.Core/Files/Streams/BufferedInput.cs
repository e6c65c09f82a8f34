namespace GpuRsa.Files.Streams;

/// <summary>
/// Looks ahead in a source and reads lines from it. For ciphertext only, since its buffer is not wiped.
/// </summary>
/// <remarks>A span that it returns is valid until the next call.</remarks>
internal sealed class BufferedInput(Source source) : Source
{
    /// <summary>The most that can be looked at, and so the longest line with its line feed.</summary>
    public const int Capacity = 16 << 10;

    private readonly byte[] _buffer = GC.AllocateUninitializedArray<byte>(Capacity);
    private int _start, _end;
    private bool _ended;

    /// <summary>How many bytes have been taken out of the buffer.</summary>
    public long Taken { get; private set; }

    /// <summary>The bytes at hand.</summary>
    public ReadOnlySpan<byte> Ahead => _buffer.AsSpan(_start, _end - _start);

    /// <summary>Reads until <paramref name="count"/> bytes are at hand, or all that are left.</summary>
    public async ValueTask LookAheadAsync(int count, Waiting waiting)
    {
        while (Ahead.Length < count && await RefillAsync(waiting).ConfigureAwait(false)) { }
    }

    /// <summary>
    /// Reads until a line is at hand, and returns its length with its line feed. That is missing if the input ends
    /// first, or the line fills the buffer.
    /// </summary>
    public async ValueTask<int> LookForLineAsync(Waiting waiting)
    {
        int searched = 0;
        do
        {
            if (Ahead[searched..].IndexOf((byte)'\n') is >= 0 and int found)
                return searched + found + 1;
            searched = Ahead.Length;
        }
        while (await RefillAsync(waiting).ConfigureAwait(false));
        return searched;
    }

    /// <summary>Takes bytes that are at hand.</summary>
    public ReadOnlySpan<byte> Take(int count)
    {
        ReadOnlySpan<byte> taken = Ahead[..count];
        _start += count;
        Taken += count;
        return taken;
    }

    /// <exception cref="EncryptedFileException">The input ends first.</exception>
    public async ValueTask<byte[]> TakeExactlyAsync(int count, Waiting waiting)
    {
        await LookAheadAsync(count, waiting).ConfigureAwait(false);
        return Ahead.Length >= count ? Take(count).ToArray() : throw EncryptedFileException.CutShort();
    }

    public override ValueTask<int> ReadAsync(Memory<byte> buffer, Waiting waiting)
    {
        if (Ahead.IsEmpty && !_ended)
            return source.ReadAsync(buffer, waiting);
        ReadOnlySpan<byte> taken = Take(Math.Min(buffer.Length, Ahead.Length));
        taken.CopyTo(buffer.Span);
        return new(taken.Length);
    }

    private async ValueTask<bool> RefillAsync(Waiting waiting)
    {
        if (_ended || Ahead.Length == Capacity)
            return false;

        // The bytes at hand move to the front, which leaves all the room behind them.
        if (_start > 0)
            Ahead.CopyTo(_buffer);
        _end -= _start;
        _start = 0;
        int read = await source.ReadAsync(_buffer.AsMemory(_end), waiting).ConfigureAwait(false);
        _end += read;
        _ended = read == 0;
        return !_ended;
    }
}
