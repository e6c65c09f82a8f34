using System.Security.Cryptography;
using GpuRsa.Engine.Jobs;
using GpuRsa.Padding.Hashing;

namespace GpuRsa;

public sealed partial class RsaEngine
{
    /// <summary>Hashes and signs each message.</summary>
    /// <exception cref="CryptographicException">The key is weak or too small for the padding, or the hash is not supported.</exception>
    public RsaBatch SignData(
        RsaPrivateKey key, RsaBatch messages, HashAlgorithmName hashAlgorithm, SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        return Sign(key, messages, Scheme(hashAlgorithm, padding, isPrehashed: false), cancellationToken);
    }

    /// <summary>Signs each hash. One whose length is not that of <paramref name="hashAlgorithm"/> fails.</summary>
    /// <exception cref="CryptographicException">The key is weak or too small for the padding, or the hash is not supported.</exception>
    public RsaBatch SignHash(
        RsaPrivateKey key, RsaBatch hashes, HashAlgorithmName hashAlgorithm, SignaturePadding padding, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        return Sign(key, hashes, Scheme(hashAlgorithm, padding, isPrehashed: true), cancellationToken);
    }

    /// <summary>Tells for each message whether the signature at its index is valid. A failed item is not.</summary>
    public bool[] VerifyData(
        RsaPublicKey key, RsaBatch messages, RsaBatch signatures, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(messages);
        return Verify(key, messages, signatures, Scheme(hashAlgorithm, padding, isPrehashed: false), cancellationToken);
    }

    /// <summary>Tells for each hash whether the signature at its index is valid. A failed item is not.</summary>
    public bool[] VerifyHash(
        RsaPublicKey key, RsaBatch hashes, RsaBatch signatures, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(hashes);
        return Verify(key, hashes, signatures, Scheme(hashAlgorithm, padding, isPrehashed: true), cancellationToken);
    }

    internal static SignatureScheme Scheme(HashAlgorithmName hashAlgorithm, SignaturePadding padding, bool isPrehashed)
    {
        ArgumentNullException.ThrowIfNull(padding);
        return new(HashFunction.From(hashAlgorithm), padding, isPrehashed);
    }

    internal void ThrowIfCannotSign(RsaPublicKey key, SignatureScheme scheme)
    {
        ThrowIfWeak(key);
        if (!scheme.Padding.Fits(key, scheme.Hash))
            throw new CryptographicException($"A {key.KeySize}-bit key is too small for {scheme.Hash.Name} with this padding. Use a shorter hash or salt.");
    }

    private RsaBatch Sign(RsaPrivateKey key, RsaBatch items, SignatureScheme scheme, CancellationToken cancellation)
    {
        ArgumentNullException.ThrowIfNull(key);
        ThrowIfCannotSign(key.PublicKey, scheme);
        using Lifetime.Lease lease = items.Lifetime.Enter();
        return RunToBlocks(new SignJob(key, items, scheme), key.PublicKey, cancellation);
    }

    private bool[] Verify(RsaPublicKey key, RsaBatch items, RsaBatch signatures, SignatureScheme scheme, CancellationToken cancellation)
    {
        ArgumentNullException.ThrowIfNull(key);
        ArgumentNullException.ThrowIfNull(signatures);
        if (signatures.Count != items.Count)
            throw new ArgumentException($"There are {signatures.Count} signatures for {items.Count} items.", nameof(signatures));
        using Lifetime.Lease itemsLease = items.Lifetime.Enter(), signaturesLease = signatures.Lifetime.Enter();
        bool[] valid = new bool[items.Count];
        Run(new VerifyJob(key, items, signatures, scheme), new([], valid), cancellation);
        return valid;
    }
}
