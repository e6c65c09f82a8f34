using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;
using GpuRsa.Engine.Serving;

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

    public override byte[] Encrypt(byte[] data, RSAEncryptionPadding padding)
    {
        ArgumentNullException.ThrowIfNull(data);
        ArgumentNullException.ThrowIfNull(padding);
        _engine.ThrowIfWeak(PublicKey);
        int limit = ((EncryptionPadding)padding).GetMaxMessageLength(PublicKey);
        string failure = $"The message has {data.Length} bytes, and this key and padding take at most {limit}.";
        return RunOne(new EncryptJob(PublicKey, new ArrayItems([data]), padding), PublicKey.BlockSize, failure);
    }

    public override byte[] Decrypt(byte[] data, RSAEncryptionPadding padding)
    {
        ArgumentNullException.ThrowIfNull(data);
        EncryptionPadding.ThrowIfUnsafeToDecrypt(padding);
        return RunOne(new DecryptOperation(PrivateKey, padding), data);
    }

    public override byte[] SignHash(byte[] hash, HashAlgorithmName hashAlgorithm, RSASignaturePadding padding)
    {
        ArgumentNullException.ThrowIfNull(hash);
        SignatureScheme scheme = RsaEngine.Scheme(hashAlgorithm, padding, isPrehashed: true);
        _engine.ThrowIfCannotSign(PublicKey, scheme);
        return hash.Length == scheme.Hash.Length
            ? RunOne(new SignOperation(PrivateKey, scheme), hash)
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

    private byte[] RunOne(Operation operation, byte[] input) => RunOne(operation.CreateJob(new ArrayItems([input])), operation.SlotWidth, operation.Failure);

    private byte[] RunOne(KeyJob job, int slotWidth, string failure)
    {
        using Scratch slot = new(1, slotWidth);
        (bool succeeded, int length) = (false, slotWidth);
        _engine.Run(job, new(slot.Bytes, new(ref succeeded), new(ref length)), default);
        return succeeded ? slot.Bytes[^length..].ToArray() : throw new CryptographicException(failure);
    }
}
