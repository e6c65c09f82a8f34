using System.Security.Cryptography;
using GpuRsa.Generation;
using GpuRsa.Keys;

namespace GpuRsa;

public sealed partial class RsaPrivateKey
{
    private const int MostKeysAtOnce = 1_000_000;

    /// <summary>Makes a new key by FIPS 186-5, with the public exponent 65537.</summary>
    /// <param name="bits">
    /// The exact length of the modulus, from 512 to 16384. A weak one, under 256 bytes, needs an engine that allows it.
    /// </param>
    /// <param name="engine">Tests the candidates for primality. By default, all the processor's cores do.</param>
    /// <param name="cancellationToken">Stops the search.</param>
    /// <exception cref="CryptographicException">
    /// The key would be weak, and <see cref="RsaEngineOptions.AllowWeakKeys"/> is not set.
    /// </exception>
    public static RsaPrivateKey Generate(
        int bits, RsaEngine? engine = null, CancellationToken cancellationToken = default) =>
        GenerateMany(bits, 1, engine, cancellationToken)[0];

    /// <summary>Makes unrelated new keys, whose primality tests share batches. The caller disposes of each.</summary>
    /// <param name="bits">
    /// The exact length of each modulus, from 512 to 16384. A weak one, under 256 bytes, needs an engine that allows
    /// it.
    /// </param>
    /// <param name="count">How many keys, up to a million.</param>
    /// <param name="engine">Tests the candidates for primality. By default, all the processor's cores do.</param>
    /// <param name="cancellationToken">Stops the search, and wipes the keys made so far.</param>
    /// <exception cref="CryptographicException">
    /// The keys would be weak, and <see cref="RsaEngineOptions.AllowWeakKeys"/> is not set.
    /// </exception>
    public static RsaPrivateKey[] GenerateMany(
        int bits, int count, RsaEngine? engine = null, CancellationToken cancellationToken = default)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(bits, KeySizeRules.MinBits);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(bits, KeySizeRules.MaxBits);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(count, MostKeysAtOnce);
        using RsaEngine? own = engine is null ? RsaEngine.CreateMulticore() : null;
        engine ??= own!;
        if (KeySizeRules.IsWeak(bits) && !engine.Options.AllowWeakKeys)
        {
            throw new CryptographicException(
                $"A {bits}-bit key would be too weak. " +
                "Use 2048 bits or more, or pass an engine made with RsaEngineOptions.AllowWeakKeys.");
        }
        using Lifetime.Lease lease = engine.Lifetime.Enter();
        return KeyGenerator.GenerateVarTime(bits, count, engine.Backend, cancellationToken);
    }
}
