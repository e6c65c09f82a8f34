using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>A batch of messages under one key, and their ciphertexts as BigInteger has them.</summary>
internal sealed class RawRsa
{
    private static readonly Dictionary<int, RsaPrivateKey> Keys = [];
    private readonly RsaPrivateKey _key;

    /// <summary>Unless a length is given, each message is a byte shorter than the key.</summary>
    public RawRsa(int keyBits, int count, int? messageBits = null)
    {
        _key = Key(keyBits);
        RsaPublicKey key = _key.PublicKey;
        BigInteger Encrypt(BigInteger message) => BigInteger.ModPow(message, key.Exponent, key.Modulus);

        BigInteger[] messages = SeededNumbers.Odd(messageBits ?? keyBits - 8, seed: 1);
        Messages = SeededNumbers.Tile(messages, key.BlockSize, count);
        Ciphertexts = SeededNumbers.Tile(messages.Select(Encrypt), key.BlockSize, count);
    }

    public byte[] Messages { get; }

    public byte[] Ciphertexts { get; }

    public static RsaPrivateKey Key(int bits) => Keys.GetValueOrDefault(bits) ?? (Keys[bits] = TestKeys.Create(bits));

    public static Work Operation(int keyBits, bool decrypt) =>
        decrypt ? new(Key(keyBits).Numbers) : new(Key(keyBits).PublicKey);

    public CheckedCall On(RsaEngine engine, bool decrypt)
    {
        byte[] output = new byte[Messages.Length];
        bool[] succeeded = new bool[Messages.Length / _key.PublicKey.BlockSize];
        void Decrypt() => engine.ApplyPrivate(_key, Ciphertexts, output, succeeded);
        void Encrypt() => engine.ApplyPublic(_key.PublicKey, Messages, output, succeeded);

        byte[] expected = decrypt ? Messages : Ciphertexts;
        return new(decrypt ? Decrypt : Encrypt, () => output.SequenceEqual(expected));
    }
}
