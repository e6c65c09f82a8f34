using System.Security.Cryptography;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Age;

/// <summary>
/// age's payload: chunks of 64 KiB under ChaCha20-Poly1305, whose nonces count them and mark the last.
/// </summary>
/// <remarks>
/// The payload starts with 16 random bytes, its own nonce, from which and the file key the cipher's key is derived.
/// Each chunk is then sealed by itself, and so gains a tag. A chunk's nonce is its index in 11 big-endian bytes, and
/// one more byte that is 1 for the last chunk alone. So a chunk that is moved fails its tag. So does the chunk at the
/// end of a file that was cut between two chunks, since it was not sealed as the last.
/// </remarks>
internal sealed class AgePayload : SegmentCipher
{
    public const int NonceLength = 16, SealedChunkLength = ChunkLength + TagLength;

    private const int ChunkLength = 64 << 10, TagLength = 16, KeyLength = 32, ChunkNonceLength = 12;

    /// <summary>A segment and its result fit a core's cache. Beyond a few workers the streams are the limit.</summary>
    private const int ChunksInSegment = 8, MaxWorkers = 8;

    private readonly SecretBuffer _key;
    private readonly Transfer _transfer;

    private AgePayload(
        int inputUnit, int outputUnit, ReadOnlySpan<byte> fileKey, ReadOnlySpan<byte> nonce, Transfer transfer)
        : base(inputUnit, outputUnit)
    {
        if (!ChaCha20Poly1305.IsSupported)
        {
            throw new PlatformNotSupportedException(
                "The age scheme needs ChaCha20-Poly1305, which this system lacks, as Windows does before 11 and " +
                "Server 2022. The blocks scheme does without it.");
        }
        _transfer = transfer;
        _key = new(transfer.BeforeFree);
        HKDF.DeriveKey(HashAlgorithmName.SHA256, fileKey, _key.Get(KeyLength).Span, salt: nonce, info: "payload"u8);
    }

    public override int Workers => Math.Min(_transfer.Threads, MaxWorkers);

    private bool IsSealing => InputUnit == ChunkLength;

    public static AgePayload Sealing(ReadOnlySpan<byte> fileKey, ReadOnlySpan<byte> nonce, Transfer transfer) =>
        new(ChunkLength, SealedChunkLength, fileKey, nonce, transfer);

    public static AgePayload Opening(ReadOnlySpan<byte> fileKey, ReadOnlySpan<byte> nonce, Transfer transfer) =>
        new(SealedChunkLength, ChunkLength, fileKey, nonce, transfer);

    /// <summary>Null if no whole payload, with its nonce, has that length.</summary>
    public static long? PlaintextLength(long payloadLength)
    {
        // The last chunk may be full too, so the chunks before it are those that end before the last byte.
        long sealedLength = payloadLength - NonceLength;
        long chunksBeforeLast = (sealedLength - 1) / SealedChunkLength;
        long inLast = sealedLength - chunksBeforeLast * SealedChunkLength - TagLength;

        // Only an empty file ends in an empty chunk.
        bool isWhole = inLast > 0 || (inLast == 0 && chunksBeforeLast == 0);
        return isWhole ? chunksBeforeLast * ChunkLength + inLast : null;
    }

    /// <summary>One chunk first, so that a small file takes little memory.</summary>
    public override int UnitsAt(long first) => first == 0 ? 1 : ChunksInSegment;

    public override int Transform(long first, bool isLast, ReadOnlySpan<byte> input, Span<byte> output)
    {
        using ChaCha20Poly1305 cipher = new(_key.Get(KeyLength).Span);
        Span<byte> nonce = stackalloc byte[ChunkNonceLength];
        nonce.Clear();
        int written = 0;

        // An empty payload is still one chunk.
        for (int at = 0; at == 0 || at < input.Length; at += InputUnit)
        {
            ReadOnlySpan<byte> chunk = input.Slice(at, Math.Min(InputUnit, input.Length - at));
            long index = first + at / InputUnit;
            bool isLastChunk = isLast && at + chunk.Length == input.Length;
            WritePosition(index, isLastChunk, nonce);
            written += IsSealing
                ? Seal(cipher, nonce, chunk, output[written..])
                : Open(cipher, nonce, index, chunk, output[written..]);
        }
        _transfer.Advance(input.Length);
        return written;
    }

    public override void Dispose() => _key.Dispose();

    private static int Seal(
        ChaCha20Poly1305 cipher, ReadOnlySpan<byte> nonce, ReadOnlySpan<byte> chunk, Span<byte> output)
    {
        cipher.Encrypt(nonce, chunk, output[..chunk.Length], output.Slice(chunk.Length, TagLength));
        return chunk.Length + TagLength;
    }

    private static int Open(
        ChaCha20Poly1305 cipher, ReadOnlySpan<byte> nonce, long index, ReadOnlySpan<byte> chunk, Span<byte> output)
    {
        int length = chunk.Length - TagLength;
        if (length < 0 || (length == 0 && index > 0)) // Only an empty file ends in an empty chunk.
            throw EncryptedFileException.CutShort();
        try
        {
            cipher.Decrypt(nonce, chunk[..length], chunk[length..], output[..length]);
            return length;
        }
        catch (AuthenticationTagMismatchException)
        {
            bool isLastChunk = nonce[^1] == 1;
            throw EncryptedFileException.Damaged(
                isLastChunk ? "it is cut short, or its end was changed" : $"chunk {index + 1} was changed or moved");
        }
    }
}
