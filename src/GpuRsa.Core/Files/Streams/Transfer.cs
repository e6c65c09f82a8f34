namespace GpuRsa.Files.Streams;

/// <summary>One file's way from a stream to a stream.</summary>
/// <param name="Input">Read to its end.</param>
/// <param name="Output">Written in order.</param>
/// <param name="Threads">How many threads may compute.</param>
/// <param name="Advance">Told of input bytes as they are dealt with, from any thread.</param>
/// <param name="Cancellation">Stops the transfer.</param>
internal sealed record Transfer(Stream Input, Stream Output, int Threads, Action<long> Advance, CancellationToken Cancellation)
{
    /// <summary>Lets a test read each buffer back as it is freed.</summary>
    public Action<ReadOnlySpan<byte>>? BeforeFree { get; init; }

    /// <summary>Hands the input to <paramref name="take"/> piece by piece.</summary>
    public void ReadAll(Action<ReadOnlySpan<byte>> take)
    {
        using SecretBuffer buffer = new(BeforeFree);
        Span<byte> piece = buffer.Get(64 << 10);
        for (int length; (length = Input.Read(piece)) > 0; Advance(length))
        {
            Cancellation.ThrowIfCancellationRequested();
            take(piece[..length]);
        }
    }
}
