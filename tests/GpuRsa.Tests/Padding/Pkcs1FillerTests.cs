using GpuRsa.Buffers;

namespace GpuRsa.Tests.Padding;

public sealed class Pkcs1FillerTests
{
    /// <summary>
    /// A zero in the filler would end it early, and the message would decrypt with noise before it. One byte in 65,536
    /// is drawn as zero twice in a row, so these two million meet that case about 30 times.
    /// </summary>
    [Fact]
    public void FillerHasNoZero()
    {
        const int Count = 8192, Width = 256;
        byte[] blocks = new byte[Count * Width];
        using RsaBatch messages = RsaBatch.From(Enumerable.Repeat(Array.Empty<byte>(), Count));
        bool[] succeeded = [.. Enumerable.Repeat(true, Count)];
        EncryptionPadding.Pkcs1ImplicitRejection.Encode(
            new Items(messages, 0, Count), succeeded, new Rows(blocks, Count, Width));
        Assert.All(blocks.Chunk(Width), block => Assert.Equal(Width - 1, Array.IndexOf(block, (byte)0, 1)));
    }
}
