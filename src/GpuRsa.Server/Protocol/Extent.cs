namespace GpuRsa.Server.Protocol;

/// <summary>Where some bytes lie in a buffer. The default is absent, and reads as empty.</summary>
internal readonly record struct Extent(int Start, int Length)
{
    /// <summary>Only for an extent in a body. That starts with a brace, so no value starts at 0.</summary>
    public bool IsAbsent => Start == 0;

    public Span<byte> In(Span<byte> buffer) => buffer.Slice(Start, Length);
}
