using System.Security.Cryptography;
using GpuRsa.Padding.Hashing;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;
using Org.BouncyCastle.Crypto;
using Org.BouncyCastle.Crypto.Encodings;
using Org.BouncyCastle.Crypto.Parameters;
using Org.BouncyCastle.Crypto.Signers;
using Org.BouncyCastle.Security;
using RsaBlindedEngine = Org.BouncyCastle.Crypto.Engines.RsaBlindedEngine;

namespace GpuRsa.Tests.Padding;

/// <summary>Each listed hash, in each padding. BouncyCastle is given only the hash's name.</summary>
public sealed class HashListTests
{
    private static readonly RsaEngine Engine = TestEngines.Sequential;
    private static readonly byte[] Message = [1, 2, 3];

    public static TheoryData<string> Names => [.. HashFunction.Supported.Select(hash => hash.Name.Name!)];

    private static RsaKeyParameters PeerKey { get; } = DotNetUtilities.GetRsaPublicKey(TestKeys.Parameters(2048));

    [Theory, MemberData(nameof(Names))]
    public async Task BouncyCastleAcceptsItsSignatures(string name)
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        (ISigner, SignaturePadding)[] schemes =
        [
            (new RsaDigestSigner(DigestUtilities.GetDigest(name)), RSASignaturePadding.Pkcs1),
            (new PssSigner(new RsaBlindedEngine(), DigestUtilities.GetDigest(name)), RSASignaturePadding.Pss),
        ];
        foreach ((ISigner peer, SignaturePadding padding) in schemes)
        {
            byte[] signature =
                await Engine.SignAsync(key, Message, new(name), padding, TestContext.Current.CancellationToken);
            peer.Init(forSigning: false, PeerKey);
            peer.BlockUpdate(Message);
            Assert.True(peer.VerifySignature(signature));
        }
    }

    [Theory, MemberData(nameof(Names))]
    public void BouncyCastlesOaepDecrypts(string name)
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        OaepEncoding peer = new(new RsaBlindedEngine(), DigestUtilities.GetDigest(name));
        peer.Init(forEncryption: true, PeerKey);
        using RsaBatch ciphertexts = RsaBatch.From([peer.ProcessBlock(Message, 0, Message.Length)]);
        Assert.Equal([Message], Engine.Decrypt(key, ciphertexts, new OaepPadding(new(name))).Take());
    }
}
