using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;

namespace GpuRsa.Engine;

/// <summary>A key and an engine as the framework's <see cref="RSA"/>. Each call is a batch of one, on the caller's thread.</summary>
internal sealed class EngineRsa : RSA
{
    private readonly RsaEngine _engine;
    private readonly RsaPublicKey _publicKey;
    private readonly RsaPrivateKey? _privateKey;
    private volatile bool _disposed;

    public EngineRsa(RsaEngine engine, RsaPublicKey publicKey, RsaPrivateKey? privateKey)
    {
        (_engine, _publicKey, _privateKey) = (engine, publicKey, privateKey);
        (KeySizeValue, LegalKeySizesValue) = (publicKey.KeySize, [new(publicKey.KeySize, publicKey.KeySize, 0)]);
    }

    private RsaPublicKey PublicKey => _disposed ? throw new ObjectDisposedException(nameof(RSA)) : _publicKey;

    private RsaPrivateKey PrivateKey => _disposed
        ? throw new ObjectDisposedException(nameof(RSA))
        : _privateKey ?? throw new CryptographicException("This is a public key, and a private key is needed.");

    public override RSAParameters ExportParameters(bool includePrivateParameters) =>
        includePrivateParameters ? PrivateKey.ToParameters() : PublicKey.ToParameters();

    public override void ImportParameters(RSAParameters parameters) =>
        throw new NotSupportedException("The key of this RSA object cannot change. Load the other key, and pass it to RsaEngine.AsRSA.");

    // The base class's span methods go by way of arrays, which would leave copies of the message. So here the arrays go by way of spans.
    public override byte[] Encrypt(byte[] data, RSAEncryptionPadding padding)
    {
        ArgumentNullException.ThrowIfNull(data);
        return Encrypt(data.AsSpan(), padding);
    }

    public override byte[] Decrypt(byte[] data, RSAEncryptionPadding padding)
    {
        ArgumentNullException.ThrowIfNull(data);
        using Scratch message = new(1, PublicKey.BlockSize);
        return message.Bytes[..Decrypt(data, message.Bytes, padding)].ToArray();
    }

    public override byte[] SignHash(byte[] hash, HashAlgorithmName hashAlgorithm, RSASignaturePadding padding)
    {
        ArgumentNullException.ThrowIfNull(hash);
        return SignHash(hash.AsSpan(), hashAlgorithm, padding);
    }

    public override bool TryEncrypt(ReadOnlySpan<byte> data, Span<byte> destination, RSAEncryptionPadding padding, out int bytesWritten)
    {
        ArgumentNullException.ThrowIfNull(padding);
        _engine.ThrowIfWeak(PublicKey);
        int limit = ((EncryptionPadding)padding).GetMaxMessageLength(PublicKey);
        return data.Length <= limit
            ? TryRun(new EncryptOperation(PublicKey, padding), data, destination, out bytesWritten)
            : throw new CryptographicException($"The message has {data.Length} bytes, and this key and padding take at most {limit}.");
    }

    public override bool TryDecrypt(ReadOnlySpan<byte> data, Span<byte> destination, RSAEncryptionPadding padding, out int bytesWritten)
    {
        EncryptionPadding.ThrowIfUnsafeToDecrypt(padding);
        return TryRun(new DecryptOperation(PrivateKey, padding), data, destination, out bytesWritten);
    }

    public override bool TrySignHash(
        ReadOnlySpan<byte> hash, Span<byte> destination, HashAlgorithmName hashAlgorithm, RSASignaturePadding padding, out int bytesWritten)
    {
        SignatureScheme scheme = RsaEngine.Scheme(hashAlgorithm, padding, isPrehashed: true);
        _engine.ThrowIfCannotSign(PublicKey, scheme);
        return hash.Length == scheme.Hash.Length
            ? TryRun(new SignOperation(PrivateKey, scheme), hash, destination, out bytesWritten)
            : throw new CryptographicException($"The hash has {hash.Length} bytes, and one made by {hashAlgorithm} has {scheme.Hash.Length}.");
    }

    public override bool VerifyHash(byte[] hash, byte[] signature, HashAlgorithmName hashAlgorithm, RSASignaturePadding padding)
    {
        ArgumentNullException.ThrowIfNull(hash);
        ArgumentNullException.ThrowIfNull(signature);
        SignatureScheme scheme = RsaEngine.Scheme(hashAlgorithm, padding, isPrehashed: true);
        bool valid = false;
        _engine.Run(new VerifyJob(PublicKey, new ArrayItems([hash]), new ArrayItems([signature]), scheme), new([], new(ref valid)), default);
        return valid;
    }

    /// <summary>The key and the engine belong to the caller, and live on.</summary>
    protected override void Dispose(bool disposing)
    {
        _disposed = true;
        base.Dispose(disposing);
    }

    private unsafe bool TryRun(Operation operation, ReadOnlySpan<byte> input, Span<byte> destination, out int bytesWritten)
    {
        using Scratch slot = new(1, operation.SlotWidth);
        (bool succeeded, int length) = (false, operation.SlotWidth);
        fixed (byte* start = input)
            _engine.Run(operation.CreateJob(new PinnedItems(new(start, input.Length), 1, input.Length)), new(slot.Bytes, new(ref succeeded), new(ref length)), default);
        if (!succeeded)
            throw new CryptographicException(operation.Failure);
        bool fits = slot.Bytes[^length..].TryCopyTo(destination);
        bytesWritten = fits ? length : 0;
        return fits;
    }
}
