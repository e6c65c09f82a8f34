using GpuRsa.Files;
using GpuRsa.Files.Age;
using GpuRsa.Files.Armor;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa;

/// <summary>
/// An encrypted file on a stream, of any length, handled in bounded memory. <see cref="Encrypt"/> writes one.
/// <see cref="Open"/> reads the header of one, which can then be decrypted, rewrapped or measured, once. The caller
/// keeps its streams, and closes them.
/// </summary>
/// <remarks>
/// The asynchronous forms use only a stream's asynchronous methods, and hold no thread while they wait for it.
/// </remarks>
public sealed class EncryptedFile
{
    private readonly long? _length;
    private BufferedInput? _payload;

    private EncryptedFile(FileFormat format, Header header, BufferedInput payload, long? length) =>
        (Format, Header, _payload, _length) = (format, header, payload, length);

    /// <summary>The format that was found.</summary>
    public FileFormat Format { get; }

    /// <summary>Whom the header names, in its order.</summary>
    public IReadOnlyList<FileRecipient> Recipients => field ??= [.. Header.Recipients];

    internal Header Header { get; }

    internal AgeHeader RewrappableHeader => Header as AgeHeader ?? throw new EncryptedFileException(
        EncryptedFileProblem.NotRewrappable,
        "A blocks file cannot be rewrapped, since every block is bound to its key.");

    /// <summary>
    /// Encrypts <paramref name="input"/>, to its end, so that the private key of any one of the recipients opens it.
    /// A call that is cancelled never ends the file, so what it wrote does not pass for the whole.
    /// </summary>
    /// <exception cref="ArgumentException">
    /// There is no recipient, or more than the scheme takes: 1,024 for age and one for blocks.
    /// </exception>
    /// <exception cref="System.Security.Cryptography.CryptographicException">
    /// A key is weak, or too small for the scheme.
    /// </exception>
    public static void Encrypt(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> recipients, Stream input, Stream output,
        FileFormat format = default, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default) =>
        Waiting.Finish(
            EncryptCore(engine, recipients, input, output, format, progress, Waiting.Blocking(cancellationToken)));

    /// <inheritdoc cref="Encrypt"/>
    public static Task EncryptAsync(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> recipients, Stream input, Stream output,
        FileFormat format = default, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default) =>
        EncryptCore(
            engine, recipients, input, output, format, progress, Waiting.Asynchronous(cancellationToken)).AsTask();

    /// <summary>Finds the format and reads the header.</summary>
    /// <exception cref="EncryptedFileException">The input does not start like an encrypted file.</exception>
    public static EncryptedFile Open(Stream input) => Waiting.Result(OpenCore(input, Waiting.Blocking(default)));

    /// <inheritdoc cref="Open"/>
    public static Task<EncryptedFile> OpenAsync(Stream input, CancellationToken cancellationToken = default) =>
        OpenCore(input, Waiting.Asynchronous(cancellationToken)).AsTask();

    /// <summary>Whether the header names this key. Only decrypting shows that the header is true.</summary>
    public bool IsFor(RsaPublicKey key)
    {
        ArgumentNullException.ThrowIfNull(key);
        return Header.Find(key) is not null;
    }

    /// <summary>
    /// The plaintext's length, if the file is undamaged: exact for age, and to within a block for blocks.
    /// It needs no key. Armor, and a stream that cannot seek, are read to the end.
    /// </summary>
    /// <exception cref="EncryptedFileException">No whole file has this one's length.</exception>
    public (long Min, long Max) MeasurePlaintext(CancellationToken cancellationToken = default)
    {
        BufferedInput payload = TakePayload();
        if (_length is long length && !Format.Armored)
            return Header.PlaintextLength(length - payload.Taken);
        Transfer transfer = new(Waiting.Blocking(cancellationToken), Threads: 1, Advance: _ => { });
        long payloadLength = Waiting.Result(payload.DrainAsync(_ => { }, transfer));
        return Header.PlaintextLength(payloadLength);
    }

    /// <summary>
    /// Decrypts with the first of <paramref name="keys"/> that the header names. Only authenticated plaintext is
    /// written, but a damaged file may fail after some of it. <see cref="PendingFile"/> makes that all or nothing.
    /// </summary>
    /// <exception cref="EncryptedFileException">The file is for another key, or damaged.</exception>
    public void Decrypt(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, Stream output,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default) =>
        Waiting.Finish(DecryptCore(engine, keys, output, progress, Waiting.Blocking(cancellationToken)));

    /// <inheritdoc cref="Decrypt"/>
    public Task DecryptAsync(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, Stream output,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default) =>
        DecryptCore(engine, keys, output, progress, Waiting.Asynchronous(cancellationToken)).AsTask();

    /// <summary>
    /// Writes an age file again for <paramref name="recipients"/> in place of <paramref name="keys"/>. Other recipients
    /// stay, and so does armor. The header is authenticated, and the payload is copied with only its final chunk
    /// checked. A header with no payload at all is rewrapped too.
    /// </summary>
    /// <exception cref="EncryptedFileException">
    /// The file is a blocks file, is for another key, has a damaged header, or is unfinished.
    /// </exception>
    public void Rewrap(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, Stream output,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default) =>
        Waiting.Finish(RewrapCore(engine, keys, recipients, output, progress, Waiting.Blocking(cancellationToken)));

    /// <inheritdoc cref="Rewrap"/>
    public Task RewrapAsync(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, Stream output,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default) =>
        RewrapCore(engine, keys, recipients, output, progress, Waiting.Asynchronous(cancellationToken)).AsTask();

    internal static void CheckKeys(RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys)
    {
        ArgumentNullException.ThrowIfNull(engine);
        ArgumentNullException.ThrowIfNull(keys);
        if (keys.Count == 0 || keys.Any(key => key is null))
            throw new ArgumentException("At least one private key is needed, and none may be null.", nameof(keys));
    }

    /// <summary>
    /// Encrypts under a file key that has been wrapped already. Like the next two methods, it leaves wrapping and
    /// unwrapping to its caller, which can then do those for many files in one batch.
    /// </summary>
    internal static async ValueTask EncryptUnder(
        RsaEngine engine, FileFormat format, FileKey fileKey, WrappedKey[] wrapped, Stream input, Stream output,
        Transfer transfer)
    {
        Sink sink = SinkFor(format, output);
        await format.Implementation.EncryptAsync(
            engine, fileKey, wrapped, new StreamSource(input), sink, transfer).ConfigureAwait(false);
        await sink.FinishAsync(transfer.Waiting).ConfigureAwait(false);
    }

    internal ValueTask DecryptUnder(
        RsaEngine engine, RsaPrivateKey key, FileKey fileKey, Stream output, Transfer transfer) =>
        Header.DecryptAsync(engine, key, fileKey, TakePayload(), new StreamSink(output), InFileBytes(transfer));

    internal async ValueTask RewrapUnder(
        IReadOnlyList<RsaPrivateKey> keys, FileKey fileKey, WrappedKey[] wrapped, Stream output, Transfer transfer,
        bool mayBeHeaderAlone)
    {
        BufferedInput payload = TakePayload();
        Sink sink = SinkFor(Format, output);
        byte[] header = RewrappableHeader.Rewrap(keys, fileKey.Bytes, wrapped);
        await sink.WriteAsync(header, transfer.Waiting).ConfigureAwait(false);
        using PayloadCopy copy = new(InFileBytes(transfer));
        await copy.RunAsync(payload, sink).ConfigureAwait(false);
        bool isHeaderAlone = mayBeHeaderAlone && copy.IsEmpty;
        if (!isHeaderAlone)
            copy.ThrowIfUnfinished(fileKey);
        await sink.FinishAsync(transfer.Waiting).ConfigureAwait(false);
    }

    private static Sink SinkFor(FileFormat format, Stream output) =>
        format.Armored ? new ArmorWriter(new StreamSink(output), format.Implementation.Armor) : new StreamSink(output);

    private static async ValueTask EncryptCore(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> recipients, Stream input, Stream output, FileFormat format,
        IProgress<FileProgress>? progress, Waiting waiting)
    {
        ArgumentNullException.ThrowIfNull(input);
        ArgumentNullException.ThrowIfNull(output);
        Recipients audience = new(engine, format.Implementation, recipients);
        using FileKeys fileKey = FileKeys.Draw(audience.Scheme, count: 1);
        WrappedKey[] wrapped = audience.Wrap(fileKey, waiting.Cancellation)[0];
        ProgressMeter meter = new(progress, ProgressMeter.LengthLeft(input));
        Transfer transfer = new(waiting, engine.Backend.Threads, meter.Add);
        await EncryptUnder(engine, format, fileKey[0], wrapped, input, output, transfer).ConfigureAwait(false);
        meter.Finish();
    }

    private static async ValueTask<EncryptedFile> OpenCore(Stream input, Waiting waiting)
    {
        ArgumentNullException.ThrowIfNull(input);
        long? length = ProgressMeter.LengthLeft(input);
        (FileFormat format, BufferedInput content) =
            await FormatDetection.OpenAsync(input, waiting).ConfigureAwait(false);
        Header header = await format.Implementation.ReadHeaderAsync(content, waiting).ConfigureAwait(false);
        return new(format, header, content, length);
    }

    private async ValueTask DecryptCore(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, Stream output, IProgress<FileProgress>? progress,
        Waiting waiting)
    {
        CheckKeys(engine, keys);
        ArgumentNullException.ThrowIfNull(output);
        KeyMatch match = Header.Match(keys);
        using FileKeys fileKey = FileKeys.Unwrap(engine, [match], waiting.Cancellation);
        ProgressMeter meter = new(progress, _length);
        Transfer transfer = new(waiting, engine.Backend.Threads, meter.Add);
        await DecryptUnder(engine, match.Key, fileKey[0], output, transfer).ConfigureAwait(false);
        meter.Finish();
    }

    private async ValueTask RewrapCore(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, Stream output,
        IProgress<FileProgress>? progress, Waiting waiting)
    {
        CheckKeys(engine, keys);
        ArgumentNullException.ThrowIfNull(output);
        Recipients audience = new(engine, AgeScheme.Instance, recipients);
        using FileKeys fileKey = FileKeys.Unwrap(engine, [RewrappableHeader.Match(keys)], waiting.Cancellation);
        WrappedKey[] wrapped = audience.Wrap(fileKey, waiting.Cancellation)[0];
        ProgressMeter meter = new(progress, _length);
        Transfer transfer = new(waiting, Threads: 1, meter.Add);
        await RewrapUnder(keys, fileKey[0], wrapped, output, transfer, mayBeHeaderAlone: true).ConfigureAwait(false);
        meter.Finish();
    }

    private BufferedInput TakePayload() =>
        Interlocked.Exchange(ref _payload, null)
            ?? throw new InvalidOperationException("The file has been read. Open it again.");

    /// <summary>Progress is told in bytes of the file, of which armor has more than its content.</summary>
    private Transfer InFileBytes(Transfer transfer) => !Format.Armored ? transfer : transfer with
    {
        Advance = bytes => transfer.Advance(bytes * (CanonicalBase64.LineLength + 1) / CanonicalBase64.BytesInLine),
    };
}
