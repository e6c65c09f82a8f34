using System.Security.Cryptography;
using GpuRsa.Files.Armor;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Blocks;

/// <summary>The format in which every block of a file goes through RSA. docs/file-formats.md specifies it.</summary>
internal sealed class BlocksScheme : Scheme
{
    public static readonly BlocksScheme Instance = new();

    public override ReadOnlySpan<byte> Family => "gpursa-blocks/"u8;

    public override ReadOnlySpan<byte> Version => "gpursa-blocks/v1"u8;

    public override string Suffix => Suffixes.Blocks;

    public override ArmorLabel Armor { get; } = new("GPURSA BLOCKS FILE");

    public override int FileKeyLength => 24;

    public override OaepPadding Wrapping => field ??= new(HashAlgorithmName.SHA256, label: Version);

    public override void CheckRecipients(IReadOnlyList<RsaPublicKey> recipients)
    {
        if (recipients is not [RsaPublicKey key])
            throw new ArgumentException(
                "The blocks scheme takes one recipient. The age scheme takes several.", nameof(recipients));
        if (key.BlockSize < BlocksHeader.MinBlockSize)
        {
            const int Fewest = 8 * BlocksHeader.MinBlockSize;
            throw new CryptographicException(
                $"A {key.KeySize}-bit key is too small for the blocks scheme, which needs {Fewest} bits.");
        }
    }

    public override async ValueTask EncryptAsync(
        RsaEngine engine, FileKey fileKey, WrappedKey[] wrapped, Source input, Sink output, Transfer transfer)
    {
        RsaPublicKey key = wrapped[0].Recipient;
        BlocksHeader header = new(this, key.SshHash.ToArray(), wrapped[0].Block);
        await output.WriteAsync(header.Bytes, transfer.Waiting).ConfigureAwait(false);
        using BlocksPayload payload = BlocksPayload.Sealing(engine, key, header.Context, fileKey.Bytes, transfer);
        await SegmentPump.RunAsync(payload, input, output, transfer).ConfigureAwait(false);
    }

    public override ValueTask<Header> ReadHeaderAsync(BufferedInput input, Waiting waiting) =>
        BlocksHeader.ReadAsync(this, input, waiting);
}
