using System.Security.Cryptography;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Age;

/// <summary>Copies an age payload chunk by chunk, and keeps what it takes to tell that the payload was whole.</summary>
internal sealed class PayloadCopy(Transfer transfer) : IDisposable
{
    private readonly byte[] _nonce = new byte[AgePayload.NonceLength];
    private readonly SecretBuffer _chunk = new(transfer.BeforeFree);
    private long _length, _chunks;
    private int _lastLength;

    public bool IsEmpty => _length == 0;

    public async ValueTask RunAsync(Source input, Sink output)
    {
        _length = await CopyAsync(_nonce, input, output).ConfigureAwait(false);

        // A read at the end leaves the buffer as it was, so the last chunk stays in it.
        Memory<byte> room = _chunk.Get(AgePayload.SealedChunkLength);
        while (await CopyAsync(room, input, output).ConfigureAwait(false) is > 0 and int length)
        {
            _length += length;
            _chunks++;
            _lastLength = length;
            if (length < room.Length)
                break;
        }
    }

    /// <summary>
    /// A file that is still being written has no final chunk, and nobody without its key can make one.
    /// </summary>
    public void ThrowIfUnfinished(FileKey fileKey)
    {
        if (AgePayload.PlaintextLength(_length) is null || !EndsWithFinalChunk(fileKey))
        {
            throw new EncryptedFileException(
                EncryptedFileProblem.Unfinished,
                "The file has no final chunk: it is still being written, or was cut short.");
        }
    }

    public void Dispose() => _chunk.Dispose();

    private async ValueTask<int> CopyAsync(Memory<byte> room, Source input, Sink output)
    {
        int length = await input.FillAsync(room, transfer.Waiting).ConfigureAwait(false);
        if (length > 0)
            await output.WriteAsync(room[..length], transfer.Waiting).ConfigureAwait(false);
        transfer.Advance(length);
        return length;
    }

    private bool EndsWithFinalChunk(FileKey fileKey)
    {
        // Older Windows lacks the cipher. But there a file that is open for writing cannot be opened by us at all.
        if (OperatingSystem.IsWindows() && !ChaCha20Poly1305.IsSupported)
            return true;
        using AgePayload payload = AgePayload.Opening(fileKey.Bytes, _nonce, transfer with { Advance = _ => { } });
        using SecretBuffer plaintext = new(transfer.BeforeFree);
        try
        {
            payload.Transform(_chunks - 1, isLast: true, _chunk.Get(_lastLength).Span, plaintext.Get(_lastLength).Span);
            return true;
        }
        catch (EncryptedFileException)
        {
            return false;
        }
    }
}
