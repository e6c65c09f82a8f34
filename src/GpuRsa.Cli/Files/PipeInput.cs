namespace GpuRsa.Cli.Files;

/// <summary>
/// Input from another program. Ctrl-C reaches that program too, and its pipe can close some milliseconds before the
/// runtime tells us of the signal. So the end is held back for a moment, or a part of the input would pass for the
/// whole.
/// </summary>
/// <remarks>The tests compile this file too.</remarks>
internal sealed class PipeInput(Stream pipe, TimeProvider time, CancellationToken interruption) : Stream
{
    /// <summary>
    /// The moment is a twentieth of the time so far, so that short runs stay short, and at most this.
    /// </summary>
    private const double LongestWaitInMilliseconds = 100;

    private readonly long _opened = time.GetTimestamp();
    private bool _hasEnded;

    /// <summary>Waits so many milliseconds, or until the token is cancelled. A test puts its own wait here.</summary>
    public Action<int, CancellationToken> Pause { get; init; } =
        static (milliseconds, token) => token.WaitHandle.WaitOne(milliseconds);

    public override bool CanRead => true;

    public override bool CanSeek => false;

    public override bool CanWrite => false;

    public override long Length => throw new NotSupportedException();

    public override long Position
    {
        get => throw new NotSupportedException();
        set => throw new NotSupportedException();
    }

    public override int Read(Span<byte> buffer)
    {
        int read = pipe.Read(buffer);
        if (read > 0 || buffer.IsEmpty || _hasEnded)
            return read;
        _hasEnded = true;
        double wait = Math.Min(time.GetElapsedTime(_opened).TotalMilliseconds / 20, LongestWaitInMilliseconds);
        Pause((int)wait, interruption);
        interruption.ThrowIfCancellationRequested();
        return 0;
    }

    public override int Read(byte[] buffer, int offset, int count) => Read(buffer.AsSpan(offset, count));

    public override void Flush() { }

    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

    public override void SetLength(long value) => throw new NotSupportedException();

    public override void Write(byte[] buffer, int offset, int count) => throw new NotSupportedException();

    protected override void Dispose(bool disposing)
    {
        pipe.Dispose();
        base.Dispose(disposing);
    }
}
