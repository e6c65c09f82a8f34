using System.Security.Cryptography;
using GpuRsa.Padding.Hashing;

namespace GpuRsa;

/// <summary>What clients and verifiers know of a blind signer: its public key and its variant.</summary>
public sealed class BlindPublicKey
{
    /// <summary>Binds the signer's public key to the variant that it serves.</summary>
    /// <exception cref="CryptographicException">The key is too small for the variant.</exception>
    public BlindPublicKey(RsaPublicKey key, BlindSignatureVariant variant)
    {
        ArgumentNullException.ThrowIfNull(key);
        (Key, Variant) = (key, variant);
        (SaltLength, PrefixLength) = variant switch
        {
            BlindSignatureVariant.Sha384PssRandomized => (48, 32),
            BlindSignatureVariant.Sha384PssZeroRandomized => (0, 32),
            BlindSignatureVariant.Sha384PssDeterministic => (48, 0),
            BlindSignatureVariant.Sha384PssZeroDeterministic => (0, 0),
            _ => throw new ArgumentOutOfRangeException(nameof(variant), variant, "RFC 9474 has no such variant."),
        };
        Padding = new(SaltLength);
        if (!Padding.Fits(key, Hash))
            throw new CryptographicException($"A {key.KeySize}-bit key is too small for {variant}.");
    }

    /// <summary>The modulus and exponent, to be published.</summary>
    public RsaPublicKey Key { get; }

    /// <summary>The one variant that the key serves.</summary>
    public BlindSignatureVariant Variant { get; }

    /// <summary>
    /// The random bytes that start each prepared message: 32 or none. The client's own message follows them.
    /// </summary>
    public int PrefixLength { get; }

    internal static HashFunction Hash { get; } = HashFunction.From(HashAlgorithmName.SHA384);

    internal int SaltLength { get; }

    internal PssPadding Padding { get; }
}
