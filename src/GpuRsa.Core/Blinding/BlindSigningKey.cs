using System.Security.Cryptography;
using GpuRsa.Keys;
using GpuRsa.Keys.Formats;

namespace GpuRsa;

/// <summary>
/// A blind signer's private key. A blind signer will decrypt or sign anything for anyone, so its key must serve nothing
/// else, and only <c>RsaEngine.SignBlinded</c> takes this type. Safe to share between threads.
/// Disposing of it wipes it.
/// </summary>
public sealed class BlindSigningKey : IDisposable
{
    private BlindSigningKey(BlindPublicKey publicKey, PrivateNumbers numbers) =>
        (PublicKey, Numbers) = (publicKey, numbers);

    /// <summary>The public half, which outlives disposal.</summary>
    public BlindPublicKey PublicKey { get; }

    internal PrivateNumbers Numbers { get; }

    /// <summary>
    /// Binds a key to one variant, and disposes of <paramref name="key"/> so that nothing else can use it. Save it
    /// first.
    /// </summary>
    /// <param name="key">A key that was made for this variant, and has never served anything else.</param>
    /// <param name="variant">The one variant that the key will serve.</param>
    /// <exception cref="CryptographicException">
    /// The key is too small for the variant. It is not disposed of.
    /// </exception>
    public static BlindSigningKey TakeOver(RsaPrivateKey key, BlindSignatureVariant variant)
    {
        ArgumentNullException.ThrowIfNull(key);
        BlindPublicKey publicKey = new(key.PublicKey, variant);
        RSAParameters secrets = key.ToParameters();
        PrivateNumbers numbers = new(key.PublicKey, secrets, key.Numbers.PrimeBits);
        secrets.Wipe();
        key.Dispose();
        return new(publicKey, numbers);
    }

    /// <summary>Wipes the key and every engine's tables for it, as soon as the calls that use it have ended.</summary>
    public void Dispose() => Numbers.Lifetime.End();
}
