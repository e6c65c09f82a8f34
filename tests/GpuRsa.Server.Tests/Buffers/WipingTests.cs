using System.Buffers;
using System.Runtime.CompilerServices;
using GpuRsa.Server.Buffers;

namespace GpuRsa.Server.Tests.Buffers;

public sealed class WipingTests
{
    /// <summary>Too large for the pool, so that no other test can be writing to the arrays.</summary>
    [Fact]
    public void ABufferWipesWhatItOutgrowsAndWhatItEndsWith()
    {
        byte[] secret = [.. Enumerable.Repeat((byte)7, 2 << 20)];
        WipedBuffer buffer = new();
        buffer.Append(secret);
        Span<byte> outgrown = buffer.Span;
        buffer.Append(secret);
        Span<byte> last = buffer.Span;
        Assert.False(outgrown.ContainsAnyExcept((byte)0));
        Assert.False(last.ContainsAnyExcept((byte)7));

        buffer.Dispose();
        Assert.False(last.ContainsAnyExcept((byte)0));
    }

    /// <summary>Garbage lies between the arrays, and they are too many to all be old ones from the pool.</summary>
    [Fact]
    public unsafe void TheCollectorMovesNoBufferThatIsHeld()
    {
        static nint AddressOf(WipedBuffer buffer) => (nint)Unsafe.AsPointer(ref buffer.Span[0]);
        WipedBuffer[] buffers = new WipedBuffer[500];
        for (int i = 0; i < buffers.Length; i++)
        {
            GC.KeepAlive(new byte[1000]);
            buffers[i] = new();
            buffers[i].Append("secret"u8);
        }

        nint[] before = Array.ConvertAll(buffers, AddressOf);
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        Assert.Equal(before, Array.ConvertAll(buffers, AddressOf));
        Array.ForEach(buffers, buffer => buffer.Dispose());
    }

    [Fact]
    public void ABlockIsWipedWhenKestrelReturnsIt()
    {
        using WipedBlockPool pool = new();
        IMemoryOwner<byte> block = pool.Rent();
        Span<byte> bytes = block.Memory.Span;
        bytes.Fill(7);
        block.Dispose();
        Assert.False(bytes.ContainsAnyExcept((byte)0));
    }
}
