using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Engine.Operations;
using GpuRsa.Engine.Serving;

namespace GpuRsa;

// Single items that join the queue. Each call has finished reading its input when it returns its task.
public sealed partial class RsaEngine
{
    private Operation? _latestOperation;

    /// <summary>
    /// Hashes one message now, and signs it in a batch with whatever other calls are waiting, under any keys. A lone
    /// call starts at once.
    /// </summary>
    /// <returns>
    /// The signature, even if the key is disposed of meanwhile. The task fails with
    /// <see cref="ObjectDisposedException"/> if the engine is disposed of before its batch starts.
    /// </returns>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    public Task<byte[]> SignAsync(
        RsaPrivateKey key, ReadOnlySpan<byte> message, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        SignatureScheme scheme = SignatureScheme.ForHashes(hashAlgorithm, padding);
        Span<byte> hash = stackalloc byte[scheme.Hash.Length];
        scheme.Hash.Hash(message, hash);
        return Submit(Use(key), new SignOperation(scheme), hash, cancellationToken);
    }

    /// <summary>Signs one hash, in a batch with whatever other calls are waiting.</summary>
    /// <returns>
    /// The signature. The task fails with <see cref="CryptographicException"/> if the hash has the wrong length.
    /// </returns>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    public Task<byte[]> SignHashAsync(
        RsaPrivateKey key, ReadOnlySpan<byte> hash, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default) =>
        Submit(Use(key), new SignOperation(SignatureScheme.ForHashes(hashAlgorithm, padding)), hash, cancellationToken);

    /// <summary>
    /// Hashes one message now, and checks its signature in a batch with whatever other calls are waiting.
    /// </summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    public Task<bool> VerifyAsync(
        RsaPublicKey key, ReadOnlySpan<byte> message, ReadOnlySpan<byte> signature, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        SignatureScheme scheme = SignatureScheme.ForHashes(hashAlgorithm, padding);
        return Submit(Use(key), scheme, scheme.Hash.Hash(message), signature, cancellationToken);
    }

    /// <summary>Checks the signature of one hash, in a batch with whatever other calls are waiting.</summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    public Task<bool> VerifyHashAsync(
        RsaPublicKey key, ReadOnlySpan<byte> hash, ReadOnlySpan<byte> signature, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        SignatureScheme scheme = SignatureScheme.ForHashes(hashAlgorithm, padding);
        return Submit(Use(key), scheme, CopyIfOfLength(hash, scheme.Hash.Length), signature, cancellationToken);
    }

    /// <summary>Encrypts one message, in a batch with whatever other calls are waiting.</summary>
    /// <returns>
    /// The ciphertext. The task fails with <see cref="CryptographicException"/> if the message is too long.
    /// </returns>
    /// <exception cref="CryptographicException">The key is weak, or too small for the padding.</exception>
    public Task<byte[]> EncryptAsync(
        RsaPublicKey key, ReadOnlySpan<byte> message, EncryptionPadding padding,
        CancellationToken cancellationToken = default) =>
        Submit(Use(key), EncryptOperation.With(padding), message, cancellationToken);

    /// <summary>Decrypts one ciphertext, in a batch with whatever other calls are waiting.</summary>
    /// <returns>
    /// The message, which the caller wipes. The task fails with <see cref="CryptographicException"/> if the ciphertext
    /// does not decrypt.
    /// </returns>
    /// <exception cref="CryptographicException">
    /// The key is too small for the padding, or the padding is unsafe to decrypt.
    /// </exception>
    public Task<byte[]> DecryptAsync(
        RsaPrivateKey key, ReadOnlySpan<byte> ciphertext, EncryptionPadding padding,
        CancellationToken cancellationToken = default) =>
        Submit(Use(key), DecryptOperation.With(padding), ciphertext, cancellationToken);

    /// <summary>
    /// The signer's step in RFC 9474 for one message, in a batch with whatever other calls are waiting.
    /// </summary>
    /// <returns>
    /// The blind signature. The task fails with <see cref="CryptographicException"/> unless the message is one block
    /// long and below the modulus.
    /// </returns>
    /// <exception cref="CryptographicException">The key is weak.</exception>
    public Task<byte[]> SignBlindedAsync(
        BlindSigningKey key, ReadOnlySpan<byte> blindedMessage, CancellationToken cancellationToken = default) =>
        Submit(UseIfStrong(key), Operation.Raw, blindedMessage, cancellationToken);

    internal Task<byte[]> Submit(
        WorkKey key, Operation operation, ReadOnlySpan<byte> input, CancellationToken cancellation)
    {
        ThrowIfUnfit(key.Public, operation);
        ObjectDisposedException.ThrowIf(Lifetime.HasEnded, this);
        ObjectDisposedException.ThrowIf(key.Secret is { Lifetime.HasEnded: true }, typeof(RsaPrivateKey));
        if (operation.ProblemWith(key.Public, input.Length) is { } problem)
            return Task.FromException<byte[]>(new CryptographicException(problem));

        operation = Shared(operation);
        Request<byte[]> request = operation switch
        {
            EncryptOperation => new EncryptRequest(key, operation, input),
            DecryptOperation => new DecryptRequest(key, operation, input.ToArray()),
            _ => new SignRequest(key, operation, input.ToArray()),
        };
        return _requests.Value.Submit(request, cancellation);
    }

    /// <summary>An input of the wrong length fails like any other, without taking up memory in the queue.</summary>
    private static byte[] CopyIfOfLength(ReadOnlySpan<byte> input, int length) =>
        input.Length == length ? input.ToArray() : [];

    private Task<bool> Submit(
        WorkKey key, SignatureScheme scheme, byte[] hash, ReadOnlySpan<byte> signature, CancellationToken cancellation)
    {
        ObjectDisposedException.ThrowIf(Lifetime.HasEnded, this);
        byte[] copy = CopyIfOfLength(signature, key.Public.BlockSize);
        VerifyRequest request = new(key, Shared(new VerifyOperation(scheme)), hash, copy);
        return _requests.Value.Submit(request, cancellation);
    }

    /// <summary>
    /// Equal requests share one object, which leaves the collector less to move and makes them quick to group.
    /// Threads may race here, since an operation is immutable and each thread gets one that equals its own.
    /// </summary>
    private Operation Shared(Operation operation)
    {
        Operation? latest = _latestOperation;
        if (latest == operation)
            return latest;
        _latestOperation = operation;
        return operation;
    }
}
