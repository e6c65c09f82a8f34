using System.Buffers.Binary;
using System.Security.Cryptography;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Blocks;

/// <summary>The version line, the block size in two bytes, the key's name and the wrapped file key. Each block's label authenticates it.</summary>
internal sealed class BlocksHeader : Header
{
    public const int MinBlockSize = 96;

    private const int MaxBlockSize = 2048, NameLength = 32;

    private readonly byte[] _name, _wrapped;

    public BlocksHeader(Scheme scheme, WrappedKey wrapped) => (Scheme, _name, _wrapped) = (scheme, wrapped.Recipient.SshHash.ToArray(), wrapped.Block.ToArray());

    public BlocksHeader(Scheme scheme, BufferedInput input)
    {
        byte[] Take(int length) => input.Take(length) is var taken && taken.Length == length ? taken.ToArray() : throw EncryptedFileException.CutShort();

        int blockSize = BinaryPrimitives.ReadUInt16BigEndian(Take(2));
        if (blockSize is < MinBlockSize or > MaxBlockSize)
            throw EncryptedFileException.Damaged("its header gives an impossible block size");
        (Scheme, _name, _wrapped) = (scheme, Take(NameLength), Take(blockSize));
    }

    public override Scheme Scheme { get; }

    public byte[] Bytes => [.. Scheme.Version, (byte)'\n', (byte)(_wrapped.Length >> 8), (byte)_wrapped.Length, .. _name, .. _wrapped];

    /// <summary>The public part that all of this file's labels start with.</summary>
    public byte[] Context => [.. Scheme.Version, .. SHA256.HashData(Bytes)];

    protected override string Audience => $"to SHA256:{CanonicalBase64.EncodeUnpadded(_name)}";

    public override byte[]? Find(RsaPublicKey key) => key.SshHash.SequenceEqual(_name) ? _wrapped : null;

    public override void Decrypt(RsaEngine engine, RsaPrivateKey key, ReadOnlySpan<byte> fileKey, Transfer transfer)
    {
        using BlocksPayload payload = new(engine, key.PublicKey, key, Context, fileKey, transfer);
        SegmentPump.Run(payload, transfer);
    }
}
