using System.Buffers.Text;
using System.Security.Cryptography;
using System.Text.Json.Nodes;
using GpuRsa.Tests.Keys;
using Org.BouncyCastle.Crypto.Digests;
using Org.BouncyCastle.Crypto.Engines;
using Org.BouncyCastle.Crypto.Signers;
using Org.BouncyCastle.Security;

namespace GpuRsa.Server.Tests.Operations;

public sealed class SignatureTests
{
    private static readonly byte[] Message = "a message"u8.ToArray();

    [Fact]
    public async Task EveryHashAndPaddingAgreesWithThePlatform()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        string[] hashes = SHA3_256.IsSupported
            ? ["sha2-256", "sha2-384", "sha2-512", "sha3-256", "sha3-384", "sha3-512"]
            : ["sha2-256", "sha2-384", "sha2-512"];
        var cases =
            from name in hashes
            from padding in new[] { RSASignaturePadding.Pss, RSASignaturePadding.Pkcs1 }
            from prehashed in Enumerable.Range(0, 2)
            select (name, padding, prehashed);
        foreach ((string name, RSASignaturePadding padding, int prehashed) in cases)
        {
            HashAlgorithmName hash = new(name.Replace("sha2-", "SHA").ToUpperInvariant());
            var request = new
            {
                input = prehashed == 1 ? CryptographicOperations.HashData(hash, Message) : Message,
                prehashed,
                hash_algorithm = name,
                signature_algorithm = padding == RSASignaturePadding.Pss ? "pss" : "pkcs1v15",
                salt_length = "hash",
                signature = Caller.Versioned(1, Site.FirstKey.SignData(Message, hash, padding)),
            };
            byte[] signature = Caller.BytesOf((await server.Root.PostAsync("sign/k", request))["signature"]);
            Assert.True(Site.SecondKey.VerifyData(Message, signature, hash, padding));
            Assert.True((bool)(await server.Root.PostAsync("verify/k", request)).Data["valid"]!);
        }
    }

    [Fact]
    public async Task EachSaltLengthMeansWhatItDoesInVault()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        (object? Option, int Bytes)[] salts =
            [(null, 222), ("auto", 222), (0, 222), ("hash", 32), (-1, 32), ("20", 20)];
        foreach ((object? option, int bytes) in salts)
        {
            string signature =
                (await server.Root.PostAsync("sign/k", new { input = Message, salt_length = option }))["signature"];
            PssSigner peer = new(new RsaBlindedEngine(), new Sha256Digest(), bytes);
            peer.Init(forSigning: false, DotNetUtilities.GetRsaPublicKey(Site.SecondKey));
            peer.BlockUpdate(Message);
            Assert.True(peer.VerifySignature(Caller.BytesOf(signature)));

            Assert.True(
                (bool)(await server.Root.PostAsync("verify/k", new { input = Message, signature })).Data["valid"]!);
            Answer strict =
                await server.Root.PostAsync("verify/k", new { input = Message, signature, salt_length = 21 });
            Assert.False((bool)strict.Data["valid"]!);
        }
    }

    /// <summary>Its encoding is a whole byte shorter than its blocks: 384 bytes, less the hash and two.</summary>
    [Fact]
    public async Task TheLongestSaltFollowsAKeyOfAnOddLength()
    {
        using RSA odd = TestKeys.Platform(3073);
        await using LocalServer server = await LocalServer.StartAsync(site => site.AddVersion("k", 2, odd));
        Assert.Equal(200, (await server.Root.PostAsync("sign/k", new { salt_length = 350 })).Status);
        Assert.Contains("too long", (await server.Root.PostAsync("sign/k", new { salt_length = 351 })).Error);
    }

    /// <summary>A batch takes other calls to the engine than a single request does.</summary>
    [Theory, InlineData(false), InlineData(true)]
    public async Task ABatchSignsAndVerifiesJustWhatEachItemGives(bool prehashed)
    {
        await using LocalServer server = await LocalServer.StartAsync();
        const string signature_algorithm = "pkcs1v15";
        string Signature(byte[] message) => Caller.Versioned(
            2, Site.SecondKey.SignData(message, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1));
        byte[] Input(byte[] message) => prehashed ? SHA256.HashData(message) : message;
        string first = Signature([1]), second = Signature([2]);
        object[] batch_input =
        [
            new { input = Input([1]), signature = first },
            new { signature = first },
            new { input = Input([2]), signature = first },
            new { input = Input([2]), signature = second },
        ];
        var request = new { batch_input, prehashed, signature_algorithm };

        JsonNode[] signed = (await server.Root.PostAsync("sign/k", request)).Results;
        Assert.Equal([first, null, second, second], signed.Select(result => (string?)result["signature"]));
        JsonNode[] verdicts = (await server.Root.PostAsync("verify/k", request)).Results;
        Assert.Equal([true, false, false, true], verdicts.Select(result => (bool)result["valid"]!));
    }

    [Fact]
    public async Task ThePathsHashBeatsTheBodysAndJwsIsUnpadded()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        Answer answer = await server.Root.PostAsync("sign/k/sha2-512", new
        {
            input = Message,
            key_version = "1",
            hash_algorithm = "sha2-384",
            signature_algorithm = "pkcs1v15",
            marshaling_algorithm = "jws",
        });
        byte[] expected = Site.FirstKey.SignData(Message, HashAlgorithmName.SHA512, RSASignaturePadding.Pkcs1);
        Assert.Equal($"vault:v1:{Base64Url.EncodeToString(expected)}", answer["signature"]);
        Assert.True(answer.Headers.CacheControl!.NoStore);
    }

    [Fact]
    public async Task ABatchLargerThanAPortionKeepsItsOrderAndFailsByItem()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        const int Count = 200, Bad = 77;
        static byte[] Input(int i) => new byte[i];
        var batch_input = Enumerable.Range(0, Count)
            .Select(i => new { input = i == Bad ? "!" : Convert.ToBase64String(Input(i)), reference = $"<é\"{i}\n" });
        Answer answer = await server.Root.PostAsync("sign/k", new { batch_input, salt_length = "hash" });

        Assert.Equal(200, answer.Status);
        JsonNode[] results = answer.Results;
        Assert.Equal(
            batch_input.Select(item => item.reference), results.Select(result => (string)result["reference"]!));
        Assert.Equal("input is not base64", (string?)results[Bad]["error"]);
        foreach (int i in Enumerable.Range(0, Count).Except([Bad]))
        {
            byte[] signature = Caller.BytesOf((string)results[i]["signature"]!);
            Assert.True(
                Site.SecondKey.VerifyData(Input(i), signature, HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
        }
    }

    [Fact]
    public async Task TheLargestBatchVerifiesUnderMixedVersions()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        byte[] first = Site.FirstKey.SignData(Message, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
        byte[] second = Site.SecondKey.SignData(Message, HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
        string[] signatures = [Caller.Versioned(2, second), Caller.Versioned(1, first), Caller.Versioned(2, first)];
        IEnumerable<int> kinds = Enumerable.Range(0, 10_000).Select(i => i % 3);

        Answer answer = await server.Root.PostAsync(
            "verify/k",
            new { batch_input = kinds.Select(kind => new { input = Message, signature = signatures[kind] }) });
        Assert.Equal(kinds.Select(kind => kind < 2), answer.Results.Select(result => (bool)result["valid"]!));
    }
}
