using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Blinding;
using GpuRsa.Engine.Operations;

namespace GpuRsa;

public sealed partial class RsaEngine
{
    /// <summary>The client's first step in RFC 9474: prepares each message and hides it from the signer.</summary>
    /// <exception cref="CryptographicException">The key is weak, or is no true RSA key.</exception>
    public BlindedBatch Blind(BlindPublicKey key, RsaBatch messages, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(key);
        ArgumentNullException.ThrowIfNull(messages);
        ThrowIfWeak(key.Key);
        using Lifetime.Lease lease = messages.Lifetime.Enter();
        BlindClient client = new(key, Backend.Threads, cancellationToken);
        RsaBatch? prepared = null, factors = null;
        try
        {
            using RsaBatch salts = client.DrawSalts(messages.Count);
            prepared = client.Prepare(messages);
            factors = client.DrawFactors(messages.Count);
            return BlindCore(key, prepared, salts, factors, cancellationToken);
        }
        catch
        {
            prepared?.Dispose();
            factors?.Dispose();
            throw;
        }
    }

    /// <summary>
    /// The signer's step in RFC 9474. An item fails unless it is one block long and below the modulus.
    /// </summary>
    /// <exception cref="CryptographicException">The key is weak.</exception>
    public RsaBatch SignBlinded(
        BlindSigningKey key, RsaBatch blindedMessages, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(blindedMessages);
        return Run(UseIfStrong(key), Operation.Raw, blindedMessages, cancellationToken);
    }

    /// <summary>
    /// The client's last step in RFC 9474: turns the signer's answers into PSS signatures of
    /// <see cref="BlindedBatch.PreparedMessages"/>. One that does not verify fails.
    /// </summary>
    public RsaBatch FinalizeBlinded(
        BlindedBatch blinded, RsaBatch blindSignatures, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(blinded);
        ArgumentNullException.ThrowIfNull(blindSignatures);
        RsaBatch inverses = blinded.Inverses;
        if (blindSignatures.Count != inverses.Count)
            throw new ArgumentException(
                $"There are {blindSignatures.Count} signatures for {inverses.Count} items.", nameof(blindSignatures));
        using Lifetime.Lease inversesLease = inverses.Lifetime.Enter();
        using Lifetime.Lease signaturesLease = blindSignatures.Lifetime.Enter();
        BlindClient client = new(blinded.Key, Backend.Threads, cancellationToken);
        RsaBatch signatures = client.Unblind(blindSignatures, inverses);
        try
        {
            signatures.KeepOnly(VerifyFinalized(blinded.Key, blinded.PreparedMessages, signatures, cancellationToken));
            return signatures;
        }
        catch
        {
            signatures.Dispose();
            throw;
        }
    }

    /// <summary>
    /// Tells for each prepared message whether the finalized signature at its index is valid under the key's variant.
    /// </summary>
    public bool[] VerifyFinalized(
        BlindPublicKey key, RsaBatch preparedMessages, RsaBatch signatures,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(key);
        ArgumentNullException.ThrowIfNull(preparedMessages);
        SignatureScheme scheme = new(BlindPublicKey.Hash, key.Padding, IsPrehashed: false);
        bool[] valid = VerifyBatch(key.Key, scheme, preparedMessages, signatures, cancellationToken);

        // Callers will cut the random prefix off a valid message. The signer signs blindly, so a client can have had
        // a message signed that is too short to hold one.
        for (int i = 0; i < valid.Length; i++)
            valid[i] = valid[i] && preparedMessages[i].Length >= key.PrefixLength;
        return valid;
    }

    /// <summary>
    /// Blinds with the given randomness. The result owns <paramref name="prepared"/> and <paramref name="factors"/>.
    /// </summary>
    internal BlindedBatch BlindCore(
        BlindPublicKey key, RsaBatch prepared, RsaBatch salts, RsaBatch factors, CancellationToken cancellation)
    {
        RsaBatch blinded = Run(key.Key, Operation.Raw, factors, cancellation);
        new BlindClient(key, Backend.Threads, cancellation).Blind(prepared, salts, factors, blinded);
        return new(key, prepared, blinded, factors);
    }

    private WorkKey UseIfStrong(BlindSigningKey key)
    {
        ArgumentNullException.ThrowIfNull(key);
        ThrowIfWeak(key.PublicKey.Key);
        return key.Numbers;
    }
}
