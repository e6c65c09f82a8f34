using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialSignatures() : SignatureSuite(TestEngines.Sequential);

public sealed class MulticoreSignatures() : SignatureSuite(TestEngines.Multicore);

/// <summary>Signatures against the platform's RSA. The engine must take weak keys.</summary>
public abstract class SignatureSuite(RsaEngine engine)
{
    private readonly Random _random = new(2);

    [Theory]
    [InlineData(2048, "SHA256"), InlineData(2047, "SHA512"), InlineData(1025, "SHA256"), InlineData(1024, "SHA384")]
    [InlineData(512, "SHA1")]
    [InlineData(1024, "SHA3-256"), InlineData(1024, "SHA3-384"), InlineData(2048, "SHA3-512")]
    public void SignaturesCrossWithThePlatform(int bits, string hashName)
    {
        bool isSha3 = hashName.StartsWith("SHA3-", StringComparison.Ordinal);
        Assert.SkipWhen(isSha3 && !SHA3_256.IsSupported, "This platform has no SHA-3.");
        using RSA platform = TestKeys.Platform(bits);
        using RsaPrivateKey key = TestKeys.Create(bits);
        HashAlgorithmName hash = new(hashName);
        byte[][] messages = [.. Enumerable.Range(0, bits > 1025 ? 20 : 70).Select(i => _random.Bytes(3 * i))];
        using RsaBatch data = RsaBatch.From(messages);
        using RsaBatch hashes =
            RsaBatch.From(messages.Select(message => CryptographicOperations.HashData(hash, message)));
        foreach (RSASignaturePadding padding in (RSASignaturePadding[])[Pkcs1, Pss])
        {
            void AssertValid(byte[]? signature, int i) =>
                Assert.True(platform.VerifyData(messages[i], signature!, hash, padding));
            Assert.All(engine.SignData(key, data, hash, padding).Take(), AssertValid);
            Assert.All(engine.SignHash(key, hashes, hash, padding).Take(), AssertValid);

            // Every third signature is another message's.
            byte[] Sign(byte[] message, int i) =>
                platform.SignData(i % 3 == 1 ? messages[i - 1] : message, hash, padding);
            using RsaBatch theirs = RsaBatch.From(messages.Select(Sign));
            bool[] expected = [.. messages.Select((_, i) => i % 3 != 1)];
            Assert.Equal(expected, engine.VerifyData(key.PublicKey, data, theirs, hash, padding));
            Assert.Equal(expected, engine.VerifyHash(key.PublicKey, hashes, theirs, hash, padding));
        }
    }

    [Fact]
    public void SignatureMustBeFullLengthAndBelowTheModulus()
    {
        using RSA platform = TestKeys.Platform(1025);
        using RsaPrivateKey key = TestKeys.Create(1025);
        (byte[] message, byte[] signature) = Enumerable.Range(0, 100)
            .Select(i => (Message: new[] { (byte)i }, Signature: platform.SignData([(byte)i], Sha256, Pkcs1)))
            .First(pair => pair.Signature[0] == 0);
        byte[] plusModulus = TestKeys.Bytes(TestKeys.Number(signature) + key.PublicKey.Modulus, 129);
        using RsaBatch signatures = RsaBatch.From([signature, signature[1..], [0, .. signature], plusModulus, []]);
        using RsaBatch messages = RsaBatch.From(Enumerable.Repeat(message, 5));
        bool[] valid = engine.VerifyData(key.PublicKey, messages, signatures, Sha256, Pkcs1);
        Assert.Equal([true, false, false, false, false], valid);
    }

    [Fact]
    public void HashOfTheWrongLengthFailsOnlyItsOwnItem()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        using RsaBatch hashes = RsaBatch.From([new byte[31], new byte[32], new byte[33], []]);
        byte[]?[] signatures = engine.SignHash(key, hashes, Sha256, Pss).Take();
        Assert.Equal([false, true, false, false], signatures.Select(signature => signature is not null));
        using RsaBatch repeated = RsaBatch.From(Enumerable.Repeat(signatures[1], 4));
        Assert.Equal([false, true, false, false], engine.VerifyHash(key.PublicKey, hashes, repeated, Sha256, Pss));
    }

    [Fact]
    public void SaltLengthIsEnforcedUnlessAnyIsAllowed()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        int[] lengths = [0, 20, 20, 32, 94, 1];
        using RsaBatch messages = RsaBatch.From(new byte[lengths.Length], 1);
        byte[] Sign(int saltLength) =>
            engine.SignData(key, RsaBatch.From([[0]]), Sha256, new PssPadding(saltLength)).Take()[0];
        using RsaBatch signatures = RsaBatch.From(lengths.Select(Sign));
        bool[] Verify(int saltLength) =>
            engine.VerifyData(key.PublicKey, messages, signatures, Sha256, new PssPadding(saltLength));
        foreach (int expected in lengths)
            Assert.Equal(lengths.Select(length => length == expected), Verify(expected));
        Assert.DoesNotContain(false, Verify(PssPadding.AnySaltLength));
        Assert.DoesNotContain(true, Verify(95));
        Assert.Throws<CryptographicException>(() => engine.SignData(key, messages, Sha256, new PssPadding(95)));
        byte[][] salted = engine.SignData(key, messages, Sha256, Pss).Take();
        Assert.Equal(lengths.Length, salted.Select(Convert.ToHexString).Distinct().Count());
    }
}
