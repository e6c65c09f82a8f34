namespace GpuRsa.Tests.Files;

/// <summary>A stream that cannot seek. A subclass overrides the span form of either Read or Write.</summary>
internal abstract class OneWayStream(FileAccess direction) : Stream
{
    public override bool CanRead => direction == FileAccess.Read;

    public override bool CanWrite => direction == FileAccess.Write;

    public override bool CanSeek => false;

    public override long Length => throw new NotSupportedException();

    public override long Position
    {
        get => throw new NotSupportedException();
        set => throw new NotSupportedException();
    }

    public override int Read(byte[] buffer, int offset, int count) =>
        CanRead ? Read(buffer.AsSpan(offset, count)) : throw new NotSupportedException();

    public override void Write(byte[] buffer, int offset, int count) =>
        Write(CanWrite ? buffer.AsSpan(offset, count) : throw new NotSupportedException());

    public override void Flush() { }

    public override long Seek(long offset, SeekOrigin origin) => throw new NotSupportedException();

    public override void SetLength(long value) => throw new NotSupportedException();
}
