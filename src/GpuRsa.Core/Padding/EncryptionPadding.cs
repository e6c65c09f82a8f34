using System.Diagnostics.CodeAnalysis;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Padding;

namespace GpuRsa;

/// <summary>
/// How messages are padded for encryption: an <see cref="OaepPadding"/>, <see cref="Pkcs1ImplicitRejection"/>,
/// or one of the framework's <see cref="RSAEncryptionPadding"/> values, which convert implicitly.
/// </summary>
public abstract class EncryptionPadding
{
    /// <summary>
    /// What the framework's value converts to. It pads just as <see cref="Pkcs1ImplicitRejection"/> does, but is
    /// another object, so that decrypting can refuse it: whoever passes it expects an error for bad padding.
    /// </summary>
    private static readonly EncryptionPadding Pkcs1 = new Pkcs1Encryption();

    private protected EncryptionPadding() { }

    /// <summary>
    /// PKCS #1 v1.5, for old protocols. Reporting bad padding would let an attacker decrypt, so it is not reported:
    /// such a ciphertext decrypts to random-looking bytes, the same each time, and the same as OpenSSL gives.
    /// </summary>
    public static EncryptionPadding Pkcs1ImplicitRejection { get; } = new Pkcs1Encryption();

    /// <summary>The bytes of a block that the message cannot use.</summary>
    private protected abstract int Overhead { get; }

    /// <summary>The framework's <see cref="RSAEncryptionPadding.Pkcs1"/> can encrypt, but not decrypt.</summary>
    [return: NotNullIfNotNull(nameof(padding))]
    public static implicit operator EncryptionPadding?(RSAEncryptionPadding? padding) => padding switch
    {
        null => null,
        { Mode: RSAEncryptionPaddingMode.Oaep } => OaepPadding.Plain(padding.OaepHashAlgorithm),
        _ => Pkcs1,
    };

    /// <summary>The length in bytes of the longest message that fits one block.</summary>
    /// <exception cref="CryptographicException">The key is too small for this padding.</exception>
    public int GetMaxMessageLength(RsaPublicKey key)
    {
        ArgumentNullException.ThrowIfNull(key);
        return ProblemWith(key) is { } problem ? throw new CryptographicException(problem) : key.BlockSize - Overhead;
    }

    internal string? ProblemWith(RsaPublicKey key) => key.BlockSize >= Overhead
        ? null
        : $"A {key.KeySize}-bit key is too small for this padding, which takes {8 * Overhead} bits. " +
            "Use a shorter hash.";

    internal static void ThrowIfUnsafeToDecrypt(EncryptionPadding padding)
    {
        ArgumentNullException.ThrowIfNull(padding);
        if (padding == Pkcs1)
        {
            throw new CryptographicException(
                "Reporting bad PKCS #1 v1.5 padding would let an attacker decrypt. Use OAEP, or pass " +
                "EncryptionPadding.Pkcs1ImplicitRejection, which turns bad padding into random bytes and no error.");
        }
    }

    /// <summary>
    /// Pads each message into its block, writing every byte. An item that has already failed is padded as an empty
    /// message, and the caller throws its block away.
    /// </summary>
    internal abstract void Encode(Items messages, ReadOnlySpan<bool> succeeded, Rows blocks);

    /// <summary>
    /// Takes the padding off decrypted blocks. May leak: nothing of the blocks.
    /// </summary>
    /// <param name="keys">The private key of each item.</param>
    /// <param name="ciphertexts">What the blocks were decrypted from.</param>
    /// <param name="blocks">They are overwritten.</param>
    /// <param name="slots">
    /// Each is as wide as the longest message, and is written whole. The message ends where its slot ends, as it does
    /// in the block, because moving it to the front would take an address that depends on its length.
    /// </param>
    /// <param name="lengths">Receives the length of each message.</param>
    /// <param name="succeeded">Cleared where an item is rejected.</param>
    internal abstract void Decode(
        ReadOnlySpan<WorkKey> keys, Items ciphertexts, Rows blocks, Rows slots, Span<int> lengths,
        Span<bool> succeeded);
}
