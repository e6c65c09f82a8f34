using System.Security.Cryptography;
using GpuRsa.Engine.Jobs;

namespace GpuRsa;

public sealed partial class RsaEngine
{
    /// <summary>
    /// Hashes one message now, and signs it in a batch with whatever other calls are waiting. A lone call starts at once.
    /// </summary>
    /// <returns>The signature. The task fails with <see cref="ObjectDisposedException"/> if the key or the engine is disposed of before its batch starts.</returns>
    /// <exception cref="CryptographicException">The key is weak or too small for the padding, or the hash is not supported.</exception>
    public Task<byte[]> SignAsync(
        RsaPrivateKey key, ReadOnlySpan<byte> message, HashAlgorithmName hashAlgorithm, SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(key);
        SignatureScheme scheme = Scheme(hashAlgorithm, padding, isPrehashed: true);
        ThrowIfCannotSign(key.PublicKey, scheme);
        return _requests.Submit(key, new SignOperation(key, scheme), scheme.Hash.Hash(message), cancellationToken);
    }

    /// <summary>
    /// Copies one ciphertext now, and decrypts it in a batch with whatever other calls are waiting. A lone call starts at once.
    /// </summary>
    /// <returns>
    /// The message, which the caller wipes. The task fails with <see cref="CryptographicException"/> if the ciphertext does not
    /// decrypt, and with <see cref="ObjectDisposedException"/> if the key or the engine is disposed of before its batch starts.
    /// </returns>
    /// <exception cref="CryptographicException">The padding is one that <see cref="Decrypt"/> refuses.</exception>
    public Task<byte[]> DecryptAsync(RsaPrivateKey key, ReadOnlySpan<byte> ciphertext, EncryptionPadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(key);
        EncryptionPadding.ThrowIfUnsafeToDecrypt(padding);
        // One of the wrong length fails like any other, without taking up room in the queue.
        byte[] input = ciphertext.Length == key.PublicKey.BlockSize ? ciphertext.ToArray() : [];
        return _requests.Submit(key, new DecryptOperation(key, padding), input, cancellationToken);
    }
}
