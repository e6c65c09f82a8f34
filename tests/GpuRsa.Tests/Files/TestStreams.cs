namespace GpuRsa.Tests.Files;

/// <summary>Some bytes, and then others again and again.</summary>
internal sealed class EndlessStream(byte[] start, byte[] repeated) : OneWayStream(FileAccess.Read)
{
    public long BytesRead { get; private set; }

    public override int Read(Span<byte> buffer)
    {
        for (int i = 0; i < buffer.Length; i++, BytesRead++)
            buffer[i] = BytesRead < start.Length
                ? start[BytesRead]
                : repeated[(BytesRead - start.Length) % repeated.Length];
        return buffer.Length;
    }
}

/// <summary>Gives a few bytes at a time, as a pipe may.</summary>
internal sealed class TrickleStream(byte[] bytes) : OneWayStream(FileAccess.Read)
{
    private int _given;

    public override int Read(Span<byte> buffer)
    {
        int length = Math.Min(Math.Min(buffer.Length, bytes.Length - _given), 1 + _given % 13);
        bytes.AsSpan(_given, length).CopyTo(buffer);
        _given += length;
        return length;
    }
}

/// <summary>Gives some bytes, and runs an action in the read that finds their end.</summary>
internal sealed class EndingStream(byte[] bytes, Action atEnd) : OneWayStream(FileAccess.Read)
{
    private int _given;

    public override int Read(Span<byte> buffer)
    {
        int length = Math.Min(buffer.Length, bytes.Length - _given);
        bytes.AsSpan(_given, length).CopyTo(buffer);
        _given += length;
        if (length == 0)
            atEnd();
        return length;
    }
}

/// <summary>Shows a test each piece that is written.</summary>
internal sealed class WatchedStream(Action<ReadOnlySpan<byte>> take) : OneWayStream(FileAccess.Write)
{
    public override void Write(ReadOnlySpan<byte> buffer) => take(buffer);
}

/// <summary>Reports at once, where the framework's class posts to the thread pool.</summary>
internal sealed class WatchedProgress(Action<FileProgress> take) : IProgress<FileProgress>
{
    public void Report(FileProgress value) => take(value);
}
