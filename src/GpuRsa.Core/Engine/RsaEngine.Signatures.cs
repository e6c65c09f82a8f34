using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;
using GpuRsa.Engine.Operations;

namespace GpuRsa;

// Where a call with null or default would fit two overloads, their priority chooses the one that the first release has.
public sealed partial class RsaEngine
{
    /// <summary>Hashes and signs each message.</summary>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    public RsaBatch SignData(
        RsaPrivateKey key, RsaBatch messages, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        SignOperation operation = new(SignatureScheme.ForData(hashAlgorithm, padding));
        return Run(Use(key), operation, messages, cancellationToken);
    }

    /// <summary>
    /// Hashes and signs each message with the key at its index. A key that is weak or too small fails its own items.
    /// </summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    [OverloadResolutionPriority(-1)]
    public RsaBatch SignData(
        IReadOnlyList<RsaPrivateKey> keys, RsaBatch messages, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        SignOperation operation = new(SignatureScheme.ForData(hashAlgorithm, padding));
        return Run(keys, Use, operation, messages, cancellationToken);
    }

    /// <summary>Signs each hash. One whose length is not that of <paramref name="hashAlgorithm"/> fails.</summary>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    public RsaBatch SignHash(
        RsaPrivateKey key, RsaBatch hashes, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        SignOperation operation = new(SignatureScheme.ForHashes(hashAlgorithm, padding));
        return Run(Use(key), operation, hashes, cancellationToken);
    }

    /// <summary>
    /// Signs each hash with the key at its index. A key that is weak or too small fails its own items.
    /// </summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    [OverloadResolutionPriority(-1)]
    public RsaBatch SignHash(
        IReadOnlyList<RsaPrivateKey> keys, RsaBatch hashes, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        SignOperation operation = new(SignatureScheme.ForHashes(hashAlgorithm, padding));
        return Run(keys, Use, operation, hashes, cancellationToken);
    }

    /// <summary>Tells for each message whether the signature at its index is valid. A failed item is not.</summary>
    public bool[] VerifyData(
        RsaPublicKey key, RsaBatch messages, RsaBatch signatures, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        SignatureScheme scheme = SignatureScheme.ForData(hashAlgorithm, padding);
        return VerifyBatch(Use(key), scheme, messages, signatures, cancellationToken);
    }

    /// <summary>
    /// Tells for each message whether the signature at its index is valid under the key at its index.
    /// </summary>
    [OverloadResolutionPriority(-1)]
    public bool[] VerifyData(
        IReadOnlyList<RsaPublicKey> keys, RsaBatch messages, RsaBatch signatures, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        SignatureScheme scheme = SignatureScheme.ForData(hashAlgorithm, padding);
        return VerifyBatch(keys, scheme, messages, signatures, cancellationToken);
    }

    /// <summary>Tells for each hash whether the signature at its index is valid. A failed item is not.</summary>
    public bool[] VerifyHash(
        RsaPublicKey key, RsaBatch hashes, RsaBatch signatures, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        SignatureScheme scheme = SignatureScheme.ForHashes(hashAlgorithm, padding);
        return VerifyBatch(Use(key), scheme, hashes, signatures, cancellationToken);
    }

    /// <summary>Tells for each hash whether the signature at its index is valid under the key at its index.</summary>
    [OverloadResolutionPriority(-1)]
    public bool[] VerifyHash(
        IReadOnlyList<RsaPublicKey> keys, RsaBatch hashes, RsaBatch signatures, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        SignatureScheme scheme = SignatureScheme.ForHashes(hashAlgorithm, padding);
        return VerifyBatch(keys, scheme, hashes, signatures, cancellationToken);
    }

    private static void ThrowIfUnpaired(RsaBatch signed, RsaBatch signatures)
    {
        ArgumentNullException.ThrowIfNull(signatures);
        if (signatures.Count != signed.Count)
            throw new ArgumentException(
                $"There are {signatures.Count} signatures for {signed.Count} items.", nameof(signatures));
    }

    private bool[] VerifyBatch(
        WorkKey key, SignatureScheme scheme, RsaBatch signed, RsaBatch signatures, CancellationToken cancellation)
    {
        ThrowIfUnpaired(signed, signatures);
        using Lifetime.Lease signedLease = signed.Lifetime.Enter();
        using Lifetime.Lease signaturesLease = signatures.Lifetime.Enter();
        using Lifetime.Lease engineLease = Lifetime.Enter();
        Verdicts verdicts = new(signatures.Count);
        Call call = new(new VerifyOperation(scheme), signatures, verdicts, signed);
        new KeyJob(key, call).Run(Backend, cancellation);
        return verdicts.Valid;
    }

    private bool[] VerifyBatch(
        IReadOnlyList<RsaPublicKey> keys, SignatureScheme scheme, RsaBatch signed, RsaBatch signatures,
        CancellationToken cancellation)
    {
        ThrowIfUnpaired(signed, signatures);
        using Leases leases = new();
        leases.Add(signed.Lifetime);
        leases.Add(signatures.Lifetime);
        VerifyOperation operation = new(scheme);
        Verdicts verdicts = new(signatures.Count);
        ItemKeys sorted = SortKeys(keys, Use, operation, signatures.Count, leases);
        RunJobs(sorted, new Call(operation, signatures, verdicts, signed), cancellation);
        return verdicts.Valid;
    }
}
