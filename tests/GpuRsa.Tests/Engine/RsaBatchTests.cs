using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

public sealed class RsaBatchTests
{
    [Theory, InlineData(3), InlineData(5001)]
    public void ItemsAreCopiedAndThenWiped(int count)
    {
        byte[] bytes = new Random(count).Bytes(count * 1000);
        foreach (RsaBatch batch in (RsaBatch[])[RsaBatch.From(bytes, 1000), RsaBatch.From(bytes.Chunk(1000))])
        {
            Assert.Equal(count, batch.Count);
            for (int i = 0; i < count; i++)
                Assert.True(batch[i].SequenceEqual(bytes.AsSpan(i * 1000, 1000)));
            batch.Dispose();
            Assert.False(batch.Results.Slots.ContainsAnyExcept((byte)0));
            Assert.Throws<ObjectDisposedException>(() => batch[0].Length);
        }
    }

    [Fact]
    public void RejectedBlockLeavesNothingInTheBatch()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        using RsaBatch ciphertexts = TestEngines.Sequential.Encrypt(key.PublicKey, RsaBatch.From([[1, 2, 3]]), Oaep);
        OaepPadding otherLabel = new(Sha256, label: "other"u8);
        using RsaBatch plaintexts = TestEngines.Sequential.Decrypt(key, ciphertexts, otherLabel);
        Assert.Throws<CryptographicException>(() => plaintexts[0].Length);
        Assert.False(plaintexts.Results.Slots.ContainsAnyExcept((byte)0));
        Assert.Equal(0, plaintexts.Results.Lengths[0]);
    }

    [Fact]
    public void MisuseThrows()
    {
        Assert.Throws<ArgumentException>(() => RsaBatch.From(new byte[5], 2));
        Assert.Throws<ArgumentOutOfRangeException>(() => RsaBatch.From([], 0));
        Assert.Throws<ArgumentException>(() => RsaBatch.From([[1], null]));
        IEnumerable<byte[]> tooMuch = Enumerable.Repeat(new byte[1 << 20], 2048);
        Assert.Contains("2 GB", Assert.Throws<ArgumentException>(() => RsaBatch.From(tooMuch)).Message);
        using RsaBatch batch = RsaBatch.From([[1]]);
        Assert.Throws<ArgumentOutOfRangeException>(() => batch.Succeeded(1));
        Assert.Throws<ArgumentOutOfRangeException>(() => batch[-1].Length);
    }

    [Fact]
    public void ItemsAreCutFromOneSpanByTheirLengths()
    {
        Assert.Equal([[1], [], [2, 3]], RsaBatch.From([1, 2, 3], lengths: [1, 0, 2]).Take());
        Assert.Throws<ArgumentException>("lengths", () => RsaBatch.From([1, 2, 3], lengths: [1, 1]));
        Assert.Throws<ArgumentOutOfRangeException>("lengths", () => RsaBatch.From([1, 2, 3], lengths: [4, -1]));
    }
}
