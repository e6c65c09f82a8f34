using System.Buffers.Binary;
using System.Security.Cryptography;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Blocks;

/// <summary>
/// The version line, the block size in two bytes, the key's name and the wrapped file key. Each block's label
/// authenticates it.
/// </summary>
internal sealed class BlocksHeader(Scheme scheme, byte[] name, byte[] wrapped) : Header
{
    public const int MinBlockSize = 96;

    private const int MaxBlockSize = 2048, NameLength = 32;

    public override Scheme Scheme => scheme;

    public override IEnumerable<FileRecipient> Recipients =>
        [new(Scheme.RsaKind, CanonicalBase64.EncodeUnpadded(name), 8 * wrapped.Length)];

    public byte[] Bytes =>
        [.. Scheme.Version, (byte)'\n', (byte)(wrapped.Length >> 8), (byte)wrapped.Length, .. name, .. wrapped];

    /// <summary>The public part that all of this file's labels start with.</summary>
    public byte[] Context => [.. Scheme.Version, .. SHA256.HashData(Bytes)];

    protected override string Audience => $"to SHA256:{CanonicalBase64.EncodeUnpadded(name)}";

    public static async ValueTask<Header> ReadAsync(Scheme scheme, BufferedInput input, Waiting waiting)
    {
        byte[] sizeField = await input.TakeExactlyAsync(sizeof(ushort), waiting).ConfigureAwait(false);
        int blockSize = BinaryPrimitives.ReadUInt16BigEndian(sizeField);
        if (blockSize is < MinBlockSize or > MaxBlockSize)
            throw EncryptedFileException.Damaged("its header gives an impossible block size");
        byte[] rest = await input.TakeExactlyAsync(NameLength + blockSize, waiting).ConfigureAwait(false);
        return new BlocksHeader(scheme, rest[..NameLength], rest[NameLength..]);
    }

    public override byte[]? Find(RsaPublicKey key) => key.SshHash.SequenceEqual(name) ? wrapped : null;

    public override async ValueTask DecryptAsync(
        RsaEngine engine, RsaPrivateKey key, FileKey fileKey, BufferedInput input, Sink output, Transfer transfer)
    {
        using BlocksPayload payload = BlocksPayload.Opening(engine, key, Context, fileKey.Bytes, transfer);
        await SegmentPump.RunAsync(payload, input, output, transfer).ConfigureAwait(false);
    }

    // Only the private key shows how full the last block is. It is empty only if it is the only one.
    public override (long Min, long Max) PlaintextLength(long payloadLength)
    {
        (long blocks, long rest) = Math.DivRem(payloadLength, wrapped.Length);
        if (blocks == 0 || rest != 0)
            throw BlocksPayload.PartialBlock();
        int width = wrapped.Length - Scheme.OaepOverhead;
        long leastInLast = blocks == 1 ? 0 : 1;
        return (Min: (blocks - 1) * width + leastInLast, Max: blocks * width);
    }
}
