using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

/// <summary>
/// One table of calls, run on our <see cref="RSA"/> and on the platform's. docs/library.md lists the differences.
/// </summary>
public sealed class StandInTableTests
{
    private const string Refused = nameof(CryptographicException), Unsupported = nameof(NotSupportedException);

    private static readonly byte[] Data = [0, 1, 2], Hash = SHA256.HashData(Data);
    private static readonly RSAEncryptionPadding OldPadding = RSAEncryptionPadding.Pkcs1;
    private static readonly PbeParameters Pbe = new(PbeEncryptionAlgorithm.Aes128Cbc, Sha256, 1);

    /// <summary>
    /// Makes and checks what the object under test cannot, such as the plaintext of a random ciphertext.
    /// </summary>
    private static readonly RSA Peer = TestKeys.Platform(2048);

    private static readonly Dictionary<string, Func<RSA, object?>> Calls = new()
    {
        ["KeySize"] = rsa => rsa.KeySize,
        ["KeySize, set to itself"] = rsa => rsa.KeySize = 2048,
        ["KeySize, set to nonsense"] = rsa => rsa.KeySize = 7,
        ["KeySize, set to another"] = rsa => rsa.KeySize = 3072,
        ["LegalKeySizes"] = rsa => rsa.LegalKeySizes[0].MinSize,
        ["names"] = rsa => (rsa.KeyExchangeAlgorithm, rsa.SignatureAlgorithm),
        ["GetMaxOutputSize"] = rsa => rsa.GetMaxOutputSize(),

        ["export public XML"] = rsa => rsa.ToXmlString(includePrivateParameters: false),
        ["export private XML"] = rsa => rsa.ToXmlString(includePrivateParameters: true),
        ["export SPKI"] = rsa => rsa.ExportSubjectPublicKeyInfoPem(),
        ["export public PKCS #1"] = rsa => rsa.ExportRSAPublicKey(),
        ["export private PKCS #1"] = rsa => rsa.ExportRSAPrivateKey(),
        ["export PKCS #8"] = rsa => rsa.ExportPkcs8PrivateKeyPem(),
        ["export encrypted PKCS #8"] = rsa => rsa.ExportEncryptedPkcs8PrivateKey("password", Pbe).Length,
        ["export, no room"] = rsa => (rsa.TryExportPkcs8PrivateKey(new byte[9], out int length), length),
        ["import parameters"] = rsa => Do(() => rsa.ImportParameters(TestKeys.Parameters(3072))),
        ["import PEM"] = rsa => Do(() => rsa.ImportFromPem(Peer.ExportRSAPublicKeyPem())),
        ["import XML"] = rsa => Do(() => rsa.FromXmlString(Peer.ToXmlString(includePrivateParameters: false))),

        ["sign an array"] = rsa => rsa.SignData(Data, Sha256, Pkcs1),
        ["sign part of one"] = rsa => rsa.SignData(Data, 1, 2, HashAlgorithmName.SHA512, Pkcs1),
        ["sign a span"] = rsa => rsa.SignData(Data.AsSpan(), HashAlgorithmName.SHA1, Pkcs1),
        ["sign a stream"] = rsa => rsa.SignData(new MemoryStream(Data), HashAlgorithmName.SHA384, Pkcs1),
        ["sign nothing"] = rsa => rsa.SignData([], Sha256, Pkcs1),
        ["sign with SHA-3"] = rsa => rsa.SignData(Data, HashAlgorithmName.SHA3_256, Pkcs1),
        ["sign with MD5"] = rsa => rsa.SignData(Data, HashAlgorithmName.MD5, Pkcs1),
        ["sign with PSS"] = rsa => Peer.VerifyData(Data, rsa.SignData(Data, Sha256, Pss), Sha256, Pss),
        ["sign a hash"] = rsa => rsa.SignHash(Hash, Sha256, Pkcs1),
        ["sign a short hash"] = rsa => rsa.SignHash(Data, Sha256, Pss),
        ["sign, spare room"] = rsa =>
            Into(300, room => (rsa.TrySignHash(Hash, room, Sha256, Pkcs1, out int length), length)),
        ["sign, no room"] = rsa =>
            Into(255, room => (rsa.TrySignData(Data, room, Sha256, Pkcs1, out int length), length)),
        ["sign, no room, throwing"] = rsa => rsa.SignHash(Hash, new byte[255], Sha256, Pkcs1),
        ["sign null"] = rsa => rsa.SignHash((byte[])null, Sha256, Pkcs1),
        ["sign, null padding"] = rsa => rsa.SignHash(Hash, Sha256, null),
        ["sign, null hash name"] = rsa => rsa.SignHash(Hash, default, Pkcs1),
        ["sign, empty hash name"] = rsa => rsa.SignHash(Hash, new(""), Pkcs1),
        ["sign, unknown hash name"] = rsa => rsa.SignHash(Hash, new("none"), Pkcs1),

        ["verify an array"] = rsa => rsa.VerifyData(Data, Peer.SignData(Data, Sha256, Pss), Sha256, Pss),
        ["verify a span"] = rsa => rsa.VerifyHash(Hash.AsSpan(), Peer.SignHash(Hash, Sha256, Pkcs1), Sha256, Pkcs1),
        ["verify a stream"] = rsa =>
            rsa.VerifyData(new MemoryStream(Data), Peer.SignData(Data, Sha256, Pkcs1), Sha256, Pkcs1),
        ["verify other data"] = rsa => rsa.VerifyData(Hash, Peer.SignData(Data, Sha256, Pss), Sha256, Pss),
        ["verify another padding"] = rsa => rsa.VerifyData(Data, Peer.SignData(Data, Sha256, Pss), Sha256, Pkcs1),
        ["verify another salt"] = rsa => rsa.VerifyData(Data, WithNoSalt(), Sha256, Pss),
        ["verify a short hash"] = rsa => rsa.VerifyHash(Data, Peer.SignHash(Hash, Sha256, Pkcs1), Sha256, Pkcs1),
        ["verify an empty signature"] = rsa => rsa.VerifyHash(Hash, Array.Empty<byte>(), Sha256, Pkcs1),
        ["verify a long signature"] = rsa =>
            rsa.VerifyHash(Hash, (byte[])[0, .. Peer.SignHash(Hash, Sha256, Pkcs1)], Sha256, Pkcs1),
        ["verify past the modulus"] = rsa => rsa.VerifyHash(Hash, AllOnes, Sha256, Pss),
        ["verify with MD5"] = rsa => rsa.VerifyHash(new byte[16], new byte[256], HashAlgorithmName.MD5, Pkcs1),
        ["verify null"] = rsa => rsa.VerifyHash(Hash, (byte[])null, Sha256, Pkcs1),
        ["verify, null padding"] = rsa => rsa.VerifyHash(Hash, Hash, Sha256, null),
        ["verify, null hash name"] = rsa => rsa.VerifyHash(Hash, Hash, default, Pkcs1),
        ["verify, unknown hash name"] = rsa => rsa.VerifyHash(Hash, Hash, new("none"), Pkcs1),

        ["encrypt"] = rsa => Peer.Decrypt(rsa.Encrypt(Data, Oaep), Oaep),
        ["encrypt nothing"] = rsa => Peer.Decrypt(rsa.Encrypt([], Oaep), Oaep),
        ["encrypt the longest"] = rsa => Peer.Decrypt(rsa.Encrypt(new byte[245], OldPadding), OldPadding),
        ["encrypt too much"] = rsa => rsa.Encrypt(new byte[191], Oaep),
        ["encrypt, no room"] = rsa => Into(255, room => (rsa.TryEncrypt(Data, room, Oaep, out int length), length)),
        ["encrypt with MD5"] = rsa => rsa.Encrypt(Data, RSAEncryptionPadding.CreateOaep(HashAlgorithmName.MD5)).Length,
        ["encrypt null"] = rsa => rsa.Encrypt((byte[])null, Oaep),
        ["encrypt, null padding"] = rsa => rsa.Encrypt(Data, null),

        ["decrypt"] = rsa => rsa.Decrypt(Peer.Encrypt(Data, Oaep), Oaep),
        ["decrypt nothing"] = rsa => rsa.Decrypt(Peer.Encrypt([], Oaep).AsSpan(), Oaep),
        ["decrypt, exact room"] = rsa =>
            Into(3, room => (rsa.TryDecrypt(Peer.Encrypt(Data, Oaep), room, Oaep, out int length), length)),
        ["decrypt, no room"] = rsa =>
            Into(2, room => (rsa.TryDecrypt(Peer.Encrypt(Data, Oaep), room, Oaep, out int length), length)),
        ["decrypt in place"] = rsa => InPlace(rsa, Peer.Encrypt(Data, Oaep)),
        ["decrypt bad OAEP"] = rsa => rsa.Decrypt(Peer.Encrypt(Data, OldPadding), Oaep),
        ["decrypt a short block"] = rsa => rsa.Decrypt(Data, OldPadding),
        ["decrypt past the modulus"] = rsa => rsa.Decrypt(AllOnes, OldPadding),
        ["decrypt PKCS #1"] = rsa => rsa.Decrypt(Peer.Encrypt(Data, OldPadding), OldPadding),
        ["decrypt bad PKCS #1"] = rsa => rsa.Decrypt(Peer.SignHash(Hash, Sha256, Pkcs1), OldPadding) is not null,
        ["decrypt null"] = rsa => rsa.Decrypt((byte[])null, Oaep),
        ["decrypt, null padding"] = rsa => rsa.Decrypt(Data, null),

        ["signature formatter"] = rsa => new RSAPKCS1SignatureFormatter(rsa).CreateSignature(Hashed()),
        ["key exchange"] = rsa => new RSAOAEPKeyExchangeDeformatter(rsa).DecryptKeyExchange(
            Peer.Encrypt(Data, RSAEncryptionPadding.OaepSHA1)),
        ["dispose twice"] = rsa => Do(rsa.Dispose) + Do(rsa.Clear),
    };

    /// <summary>What ours gives with a private key, where the platform gives something else.</summary>
    private static readonly Dictionary<string, string> Differences = new()
    {
        ["KeySize, set to another"] = Refused,
        ["LegalKeySizes"] = "2048",
        ["import parameters"] = Unsupported,
        ["import PEM"] = Unsupported,
        ["import XML"] = Unsupported,
        ["sign with MD5"] = Refused,
        ["verify with MD5"] = Refused,
        ["encrypt with MD5"] = Refused,
        ["decrypt bad PKCS #1"] = "True",
    };

    private static byte[] AllOnes => [.. Enumerable.Repeat(byte.MaxValue, 256)];

    [Theory, InlineData("private"), InlineData("public"), InlineData("disposed")]
    public void EveryCallEndsAsThePlatformsDoesButForTheKnownDifferences(string state)
    {
        Assert.SkipUnless(
            OperatingSystem.IsLinux(), "The platforms differ among themselves, and the table is OpenSSL's.");
        using RsaPrivateKey key = TestKeys.Create(2048);
        RsaEngine engine = TestEngines.Sequential;
        List<string> surprises = [];
        foreach ((string name, Func<RSA, object?> call) in Calls)
        {
            using RSA ours =
                state == "public" ? engine.AsRSA(key.PublicKey) : engine.AsRSA(key, pkcs1ImplicitRejection: true);
            using RSA platform = RSA.Create(Peer.ExportParameters(includePrivateParameters: state != "public"));
            if (state == "disposed")
                Array.ForEach([ours, platform], rsa => rsa.Dispose());

            (string actual, string theirs) = (Ending(call, ours), Ending(call, platform));
            bool isRight = !Differences.TryGetValue(name, out string? known) ? actual == theirs
                : state == "private" ? actual == known && theirs != known
                : actual == known || actual == theirs;
            if (!isRight)
                surprises.Add($"{name}: ours gives {actual}, and the platform's {theirs}");
        }
        Assert.True(surprises.Count == 0, string.Join('\n', surprises));
    }

    /// <summary>The call's value, or the type of its exception.</summary>
    private static string Ending(Func<RSA, object?> call, RSA rsa)
    {
        try
        {
            object? value = call(rsa);
            return value is byte[] bytes ? Convert.ToHexString(bytes) : $"{value}";
        }
        catch (Exception error)
        {
            return error is CryptographicException ? Refused : error.GetType().Name;
        }
    }

    private static string Do(Action action)
    {
        action();
        return "done";
    }

    private static string Into(int length, Func<byte[], (bool, int)> call)
    {
        byte[] room = new byte[length];
        return $"{call(room)} {Convert.ToHexString(room)}";
    }

    private static byte[] InPlace(RSA rsa, byte[] block) => block[..rsa.Decrypt(block, block, Oaep)];

    private static SHA256 Hashed()
    {
        SHA256 hash = SHA256.Create();
        hash.ComputeHash(Data);
        return hash;
    }

    private static byte[] WithNoSalt()
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        return TestEngines.Sequential.SignData(key, RsaBatch.From([Data]), Sha256, new PssPadding(0))[0].ToArray();
    }
}
