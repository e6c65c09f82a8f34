using System.Security.Cryptography;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>
/// A key, and messages with the platform's PKCS #1 v1.5 signature and OAEP ciphertext of each. The hash is SHA-256.
/// </summary>
internal sealed class KnownAnswers : IDisposable
{
    /// <summary>A prime, so that an answer from another lane, warp or chunk is not the right one by chance.</summary>
    public const int Count = 251;

    private static readonly HashAlgorithmName Sha256 = HashAlgorithmName.SHA256;
    private static readonly RSASignaturePadding Pkcs1 = RSASignaturePadding.Pkcs1;
    private static readonly RSAEncryptionPadding Oaep = RSAEncryptionPadding.OaepSHA256;

    public KnownAnswers(int bits)
    {
        using RSA platform = TestKeys.Platform(bits);
        Key = TestKeys.Create(bits);
        Messages = [.. Enumerable.Range(0, Count).Select(_ => RandomNumberGenerator.GetBytes(32))];
        Signatures = Array.ConvertAll(Messages, message => platform.SignData(message, Sha256, Pkcs1));
        Ciphertexts = Array.ConvertAll(Messages, message => platform.Encrypt(message, Oaep));
    }

    public RsaPrivateKey Key { get; }
    public byte[][] Messages { get; }
    public byte[][] Signatures { get; }
    public byte[][] Ciphertexts { get; }

    public Task<byte[]> SignAsync(RsaEngine engine, int index) =>
        engine.SignAsync(Key, Messages[index], Sha256, Pkcs1);

    public Task<byte[]> DecryptAsync(RsaEngine engine, int index) =>
        engine.DecryptAsync(Key, Ciphertexts[index], Oaep);

    public void Dispose() => Key.Dispose();
}
