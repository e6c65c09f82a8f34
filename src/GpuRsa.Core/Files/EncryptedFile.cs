using GpuRsa.Files;
using GpuRsa.Files.Age;
using GpuRsa.Files.Armor;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa;

/// <summary>
/// An encrypted file on a stream, of any length, handled in bounded memory. <see cref="Encrypt"/> writes one. <see cref="Open"/>
/// reads the header of one, which can then be decrypted or rewrapped, once. The caller keeps its streams, and closes them.
/// </summary>
public sealed class EncryptedFile
{
    private readonly long? _length;
    private BufferedInput? _payload;

    private EncryptedFile(Stream input)
    {
        _length = ProgressMeter.LengthLeft(input);
        _payload = FormatDetection.Open(input, out FileFormat format);
        (Format, Header) = (format, format.Implementation.ReadHeader(_payload));
    }

    /// <summary>The format that was found.</summary>
    public FileFormat Format { get; }

    internal Header Header { get; }

    internal AgeHeader RewrappableHeader => Header as AgeHeader ?? throw new EncryptedFileException(
        EncryptedFileProblem.NotRewrappable, "A blocks file cannot be rewrapped, since every block is bound to its key.");

    /// <summary>Encrypts <paramref name="input"/>, to its end, so that the private key of any one of the recipients opens it.</summary>
    /// <exception cref="ArgumentException">There is no recipient, or more than the scheme takes: 1,024 for age and one for blocks.</exception>
    /// <exception cref="System.Security.Cryptography.CryptographicException">A key is weak, or too small for the scheme.</exception>
    public static void Encrypt(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> recipients, Stream input, Stream output, FileFormat format = default,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(input);
        ArgumentNullException.ThrowIfNull(output);
        Recipients audience = new(engine, format.Implementation, recipients);
        using FileKeys fileKey = FileKeys.Draw(audience.Scheme, count: 1);
        ProgressMeter meter = new(progress, ProgressMeter.LengthLeft(input));
        Transfer transfer = new(input, output, engine.Backend.Threads, meter.Add, cancellationToken);
        EncryptCore(engine, format, fileKey[0], audience.Wrap(fileKey, cancellationToken)[0], transfer);
        meter.Finish();
    }

    /// <summary>Finds the format and reads the header.</summary>
    /// <exception cref="EncryptedFileException">The input does not start like an encrypted file.</exception>
    public static EncryptedFile Open(Stream input)
    {
        ArgumentNullException.ThrowIfNull(input);
        return new(input);
    }

    /// <summary>Whether the header names this key. Only decrypting shows that the header is true.</summary>
    public bool IsFor(RsaPublicKey key)
    {
        ArgumentNullException.ThrowIfNull(key);
        return Header.Find(key) is not null;
    }

    /// <summary>
    /// Decrypts with the first of <paramref name="keys"/> that the header names. Only authenticated plaintext is written, but
    /// a damaged file may fail after some of it. <see cref="PendingFile"/> makes that all or nothing.
    /// </summary>
    /// <exception cref="EncryptedFileException">The file is for another key, or damaged.</exception>
    public void Decrypt(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, Stream output,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        CheckKeys(engine, keys);
        ArgumentNullException.ThrowIfNull(output);
        SealedKey match = Header.Match(keys);
        using FileKeys fileKey = FileKeys.Unwrap(engine, [match], cancellationToken);
        ProgressMeter meter = new(progress, _length);
        Header.Decrypt(engine, match.Key, fileKey[0], Start(output, engine.Backend.Threads, meter.Add, cancellationToken));
        meter.Finish();
    }

    /// <summary>
    /// Writes an age file again for <paramref name="recipients"/> in place of <paramref name="keys"/>. Other recipients stay, and so
    /// does armor. The header is authenticated, and the payload is copied without being decrypted or checked.
    /// </summary>
    /// <exception cref="EncryptedFileException">The file is a blocks file, is for another key, or has a damaged header.</exception>
    public void Rewrap(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, Stream output,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        CheckKeys(engine, keys);
        ArgumentNullException.ThrowIfNull(output);
        Recipients audience = new(engine, AgeScheme.Instance, recipients);
        using FileKeys fileKey = FileKeys.Unwrap(engine, [RewrappableHeader.Match(keys)], cancellationToken);
        ProgressMeter meter = new(progress, _length);
        RewrapCore(keys, fileKey[0], audience.Wrap(fileKey, cancellationToken)[0], Start(output, threads: 1, meter.Add, cancellationToken));
        meter.Finish();
    }

    internal static void CheckKeys(RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys)
    {
        ArgumentNullException.ThrowIfNull(engine);
        ArgumentNullException.ThrowIfNull(keys);
        if (keys.Count == 0 || keys.Any(key => key is null))
            throw new ArgumentException("At least one private key is needed, and none may be null.", nameof(keys));
    }

    internal static void EncryptCore(RsaEngine engine, FileFormat format, ReadOnlySpan<byte> fileKey, WrappedKey[] wrapped, Transfer transfer)
    {
        using ArmorWriter? armor = format.Armored ? new(transfer.Output, format.Implementation.Armor) : null;
        format.Implementation.Encrypt(engine, fileKey, wrapped, transfer with { Output = armor ?? transfer.Output });
        armor?.Finish();
    }

    internal void RewrapCore(IReadOnlyList<RsaPrivateKey> keys, ReadOnlySpan<byte> fileKey, WrappedKey[] wrapped, Transfer transfer)
    {
        using ArmorWriter? armor = Format.Armored ? new(transfer.Output, Header.Scheme.Armor) : null;
        RewrappableHeader.Rewrap(keys, fileKey, wrapped, transfer with { Output = armor ?? transfer.Output });
        armor?.Finish();
    }

    /// <summary>Gives up the payload, which can be read once.</summary>
    internal Transfer Start(Stream output, int threads, Action<long> advance, CancellationToken cancellation)
    {
        BufferedInput payload = Interlocked.Exchange(ref _payload, null) ?? throw new InvalidOperationException("The file has been read. Open it again.");
        Action<long> inFileBytes = Format.Armored ? bytes => advance(bytes * (CanonicalBase64.LineLength + 1) / CanonicalBase64.BytesInLine) : advance;
        return new(payload, output, threads, inFileBytes, cancellation);
    }
}
