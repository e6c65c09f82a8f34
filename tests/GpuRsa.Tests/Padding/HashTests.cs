using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;
using GpuRsa.Tests.Engine;
using Org.BouncyCastle.Crypto.Digests;
using Org.BouncyCastle.Crypto.Generators;
using Org.BouncyCastle.Crypto.Parameters;

namespace GpuRsa.Tests.Padding;

/// <summary>
/// The portable lanes are tested directly; the widest that the processor has, through <see cref="HashFunction"/>.
/// </summary>
public sealed class HashTests
{
    private readonly Random _random = new(4);

    [Theory, InlineData(true), InlineData(false)]
    public void MessagesOfEveryLengthHashAsInTheFramework(bool portable)
    {
        byte[][] messages = [.. Enumerable.Range(0, 301).Select(_random.Bytes)];
        _random.Shuffle(messages);
        byte[] digests = new byte[messages.Length * 32];
        Items items = new(new ArrayItems(messages), 0, messages.Length);
        if (portable)
            Sha256Lanes.Hash<PortableHashLanes, Items>(items, new(digests, messages.Length, 32));
        else
            HashFunction.Sha256.Hash(items, new(digests, messages.Length, 32));
        Assert.Equal(messages.Select(SHA256.HashData), digests.Chunk(32));
    }

    [Theory, InlineData(true), InlineData(false)]
    public void SeedsOfEveryLengthMaskAsInBouncyCastle(bool portable)
    {
        const int Count = 19;
        for (int seedLength = 1; seedLength < 200; seedLength++)
        {
            int length = seedLength == 32 ? 2015 : 200 - seedLength;
            byte[] seeds = _random.Bytes(Count * seedLength), before = _random.Bytes(Count * length);
            byte[] after = [.. before], expected = new byte[before.Length];
            if (portable)
                Sha256Lanes.XorMgf1<PortableHashLanes>(new(seeds, Count, seedLength), new(after, Count, length));
            else
                HashFunction.Sha256.XorMgf1(new(seeds, Count, seedLength), new(after, Count, length));
            for (int i = 0; i < Count; i++)
            {
                Mgf1BytesGenerator generator = new(new Sha256Digest());
                generator.Init(new MgfParameters(seeds, i * seedLength, seedLength));
                generator.GenerateBytes(expected, i * length, length);
            }
            Assert.Equal(expected, before.Zip(after, (a, b) => (byte)(a ^ b)).ToArray());
        }
    }
}
