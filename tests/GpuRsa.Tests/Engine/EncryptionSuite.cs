using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialEncryption() : EncryptionSuite(TestEngines.Sequential);

public sealed class MulticoreEncryption() : EncryptionSuite(TestEngines.Multicore);

/// <summary>
/// Encryption and the raw operations against the platform's RSA and BigInteger. The engine must take weak keys.
/// </summary>
public abstract class EncryptionSuite(RsaEngine engine)
{
    private readonly Random _random = new(1);

    [Theory]
    [InlineData(2048, "SHA256"), InlineData(2047, "SHA256"), InlineData(1025, "SHA1"), InlineData(1024, "SHA384")]
    [InlineData(2048, "SHA512")]
    [InlineData(768, "SHA256"), InlineData(512, "SHA1"), InlineData(1024, "SHA3-256"), InlineData(1024, null)]
    [InlineData(1025, null)]
    public void EveryMessageLengthCrossesWithThePlatform(int bits, string? oaepHash)
    {
        Assert.SkipWhen(oaepHash == "SHA3-256" && !SHA3_256.IsSupported, "This platform has no SHA-3.");
        using RSA platform = TestKeys.Platform(bits);
        using RsaPrivateKey key = TestKeys.Create(bits);
        RSAEncryptionPadding theirs =
            oaepHash is null ? RSAEncryptionPadding.Pkcs1 : RSAEncryptionPadding.CreateOaep(new(oaepHash));
        EncryptionPadding ours = oaepHash is null ? EncryptionPadding.Pkcs1ImplicitRejection : theirs;
        byte[][] messages = [.. Enumerable.Range(0, ours.GetMaxMessageLength(key.PublicKey) + 1).Select(_random.Bytes)];
        Assert.ThrowsAny<CryptographicException>(() => platform.Encrypt(new byte[messages.Length], theirs));

        using RsaBatch withOneTooLong = RsaBatch.From([.. messages, new byte[messages.Length]]);
        byte[]?[] ciphertexts = engine.Encrypt(key.PublicKey, withOneTooLong, theirs).Take();
        Assert.Null(ciphertexts[^1]);
        Assert.Equal(messages, ciphertexts[..^1].Select(ciphertext => platform.Decrypt(ciphertext!, theirs)));
        using RsaBatch fromPlatform = RsaBatch.From(messages.Select(message => platform.Encrypt(message, theirs)));
        Assert.Equal(messages, engine.Decrypt(key, fromPlatform, ours).Take());
    }

    [Theory, InlineData(true), InlineData(false)]
    public void EqualMessagesGetDifferentFullLengthCiphertexts(bool oaep)
    {
        using RsaPrivateKey key = TestKeys.Create(1025); // Half of its ciphertexts start with a zero.
        RSAEncryptionPadding padding = oaep ? Oaep : RSAEncryptionPadding.Pkcs1;
        byte[][] ciphertexts = engine.Encrypt(key.PublicKey, RsaBatch.From(new byte[300], 1), padding).Take();
        Assert.Equal(300, ciphertexts.Select(Convert.ToHexString).Distinct().Count());
        Assert.All(ciphertexts, ciphertext => Assert.Equal(129, ciphertext.Length));
        Assert.Contains(ciphertexts, ciphertext => ciphertext[0] == 0);
    }

    [Fact]
    public void BadCiphertextFailsOnlyItsOwnItemAndStaysFailed()
    {
        using RSA platform = TestKeys.Platform(1024);
        using RsaPrivateKey key = TestKeys.Create(1024);
        byte[] good = platform.Encrypt([7], Oaep), n = TestKeys.Parameters(1024).Modulus!;
        using RsaBatch plaintexts = engine.Decrypt(
            key, RsaBatch.From([good, good.Flipped(^1), good[1..], [0, .. good], [], n, new byte[128], good]), Oaep);
        bool[] expected = [true, false, false, false, false, false, false, true];
        Assert.Equal(expected, Enumerable.Range(0, 8).Select(plaintexts.Succeeded));
        Assert.Equal([7], plaintexts[7].ToArray());

        using RsaBatch signatures = engine.SignData(key, plaintexts, Sha256, Pkcs1);
        Assert.Equal(expected, Enumerable.Range(0, 8).Select(signatures.Succeeded));
        using RsaBatch encryptedAgain = engine.Encrypt(key.PublicKey, plaintexts, RSAEncryptionPadding.OaepSHA1);
        Assert.Equal(expected, Enumerable.Range(0, 8).Select(encryptedAgain.Succeeded));
        // A failed item must not pass for an empty message.
        byte[] ofEmpty = platform.SignData([], Sha256, Pkcs1);
        using RsaBatch allOfEmpty = RsaBatch.From(Enumerable.Repeat(ofEmpty, 8));
        Assert.DoesNotContain(true, engine.VerifyData(key.PublicKey, plaintexts, allOfEmpty, Sha256, Pkcs1));
    }

    [Fact]
    public void BlocksAreBoundToTheirOwnLabels()
    {
        using RsaPrivateKey key = TestKeys.Create(768);
        const int Count = 70, Width = 30;
        OaepPadding padding = new(4, (index, label) => BitConverter.TryWriteBytes(label, index));
        byte[] plaintext = _random.Bytes(Count * Width - 7);
        byte[] ciphertext = new byte[Count * 96];
        byte[] decrypted = _random.Bytes(Count * Width);
        engine.EncryptBlocks(key.PublicKey, plaintext, ciphertext, padding, default);
        OaepPadding last = new(Sha256, label: BitConverter.GetBytes(Count - 1));
        Assert.Equal([plaintext[^(Width - 7)..]], engine.Decrypt(key, RsaBatch.From([ciphertext[^96..]]), last).Take());

        ciphertext.AsSpan(96, 96).CopyTo(ciphertext);
        int[] lengths = new int[Count];
        engine.DecryptBlocks(key, ciphertext, decrypted, lengths, padding, default);
        Assert.Equal([-1, .. Enumerable.Repeat(Width, Count - 2), Width - 7], lengths);
        Assert.Equal([.. new byte[Width], .. plaintext[Width..]], decrypted[..plaintext.Length]);
    }

    [Theory, InlineData(1025), InlineData(2048)]
    public void RawOperationsMatchBigIntegerAndWorkInPlace(int bits)
    {
        using RsaPrivateKey key = TestKeys.Create(bits);
        (BigInteger n, int length) = (key.PublicKey.Modulus, key.PublicKey.BlockSize);
        BigInteger allOnes = (BigInteger.One << (8 * length)) - 1;
        BigInteger any = TestKeys.Number(_random.Bytes(length)) % n;
        BigInteger[] inputs = [0, 1, n - 1, n, n + 1, allOnes, n - 256, n + 256, any];
        byte[] source = [.. inputs.SelectMany(x => TestKeys.Bytes(x, length))], blocks = _random.Bytes(source.Length);
        bool[] succeeded = new bool[inputs.Length];

        engine.ApplyPublic(key.PublicKey, source, blocks, succeeded);
        Assert.Equal(inputs.Select(x => x < n), succeeded);
        IEnumerable<BigInteger> powers = inputs.Select(x => x < n ? BigInteger.ModPow(x, 65537, n) : 0);
        Assert.Equal(powers, blocks.Chunk(length).Select(block => TestKeys.Number(block)));

        engine.ApplyPrivate(key, blocks, blocks, succeeded);
        Assert.Equal(inputs.Select(x => x < n ? x : 0), blocks.Chunk(length).Select(block => TestKeys.Number(block)));
        engine.ApplyPrivate(key, source, blocks, succeeded);
        Assert.Equal(inputs.Select(x => x < n), succeeded);
    }

    [Fact]
    public void EmptyBatchGivesEmptyResults()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        using RsaBatch none = RsaBatch.From([]);
        Assert.Empty(engine.Encrypt(key.PublicKey, none, Oaep).Take());
        Assert.Empty(engine.Decrypt(key, none, Oaep).Take());
        Assert.Empty(engine.SignData(key, none, Sha256, Pss).Take());
        Assert.Empty(engine.VerifyData(key.PublicKey, none, none, Sha256, Pss));
    }
}
