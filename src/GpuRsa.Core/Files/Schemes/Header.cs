using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Schemes;

/// <summary>A header that is well formed, but not yet known to be authentic.</summary>
internal abstract class Header
{
    public abstract Scheme Scheme { get; }

    public abstract IEnumerable<FileRecipient> Recipients { get; }

    /// <summary>Whom the file is for, as a clause that follows "it is encrypted".</summary>
    protected abstract string Audience { get; }

    /// <summary>
    /// The file key as it is wrapped for <paramref name="key"/>, or null if the header does not name that key.
    /// </summary>
    public abstract byte[]? Find(RsaPublicKey key);

    /// <summary>The first of the keys that the header names.</summary>
    public KeyMatch Match(IReadOnlyList<RsaPrivateKey> keys)
    {
        foreach (RsaPrivateKey key in keys)
        {
            if (Find(key.PublicKey) is { } block)
                return new(Scheme, key, block);
        }
        throw new EncryptedFileException(
            EncryptedFileProblem.WrongKey, $"The file is for another key: it is encrypted {Audience}.");
    }

    /// <summary>Authenticates the header, and decrypts the payload that follows it.</summary>
    public abstract ValueTask DecryptAsync(
        RsaEngine engine, RsaPrivateKey key, FileKey fileKey, BufferedInput input, Sink output, Transfer transfer);

    /// <summary>How long the plaintext of a payload can be.</summary>
    /// <exception cref="EncryptedFileException">No whole payload has that length.</exception>
    public abstract (long Min, long Max) PlaintextLength(long payloadLength);
}

/// <summary>A wrapped file key, and the private key that should open it.</summary>
internal sealed record KeyMatch(Scheme Scheme, RsaPrivateKey Key, byte[] Block);
