using System.Security.Cryptography;
using GpuRsa.Tests.Cli;
using GpuRsa.Tests.Keys;
using Org.BouncyCastle.Crypto;
using Org.BouncyCastle.Crypto.Encodings;
using Org.BouncyCastle.Crypto.Signers;
using Org.BouncyCastle.Security;
using RsaBlindedEngine = Org.BouncyCastle.Crypto.Engines.RsaBlindedEngine;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialPeers() : PeerSuite(TestEngines.Sequential);

public sealed class MulticorePeers() : PeerSuite(TestEngines.Multicore);

/// <summary>
/// The paddings that the platform lacks, both ways with BouncyCastle and the openssl command. The engine must take weak
/// keys.
/// </summary>
public abstract class PeerSuite(RsaEngine engine)
{
    private static readonly byte[] Message = [0, .. "a message"u8], Label = [.. "a label"u8];

    [Theory, InlineData("SHA256", "SHA1"), InlineData("SHA1", "SHA256"), InlineData("SHA256", "SHA256")]
    [InlineData("SHA384", "SHA512")]
    public void OaepCrossesWithBouncyCastle(string hash, string mgf1Hash)
    {
        using RsaPrivateKey key = TestKeys.Create(1025);
        AsymmetricCipherKeyPair pair = DotNetUtilities.GetRsaKeyPair(TestKeys.Parameters(1025));
        OaepEncoding peer =
            new(new RsaBlindedEngine(), DigestUtilities.GetDigest(hash), DigestUtilities.GetDigest(mgf1Hash), Label);
        OaepPadding padding = new(new HashAlgorithmName(hash), new(mgf1Hash), Label);

        peer.Init(forEncryption: false, pair.Private);
        byte[][] ours = engine.Encrypt(key.PublicKey, RsaBatch.From(Enumerable.Repeat(Message, 8)), padding).Take();
        Assert.All(ours, ciphertext => Assert.Equal(Message, peer.ProcessBlock(ciphertext, 0, ciphertext.Length)));

        peer.Init(forEncryption: true, pair.Public);
        using RsaBatch theirs = RsaBatch.From([peer.ProcessBlock(Message, 0, Message.Length)]);
        Assert.Equal([Message], engine.Decrypt(key, theirs, padding).Take());
        OaepPadding unlabelled = new(new HashAlgorithmName(hash), new(mgf1Hash));
        Assert.Equal([null], engine.Decrypt(key, theirs, unlabelled).Take());
    }

    [Theory, InlineData(1024, "SHA256", "SHA1", 0), InlineData(1025, "SHA1", "SHA256", 106)]
    [InlineData(2047, "SHA512", "SHA512", 7)]
    public void PssCrossesWithBouncyCastle(int bits, string hash, string mgf1Hash, int saltLength)
    {
        using RsaPrivateKey key = TestKeys.Create(bits);
        AsymmetricCipherKeyPair pair = DotNetUtilities.GetRsaKeyPair(TestKeys.Parameters(bits));
        PssSigner peer = new(
            new RsaBlindedEngine(), DigestUtilities.GetDigest(hash), DigestUtilities.GetDigest(mgf1Hash), saltLength);
        PssPadding padding = new(saltLength, new(mgf1Hash));
        using RsaBatch messages = RsaBatch.From([Message]);

        peer.Init(forSigning: false, pair.Public);
        peer.BlockUpdate(Message);
        Assert.True(peer.VerifySignature(engine.SignData(key, messages, new(hash), padding).Take()[0]));

        peer.Init(forSigning: true, pair.Private);
        peer.BlockUpdate(Message);
        using RsaBatch theirs = RsaBatch.From([peer.GenerateSignature()]);
        Assert.Equal([true], engine.VerifyData(key.PublicKey, messages, theirs, new(hash), padding));
    }

    [Fact]
    public void EncryptionCrossesWithOpenSsl()
    {
        using RsaPrivateKey key = TestKeys.Create(2047);
        using Sandbox box = With(key);
        (EncryptionPadding Ours, string[] Theirs)[] paddings =
        [
            (EncryptionPadding.Pkcs1ImplicitRejection, ["rsa_padding_mode:pkcs1"]),
            (new OaepPadding(HashAlgorithmName.SHA256, HashAlgorithmName.SHA1, Label),
                [
                    "rsa_padding_mode:oaep", "rsa_oaep_md:sha256", "rsa_mgf1_md:sha1",
                    $"rsa_oaep_label:{Convert.ToHexString(Label)}",
                ]),
        ];
        foreach ((EncryptionPadding ours, string[] theirs) in paddings)
        {
            byte[] fromUs = engine.Encrypt(key.PublicKey, RsaBatch.From([Message]), ours).Take()[0];
            Assert.Equal(Message, Pkeyutl(box, ["-decrypt"], fromUs, theirs));
            byte[] fromThem = Pkeyutl(box, ["-encrypt"], Message, theirs);
            Assert.Equal([Message], engine.Decrypt(key, RsaBatch.From([fromThem]), ours).Take());
        }
    }

    [Fact]
    public void SignaturesCrossWithOpenSsl()
    {
        using RsaPrivateKey key = TestKeys.Create(1025);
        using Sandbox box = With(key);
        using RsaBatch messages = RsaBatch.From([Message]);
        (SignaturePadding Ours, string[] Theirs)[] paddings =
        [
            (RSASignaturePadding.Pkcs1, ["digest:sha256"]),
            (new PssPadding(PssPadding.AnySaltLength),
                ["digest:sha256", "rsa_padding_mode:pss", "rsa_pss_saltlen:max"]),
            (new PssPadding(11, HashAlgorithmName.SHA384),
                ["digest:sha256", "rsa_padding_mode:pss", "rsa_pss_saltlen:11", "rsa_mgf1_md:sha384"]),
        ];
        foreach ((SignaturePadding ours, string[] theirs) in paddings)
        {
            box.Write("signature", engine.SignData(key, messages, HashAlgorithmName.SHA256, ours).Take()[0]);
            Pkeyutl(box, ["-verify", "-sigfile", "signature"], SHA256.HashData(Message), theirs);
            using RsaBatch signature = RsaBatch.From([Pkeyutl(box, ["-sign"], SHA256.HashData(Message), theirs)]);
            Assert.Equal([true], engine.VerifyData(key.PublicKey, messages, signature, HashAlgorithmName.SHA256, ours));
        }
    }

    // Blocks of 129 and 256 bytes. The longest message of the 138-byte key is 127 bytes, where the length's mask gains
    // a bit.
    [Theory, InlineData(513, 512), InlineData(1024, 1024), InlineData(0, 0)]
    public void ImplicitRejectionGivesOpenSslsBytes(int pBits, int qBits)
    {
        using RSA odd = pBits == 0 ? RSA.Create(1104) : RSA.Create(TestKeys.Parameters(pBits, qBits, 65537));
        using RsaPrivateKey key = RsaPrivateKey.FromRSA(odd);
        using Sandbox box = With(key);
        string version = box.RunPeer("openssl", "version").Text.Split(' ')[1];
        bool isRecent = Version.TryParse(version, out Version? number) && number >= new Version(3, 2);
        Assert.SkipUnless(isRecent, $"OpenSSL {version} has no implicit rejection.");

        Random random = new(pBits);
        byte[] Junk(int _) => [0, .. random.Bytes(key.PublicKey.BlockSize - 1)];
        byte[][] ciphertexts = [.. Enumerable.Range(0, 8).Select(Junk)];
        Assert.Equal(
            ciphertexts.Select(ciphertext => Pkeyutl(box, ["-decrypt"], ciphertext, [])),
            engine.Decrypt(key, RsaBatch.From(ciphertexts), EncryptionPadding.Pkcs1ImplicitRejection).Take());
    }

    private static Sandbox With(RsaPrivateKey key)
    {
        Sandbox box = new();
        box.Write("key.pem", key.Export());
        return box;
    }

    private static byte[] Pkeyutl(Sandbox box, string[] verb, byte[] input, string[] options)
    {
        box.Write("input", input);
        IEnumerable<string> settings = options.SelectMany(option => (string[])["-pkeyopt", option]);
        string[] arguments = ["pkeyutl", .. verb, "-inkey", "key.pem", "-in", "input", .. settings];
        return box.RunPeer("openssl", arguments).Succeeds().Bytes;
    }
}
