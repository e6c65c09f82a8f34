using System.Diagnostics.CodeAnalysis;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Padding;
using GpuRsa.Padding.Hashing;

namespace GpuRsa;

/// <summary>
/// How hashes are padded for signing: a <see cref="PssPadding"/>, or one of the framework's
/// <see cref="RSASignaturePadding"/> values, which convert implicitly.
/// </summary>
public abstract class SignaturePadding
{
    private static readonly SignaturePadding Pkcs1 = new Pkcs1Signature(), Pss = new PssPadding();

    private protected SignaturePadding() { }

    /// <summary>The framework's <see cref="RSASignaturePadding.Pss"/> has a salt as long as the hash.</summary>
    [return: NotNullIfNotNull(nameof(padding))]
    public static implicit operator SignaturePadding?(RSASignaturePadding? padding) =>
        padding is null ? null : padding.Mode == RSASignaturePaddingMode.Pss ? Pss : Pkcs1;

    /// <summary>Whether the key has room for the hash and the padding, which the other methods rely on.</summary>
    internal abstract bool Fits(RsaPublicKey key, HashFunction hash);

    /// <summary>Pads each digest into its block, writing every byte.</summary>
    internal abstract void Encode(RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks);

    /// <summary>
    /// Clears <paramref name="valid"/> where a block, which is a signature raised to the public exponent, is not a
    /// padding of its digest. The blocks are overwritten. Anyone can compute them, so this may branch on them.
    /// </summary>
    internal abstract void VerifyVarTime(
        RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks, Span<bool> valid);
}
