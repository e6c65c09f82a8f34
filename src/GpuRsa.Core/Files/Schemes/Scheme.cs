using GpuRsa.Files.Armor;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Schemes;

/// <summary>A file key, encrypted for one recipient.</summary>
internal sealed record WrappedKey(RsaPublicKey Recipient, byte[] Block);

/// <summary>
/// A file format: a header that wraps a random file key with RSA-OAEP, and a payload that depends on that key.
/// </summary>
internal abstract class Scheme
{
    /// <summary>What a header calls an RSA key.</summary>
    public const string RsaKind = "ssh-rsa";

    /// <summary>
    /// What OAEP with SHA-256 takes up of a block: a seed and a hash of 32 bytes, and two bytes more.
    /// </summary>
    public const int OaepOverhead = 66;

    /// <summary>How every version of the format starts.</summary>
    public abstract ReadOnlySpan<byte> Family { get; }

    /// <summary>The first line of the version that we read and write, without its line feed.</summary>
    public abstract ReadOnlySpan<byte> Version { get; }

    public abstract string Suffix { get; }

    public abstract ArmorLabel Armor { get; }

    public abstract int FileKeyLength { get; }

    public abstract OaepPadding Wrapping { get; }

    /// <summary>Throws if the format cannot carry these recipients.</summary>
    public abstract void CheckRecipients(IReadOnlyList<RsaPublicKey> recipients);

    /// <summary>Writes a whole file.</summary>
    public abstract ValueTask EncryptAsync(
        RsaEngine engine, FileKey fileKey, WrappedKey[] wrapped, Source input, Sink output, Transfer transfer);

    /// <summary>Reads the rest of the header, after its version line.</summary>
    public abstract ValueTask<Header> ReadHeaderAsync(BufferedInput input, Waiting waiting);
}
