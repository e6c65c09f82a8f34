using System.Security.Cryptography;
using GpuRsa.Files.Armor;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Age;

/// <summary>The age v1 format (c2sp.org/age), with the ssh-rsa stanza of the age program.</summary>
internal sealed class AgeScheme : Scheme
{
    public static readonly AgeScheme Instance = new();

    private const int KeyLength = 16, MinBlockSize = KeyLength + OaepOverhead;

    public override ReadOnlySpan<byte> Family => "age-encryption.org/"u8;

    public override ReadOnlySpan<byte> Version => AgeHeader.Version;

    public override string Suffix => Suffixes.Age;

    public override ArmorLabel Armor { get; } = new("AGE ENCRYPTED FILE");

    public override int FileKeyLength => KeyLength;

    public override OaepPadding Wrapping { get; } =
        new(HashAlgorithmName.SHA256, label: "age-encryption.org/v1/ssh-rsa"u8);

    public override void CheckRecipients(IReadOnlyList<RsaPublicKey> recipients)
    {
        if (recipients.Count > AgeHeader.MaxStanzas)
            throw new ArgumentException(
                $"An age file takes at most {AgeHeader.MaxStanzas} recipients.", nameof(recipients));
        if (recipients.FirstOrDefault(key => key.BlockSize < MinBlockSize) is { } small)
            throw new CryptographicException(
                $"A {small.KeySize}-bit key is too small for the age scheme, which needs {8 * MinBlockSize} bits.");
    }

    public override async ValueTask EncryptAsync(
        RsaEngine engine, FileKey fileKey, WrappedKey[] wrapped, Source input, Sink output, Transfer transfer)
    {
        byte[] nonce = RandomNumberGenerator.GetBytes(AgePayload.NonceLength);
        using AgePayload payload = AgePayload.Sealing(fileKey.Bytes, nonce, transfer);
        byte[] header = AgeHeader.Encode(Array.ConvertAll(wrapped, Stanza.For), fileKey.Bytes);
        byte[] start = [.. header, .. nonce];
        await output.WriteAsync(start, transfer.Waiting).ConfigureAwait(false);
        await SegmentPump.RunAsync(payload, input, output, transfer).ConfigureAwait(false);
    }

    public override ValueTask<Header> ReadHeaderAsync(BufferedInput input, Waiting waiting) =>
        AgeHeader.ReadAsync(this, input, waiting);
}
