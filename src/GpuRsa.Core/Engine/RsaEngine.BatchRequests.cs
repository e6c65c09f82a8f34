using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;
using GpuRsa.Engine.Operations;
using GpuRsa.Engine.Serving;

namespace GpuRsa;

// Whole batches that join the queue as one entry. The key and the inputs may be disposed of as soon as a call returns.
public sealed partial class RsaEngine
{
    /// <summary>Hashes and signs each message, sharing batches with whatever other calls are waiting.</summary>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    [OverloadResolutionPriority(-1)]
    public Task<RsaBatch> SignAsync(
        RsaPrivateKey key, RsaBatch messages, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        SignOperation operation = new(SignatureScheme.ForData(hashAlgorithm, padding));
        return SubmitBatch(Use(key), operation, messages, cancellationToken);
    }

    /// <summary>
    /// Signs each hash, sharing batches with whatever other calls are waiting. One of the wrong length fails.
    /// </summary>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    public Task<RsaBatch> SignHashAsync(
        RsaPrivateKey key, RsaBatch hashes, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        SignOperation operation = new(SignatureScheme.ForHashes(hashAlgorithm, padding));
        return SubmitBatch(Use(key), operation, hashes, cancellationToken);
    }

    /// <summary>Checks the signature of each message, sharing batches with whatever other calls are waiting.</summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    public Task<bool[]> VerifyAsync(
        RsaPublicKey key, RsaBatch messages, RsaBatch signatures, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        SignatureScheme scheme = SignatureScheme.ForData(hashAlgorithm, padding);
        return SubmitBatch(Use(key), scheme, messages, signatures, cancellationToken);
    }

    /// <summary>Checks the signature of each hash, sharing batches with whatever other calls are waiting.</summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    public Task<bool[]> VerifyHashAsync(
        RsaPublicKey key, RsaBatch hashes, RsaBatch signatures, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        SignatureScheme scheme = SignatureScheme.ForHashes(hashAlgorithm, padding);
        return SubmitBatch(Use(key), scheme, hashes, signatures, cancellationToken);
    }

    /// <summary>
    /// Encrypts each message, sharing batches with whatever other calls are waiting. One that is too long fails.
    /// </summary>
    /// <exception cref="CryptographicException">The key is weak, or too small for the padding.</exception>
    public Task<RsaBatch> EncryptAsync(
        RsaPublicKey key, RsaBatch messages, EncryptionPadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        return SubmitBatch(Use(key), EncryptOperation.With(padding), messages, cancellationToken);
    }

    /// <summary>
    /// Decrypts each ciphertext, sharing batches with whatever other calls are waiting. Every failure looks the same.
    /// </summary>
    /// <exception cref="CryptographicException">
    /// The key is too small for the padding, or the padding is unsafe to decrypt.
    /// </exception>
    [OverloadResolutionPriority(-1)]
    public Task<RsaBatch> DecryptAsync(
        RsaPrivateKey key, RsaBatch ciphertexts, EncryptionPadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(ciphertexts);
        return SubmitBatch(Use(key), DecryptOperation.With(padding), ciphertexts, cancellationToken);
    }

    /// <summary>As <see cref="SignBlinded"/>, sharing batches with whatever other calls are waiting.</summary>
    /// <exception cref="CryptographicException">The key is weak.</exception>
    public Task<RsaBatch> SignBlindedAsync(
        BlindSigningKey key, RsaBatch blindedMessages, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(blindedMessages);
        return SubmitBatch(UseIfStrong(key), Operation.Raw, blindedMessages, cancellationToken);
    }

    private Task<RsaBatch> SubmitBatch(
        WorkKey key, Operation operation, RsaBatch inputs, CancellationToken cancellation)
    {
        ThrowIfUnfit(key.Public, operation);
        RsaBatch results = operation.NewResults(key.Public, inputs.Count);
        return SubmitBatch(key, new(operation, inputs, results), [inputs], results, cancellation);
    }

    private Task<bool[]> SubmitBatch(
        WorkKey key, SignatureScheme scheme, RsaBatch signed, RsaBatch signatures, CancellationToken cancellation)
    {
        ThrowIfUnpaired(signed, signatures);
        Verdicts verdicts = new(signatures.Count);
        Call call = new(new VerifyOperation(scheme), signatures, verdicts, signed);
        return SubmitBatch(key, call, [signed, signatures], verdicts.Valid, cancellation);
    }

    private Task<TResult> SubmitBatch<TResult>(
        WorkKey key, Call call, ReadOnlySpan<RsaBatch> inputs, TResult answer, CancellationToken cancellation)
    {
        ObjectDisposedException.ThrowIf(Lifetime.HasEnded, this);
        Leases leases = new();
        BatchRequest<TResult> request;
        try
        {
            foreach (RsaBatch input in inputs)
                leases.Add(input.Lifetime);
            request = new(key, call, leases, answer);
        }
        catch (ObjectDisposedException)
        {
            leases.Dispose();
            throw;
        }
        return _requests.Value.Submit(request, cancellation);
    }
}
