using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Blocks;

/// <summary>
/// The payload of a blocks file: the plaintext cut into the longest messages that RSA-OAEP takes, each in a block.
/// </summary>
/// <remarks>
/// An OAEP block decrypts only under the label that it was made with. Each block's label is the header's context, the
/// file key and the block's position. The position catches a block that was moved, dropped or added, and the context a
/// changed header. The file key is secret, so the public key alone cannot make a block for an existing file.
/// </remarks>
internal sealed class BlocksPayload : SegmentCipher, IProgress<int>
{
    /// <summary>Segments grow from the first size, which shows damage early, to the last, which fills a GPU.</summary>
    private const int FirstBlocks = 1 << 10, MaxBlocks = 1 << 18, MaxSegmentLength = 64 << 20;

    private readonly RsaEngine _engine;
    private readonly RsaPublicKey _key;
    private readonly RsaPrivateKey? _secret;
    private readonly Transfer _transfer;
    private readonly SecretBuffer _labelStart;
    private readonly int _labelStartLength;

    // Two batches at once leave a GPU no gap between them. An engine of one thread is held to one.
    private readonly SemaphoreSlim _computing;

    /// <summary>Decrypts if it is given <paramref name="secret"/>, and else encrypts.</summary>
    private BlocksPayload(
        RsaEngine engine, RsaPublicKey key, RsaPrivateKey? secret, ReadOnlySpan<byte> context,
        ReadOnlySpan<byte> fileKey, Transfer transfer)
        : base(
            inputUnit: secret is null ? MessageLength(key) : key.BlockSize,
            outputUnit: secret is null ? key.BlockSize : MessageLength(key))
    {
        (_engine, _key, _secret, _transfer) = (engine, key, secret, transfer);
        _computing = new(Math.Min(transfer.Threads, 2));
        _labelStart = new(transfer.BeforeFree);
        _labelStartLength = context.Length + fileKey.Length;
        context.CopyTo(LabelStart);
        fileKey.CopyTo(LabelStart[context.Length..]);
    }

    /// <summary>Each holds a segment and its result, so under 400 MB in all.</summary>
    public override int Workers => 3;

    private Span<byte> LabelStart => _labelStart.Get(_labelStartLength).Span;

    public static BlocksPayload Sealing(
        RsaEngine engine, RsaPublicKey key, ReadOnlySpan<byte> context, ReadOnlySpan<byte> fileKey,
        Transfer transfer) =>
        new(engine, key, secret: null, context, fileKey, transfer);

    public static BlocksPayload Opening(
        RsaEngine engine, RsaPrivateKey key, ReadOnlySpan<byte> context, ReadOnlySpan<byte> fileKey,
        Transfer transfer) =>
        new(engine, key.PublicKey, key, context, fileKey, transfer);

    public static EncryptedFileException PartialBlock() =>
        EncryptedFileException.Damaged("it is cut short, or something was added to it");

    /// <summary>A segment has three times the blocks of all before it, so the count done grows fourfold.</summary>
    public override int UnitsAt(long first)
    {
        int most = Math.Min(MaxBlocks, MaxSegmentLength / _key.BlockSize);
        return (int)Math.Clamp(3 * first, FirstBlocks, most);
    }

    public override int Transform(long first, bool isLast, ReadOnlySpan<byte> input, Span<byte> output)
    {
        int count = output.Length / OutputUnit;
        if (_secret is not null && input.Length != count * InputUnit)
            throw PartialBlock();
        OaepPadding padding = new(_labelStartLength + PositionLength, (index, label) =>
        {
            LabelStart.CopyTo(label);
            WritePosition(first + index, isLast && index == count - 1, label);
        });

        _computing.Wait(_transfer.Cancellation);
        try
        {
            if (_secret is not null)
                return Decrypt(_secret, first, isLast, padding, input, output);
            _engine.EncryptBlocks(_key, input, output, padding, _transfer.Cancellation, progress: this);
            return output.Length;
        }
        finally
        {
            _computing.Release();
        }
    }

    /// <summary>A batch may take minutes on a CPU, so the engine tells of blocks as it finishes them.</summary>
    void IProgress<int>.Report(int blocks) => _transfer.Advance((long)blocks * InputUnit);

    public override void Dispose()
    {
        _labelStart.Dispose();
        _computing.Dispose();
    }

    private static int MessageLength(RsaPublicKey key) => key.BlockSize - Scheme.OaepOverhead;

    // Bad padding and a wrong length give the same message, which tells only where the damage is.
    private int Decrypt(
        RsaPrivateKey secret, long first, bool isLast, OaepPadding padding, ReadOnlySpan<byte> input, Span<byte> output)
    {
        int[] lengths = new int[input.Length / InputUnit];
        _engine.DecryptBlocks(secret, input, output, lengths, padding, _transfer.Cancellation, progress: this);

        // Every block but the file's last must be full. One that did not decrypt has the length -1.
        ReadOnlySpan<int> mustBeFull = lengths.AsSpan(0, isLast ? lengths.Length - 1 : lengths.Length);
        int bad = mustBeFull.IndexOfAnyExcept(OutputUnit);
        if (bad >= 0)
            throw EncryptedFileException.Damaged($"block {first + bad + 1} was changed, moved or added");

        // Only an empty file ends in an empty block.
        bool isOnlyBlock = first == 0 && lengths.Length == 1;
        int leastInLast = isOnlyBlock ? 0 : 1;
        if (lengths[^1] < leastInLast)
            throw EncryptedFileException.Damaged("it is cut short, or its last block was changed");
        return output.Length - OutputUnit + lengths[^1];
    }
}
