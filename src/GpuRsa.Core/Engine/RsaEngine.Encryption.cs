using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Engine.Operations;

namespace GpuRsa;

public sealed partial class RsaEngine
{
    /// <summary>
    /// Encrypts each message. One longer than <see cref="EncryptionPadding.GetMaxMessageLength"/> fails.
    /// </summary>
    /// <exception cref="CryptographicException">The key is weak, or too small for the padding.</exception>
    public RsaBatch Encrypt(
        RsaPublicKey key, RsaBatch messages, EncryptionPadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        return Run(Use(key), EncryptOperation.With(padding), messages, cancellationToken);
    }

    /// <summary>
    /// Encrypts each message to the key at its index. A key that is weak or too small fails its own items.
    /// </summary>
    [OverloadResolutionPriority(-1)]
    public RsaBatch Encrypt(
        IReadOnlyList<RsaPublicKey> keys, RsaBatch messages, EncryptionPadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        return Run(keys, Use, EncryptOperation.With(padding), messages, cancellationToken);
    }

    /// <summary>
    /// Decrypts each ciphertext. One that does not decrypt fails, and every such failure looks the same.
    /// </summary>
    /// <exception cref="CryptographicException">
    /// The key is too small for the padding, or the padding is the framework's
    /// <see cref="RSAEncryptionPadding.Pkcs1"/>: see <see cref="EncryptionPadding.Pkcs1ImplicitRejection"/>.
    /// </exception>
    public RsaBatch Decrypt(
        RsaPrivateKey key, RsaBatch ciphertexts, EncryptionPadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(ciphertexts);
        return Run(Use(key), DecryptOperation.With(padding), ciphertexts, cancellationToken);
    }

    /// <summary>
    /// Decrypts each ciphertext with the key at its index. A key that is too small fails its own items.
    /// </summary>
    /// <exception cref="CryptographicException">
    /// The padding is the framework's <see cref="RSAEncryptionPadding.Pkcs1"/>.
    /// </exception>
    [OverloadResolutionPriority(-1)]
    public RsaBatch Decrypt(
        IReadOnlyList<RsaPrivateKey> keys, RsaBatch ciphertexts, EncryptionPadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(ciphertexts);
        return Run(keys, Use, DecryptOperation.With(padding), ciphertexts, cancellationToken);
    }

    /// <summary>
    /// Cuts <paramref name="plaintext"/> into the longest messages that fit, and encrypts one for each of the blocks
    /// that <paramref name="ciphertext"/> has room for. The last message may be short, or empty. For a label for each
    /// block, pass <c>new OaepPadding(labelLength, writeLabel)</c>. Allocates nothing for each block.
    /// </summary>
    internal unsafe void EncryptBlocks(
        RsaPublicKey key, ReadOnlySpan<byte> plaintext, Span<byte> ciphertext, OaepPadding padding,
        CancellationToken cancellation, IProgress<int>? progress = null)
    {
        ThrowIfWeak(key);
        (int count, int spareBytes) = Math.DivRem(ciphertext.Length, key.BlockSize);
        int width = padding.GetMaxMessageLength(key);
        int lastLength = plaintext.Length - (count - 1) * width;
        if (spareBytes != 0 || lastLength < 0 || lastLength > width)
            throw new ArgumentException(
                "The plaintext does not end in the ciphertext's last block.", nameof(ciphertext));
        using Scratch statuses = new(count, sizeof(bool));
        fixed (byte* start = plaintext)
        {
            PinnedItems messages = new(new(start, plaintext.Length), count, width);
            Results results = new(ciphertext, statuses.As<bool>());
            RunInto(key, new EncryptOperation(padding), messages, results, cancellation, progress);
        }
        if (statuses.As<bool>().Contains(false))
            throw new CryptographicException("The hardware failed to encrypt a block.");
    }

    /// <summary>
    /// Decrypts one block for each of <paramref name="lengths"/>. Message i starts at i times the longest message's
    /// length in <paramref name="plaintext"/>, so full messages lie end to end. A block that fails has length -1 and
    /// leaves zeros.
    /// </summary>
    internal unsafe void DecryptBlocks(
        RsaPrivateKey key, ReadOnlySpan<byte> ciphertext, Span<byte> plaintext, Span<int> lengths, OaepPadding padding,
        CancellationToken cancellation, IProgress<int>? progress = null)
    {
        int count = lengths.Length;
        int blockSize = key.PublicKey.BlockSize;
        int width = padding.GetMaxMessageLength(key.PublicKey);
        ArgumentOutOfRangeException.ThrowIfNotEqual(ciphertext.Length, count * blockSize);
        Rows slots = new(plaintext, count, width);
        using Scratch statuses = new(count, sizeof(bool));
        Span<bool> succeeded = statuses.As<bool>();
        fixed (byte* start = ciphertext)
        {
            PinnedItems blocks = new(new(start, ciphertext.Length), count, blockSize);
            Results results = new(plaintext[..(count * width)], succeeded, lengths);
            RunInto(key.Numbers, new DecryptOperation(padding), blocks, results, cancellation, progress);
        }

        // A short message lies at the end of its slot, and is moved to the start. The statuses and the lengths may
        // steer this, since the caller is about to learn them.
        for (int i = 0; i < count; i++)
        {
            if (!succeeded[i])
                lengths[i] = -1;
            else if (lengths[i] < width)
                slots[i][^lengths[i]..].CopyTo(slots[i]);
        }
    }
}
