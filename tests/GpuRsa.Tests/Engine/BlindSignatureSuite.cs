using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Blinding;
using GpuRsa.Tests.Keys;
using Org.BouncyCastle.Crypto.Digests;
using Org.BouncyCastle.Crypto.Signers;
using Org.BouncyCastle.Security;
using RsaBlindedEngine = Org.BouncyCastle.Crypto.Engines.RsaBlindedEngine;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialBlindSignatures() : BlindSignatureSuite(TestEngines.Sequential);

public sealed class MulticoreBlindSignatures() : BlindSignatureSuite(TestEngines.Multicore);

/// <summary>RFC 9474 from end to end. The engine must take weak keys.</summary>
public abstract class BlindSignatureSuite(RsaEngine engine)
{
    private const BlindSignatureVariant Randomized = BlindSignatureVariant.Sha384PssRandomized;

    [Theory]
    [InlineData(BlindSignatureVariant.Sha384PssRandomized, 2048, 1, 48, 32)]
    [InlineData(BlindSignatureVariant.Sha384PssZeroRandomized, 512, 601, 0, 32)]
    [InlineData(BlindSignatureVariant.Sha384PssDeterministic, 1025, 19, 48, 0)]
    [InlineData(BlindSignatureVariant.Sha384PssZeroDeterministic, 2047, 2, 0, 0)]
    public void FinalSignaturesAreOrdinaryPss(
        BlindSignatureVariant variant, int bits, int count, int saltLength, int prefixLength)
    {
        using BlindSigningKey key = BlindSigningKey.TakeOver(TestKeys.Create(bits), variant);
        byte[][] messages = [.. Enumerable.Range(0, count).Select(i => new byte[i % 2])];
        using BlindedBatch blinded = engine.Blind(new(key.PublicKey.Key, variant), RsaBatch.From(messages));
        using RsaBatch answers = engine.SignBlinded(key, blinded.BlindedMessages);
        using RsaBatch signatures = engine.FinalizeBlinded(blinded, answers);

        Assert.DoesNotContain(false, engine.VerifyFinalized(key.PublicKey, blinded.PreparedMessages, signatures));
        PssSigner peer = new(new RsaBlindedEngine(), new Sha384Digest(), saltLength);
        peer.Init(forSigning: false, DotNetUtilities.GetRsaPublicKey(TestKeys.Parameters(bits)));
        for (int i = 0; i < count; i++)
        {
            Assert.Equal(messages[i], blinded.PreparedMessages[i][prefixLength..]);
            peer.BlockUpdate(blinded.PreparedMessages[i]);
            Assert.True(peer.VerifySignature(signatures[i].ToArray()));
            Assert.False(signatures[i].SequenceEqual(answers[i]));
        }
        Assert.Equal(count, blinded.BlindedMessages.Take().Select(Convert.ToHexString).Distinct().Count());
        Assert.Equal(count, signatures.Take().Select(Convert.ToHexString).Distinct().Count());
    }

    [Fact]
    public void BadItemFailsAlone()
    {
        using BlindSigningKey key = BlindSigningKey.TakeOver(TestKeys.Create(1024), Randomized);
        byte[] n = TestKeys.Parameters(1024).Modulus!;
        using RsaBatch badThenGood = RsaBatch.From([n, new byte[127], .. Enumerable.Repeat(new byte[128], 5)]);
        using RsaBatch messages = engine.SignBlinded(key, badThenGood);
        using BlindedBatch blinded = engine.Blind(key.PublicKey, messages);
        byte[]?[] answers = engine.SignBlinded(key, blinded.BlindedMessages).Take();
        Assert.Equal([false, false, true, true, true, true, true], answers.Select(answer => answer is not null));

        using RsaBatch tampered =
            RsaBatch.From([answers[2], [], answers[2], answers[3].Flipped(^1), answers[2], [0, .. answers[5]], n]);
        using RsaBatch signatures = engine.FinalizeBlinded(blinded, tampered);
        bool[] expected = [false, false, true, false, false, false, false];
        Assert.Equal(expected, Enumerable.Range(0, 7).Select(signatures.Succeeded));
        Assert.False(signatures.Results.Slots[(3 * 128)..].ContainsAnyExcept((byte)0));
        Assert.Throws<ArgumentException>(() => engine.FinalizeBlinded(blinded, RsaBatch.From([n])));

        blinded.Dispose();
        Assert.False(blinded.Inverses.Results.Slots.ContainsAnyExcept((byte)0));
        Assert.Throws<ObjectDisposedException>(() => engine.FinalizeBlinded(blinded, tampered));
    }

    [Fact]
    public void KeyServesOneVariantAndNothingElse()
    {
        RsaPrivateKey plain = TestKeys.Create(1024);
        using BlindSigningKey key = BlindSigningKey.TakeOver(plain, BlindSignatureVariant.Sha384PssDeterministic);
        using RsaBatch messages = RsaBatch.From([[1]]);
        Assert.Throws<ObjectDisposedException>(() => engine.Decrypt(plain, messages, RSAEncryptionPadding.OaepSHA256));

        using BlindedBatch blinded = engine.Blind(key.PublicKey, messages);
        using RsaBatch signatures = engine.FinalizeBlinded(blinded, engine.SignBlinded(key, blinded.BlindedMessages));
        bool IsValidUnder(BlindSignatureVariant variant) =>
            engine.VerifyFinalized(new(plain.PublicKey, variant), messages, signatures)[0];
        Assert.Equal([false, false, true, false], Enum.GetValues<BlindSignatureVariant>().Select(IsValidUnder));

        using RsaEngine strict = RsaEngine.CreateSequential();
        Assert.Throws<CryptographicException>(() => strict.Blind(key.PublicKey, messages));
        Assert.Throws<CryptographicException>(() => strict.SignBlinded(key, messages));
        Assert.Throws<CryptographicException>(() => BlindSigningKey.TakeOver(TestKeys.Create(768), Randomized));
    }

    [Theory, InlineData(1024), InlineData(1025)]
    public void FactorsSpreadOverTheWholeModulus(int bits)
    {
        using RsaPrivateKey key = TestKeys.Create(bits);
        byte[] factors = new byte[4000 * key.PublicKey.BlockSize];
        ModularRows.Draw(key.PublicKey, new(factors, 4000, key.PublicKey.BlockSize));
        int QuarterOf(byte[] factor) => (int)(4 * TestKeys.Number(factor) / key.PublicKey.Modulus);
        ILookup<int, byte[]> quarters = factors.Chunk(key.PublicKey.BlockSize).ToLookup(QuarterOf);
        Assert.Equal([0, 1, 2, 3], quarters.Select(quarter => quarter.Key).Order());
        Assert.All(quarters, quarter => Assert.InRange(quarter.Count(), 800, 1200)); // Seven standard deviations.
    }

    [Fact]
    public void MessageThatSharesAFactorWithTheModulusIsNotSent()
    {
        // The encoding ends in 0xbc and is otherwise random, so one message in three is a multiple of 3. The factor, 2,
        // is not.
        BigInteger n = 3 * TestKeys.Number(TestKeys.Parameters(1024).Modulus);
        RsaPublicKey unsound =
            RsaPublicKey.FromParameters(new() { Modulus = TestKeys.Bytes(n, 129), Exponent = [1, 0, 1] });
        BlindPublicKey key = new(unsound, BlindSignatureVariant.Sha384PssZeroDeterministic);
        using RsaBatch messages = RsaBatch.From([.. Enumerable.Range(0, 60).Select(i => (byte)i)], 1);
        byte[] twos = [.. Enumerable.Repeat(TestKeys.Bytes(2, 129), 60).SelectMany(factor => factor)];
        using RsaBatch factors = RsaBatch.From(twos, itemLength: 129);
        void Blind() => engine.BlindCore(key, messages, salts: new(60, 0), factors, default);
        Assert.Contains("small factor", Assert.Throws<CryptographicException>(Blind).Message);
    }
}
