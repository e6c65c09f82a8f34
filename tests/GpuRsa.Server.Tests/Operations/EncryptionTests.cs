using System.Security.Cryptography;
using System.Text.Json.Nodes;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Server.Tests.Operations;

public sealed class EncryptionTests
{
    private static readonly RSAEncryptionPadding Oaep = RSAEncryptionPadding.OaepSHA256;

    [Fact]
    public async Task EachRouteAgreesWithThePlatform()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        foreach (int length in (int[])[0, 1, 190])
        {
            byte[] plaintext = RandomNumberGenerator.GetBytes(length);
            Answer encrypted = await server.Root.PostAsync("encrypt/k", new { plaintext });
            Assert.Equal(plaintext, Open(encrypted.Data));

            string ciphertext = Caller.Versioned(1, Site.FirstKey.Encrypt(plaintext, Oaep));
            Answer decrypted = await server.Root.PostAsync("decrypt/k", new { ciphertext });
            Assert.Equal(Convert.ToBase64String(plaintext), decrypted["plaintext"]);

            Answer rewrapped = await server.Root.PostAsync("rewrap/k", new { ciphertext });
            Assert.StartsWith("vault:v2:", rewrapped["ciphertext"]);
            Assert.Equal(plaintext, Open(rewrapped.Data));
        }
    }

    [Fact]
    public async Task ADataKeyIsFreshAndOnlyOneFormShowsIt()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        Answer shown = await server.Root.PostAsync("datakey/plaintext/k");
        Answer again = await server.Root.PostAsync("datakey/plaintext/k");
        Assert.Equal(32, Open(shown.Data).Length);
        Assert.Equal(shown["plaintext"], Convert.ToBase64String(Open(shown.Data)));
        Assert.NotEqual(shown["plaintext"], again["plaintext"]);

        Answer wrapped = await server.Root.PostAsync("datakey/wrapped/k", new { bits = 512 });
        Assert.Equal(64, Open(wrapped.Data).Length);
        Assert.Null(wrapped.Data["plaintext"]);
    }

    [Fact]
    public async Task ABatchMixesVersionsAndFailsByItem()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        const int Bad = 5;
        var batch_input = Enumerable.Range(0, 12).Select(i => new
        {
            ciphertext =
                Caller.Versioned(1 + i % 2, i == Bad ? new byte[256] : Site.KeyOf(1 + i % 2).Encrypt([(byte)i], Oaep)),
            key_version = i % 3,
        }).ToArray();

        Answer decrypted = await server.Root.PostAsync("decrypt/k", new { batch_input });
        Answer rewrapped =
            await server.Root.PostAsync("rewrap/k", new { batch_input, partial_failure_response_code = 207 });
        Assert.Equal((400, 207), (decrypted.Status, rewrapped.Status));
        Assert.Equal(400, (int)server.Site.AuditLines()[^1]["status"]!);
        Assert.NotNull(decrypted.Results[Bad]["error"]);
        Assert.NotNull(rewrapped.Results[Bad]["error"]);
        foreach (int i in Enumerable.Range(0, 12).Except([Bad]))
        {
            Assert.Equal(Convert.ToBase64String([(byte)i]), (string?)decrypted.Results[i]["plaintext"]);
            Assert.Equal(i % 3 == 1 ? 1 : 2, (int)rewrapped.Results[i]["key_version"]!);
            Assert.Equal([(byte)i], Open(rewrapped.Results[i]));
        }

        var noneGood = new { batch_input = batch_input[Bad..(Bad + 1)], partial_failure_response_code = 207 };
        Assert.Equal(400, (await server.Root.PostAsync("decrypt/k", noneGood)).Status);
    }

    [Theory]
    [InlineData("decrypt/k")]
    [InlineData("rewrap/k")]
    public async Task FailuresAllLookAlike(string route)
    {
        await using LocalServer server = await LocalServer.StartAsync();
        byte[][] wrong =
        [
            [],
            new byte[255],
            new byte[256],
            new byte[257],
            [.. Enumerable.Repeat((byte)0xff, 256)],
            Site.SecondKey.Encrypt([1], Oaep),
            Site.FirstKey.Encrypt([1], RSAEncryptionPadding.OaepSHA1),
            Site.FirstKey.Encrypt([1], RSAEncryptionPadding.Pkcs1),
        ];
        var batch_input = wrong.Select(bytes => new { ciphertext = Caller.Versioned(1, bytes) }).ToArray();

        Answer[] singles = await Task.WhenAll(batch_input.Select(item => server.Root.PostAsync(route, item)));
        Assert.Equal(400, Assert.Single(singles.DistinctBy(answer => (answer.Status, answer.Text))).Status);
        Answer batch = await server.Root.PostAsync(route, new { batch_input });
        Assert.Single(batch.Results.DistinctBy(result => result.ToJsonString()));
    }

    [Fact]
    public async Task RewrapDoesNotTellThatAPlaintextIsLong()
    {
        using RSA large = TestKeys.Platform(3072);
        await using LocalServer server = await LocalServer.StartAsync(site => site.AddVersion("k", 1, large));
        string tooLong = Caller.Versioned(1, large.Encrypt(new byte[191], Oaep));
        Answer answer = await server.Root.PostAsync("rewrap/k", new { ciphertext = tooLong });
        Answer damaged =
            await server.Root.PostAsync("rewrap/k", new { ciphertext = Caller.Versioned(1, new byte[384]) });
        Assert.Equal((400, damaged.Text), (answer.Status, answer.Text));
    }

    [Fact]
    public async Task AProtectionThatRsaWouldIgnoreIsRefusedWhereverItStands()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        string ciphertext = Caller.Versioned(1, Site.FirstKey.Encrypt([7], Oaep));
        string good = $"\"plaintext\":\"\",\"ciphertext\":\"{ciphertext}\"";
        string[] members =
            ["associated_data", "nonce", "padding_scheme", "encrypt_padding_scheme", "decrypt_padding_scheme"];
        foreach (string member in members)
        {
            string asked = $"\"{member}\":\"pkcs1v15\"";
            Assert.StartsWith(member, (await server.Root.PostAsync("datakey/wrapped/k", $"{{{asked}}}")).Error);
            foreach (string route in (string[])["encrypt/k", "decrypt/k", "rewrap/k"])
            {
                Answer beside = await server.Root.PostAsync(route, $$"""{"batch_input":[{{{good}}}],{{asked}}}""");
                Assert.StartsWith(member, beside.Error);
                Answer within =
                    await server.Root.PostAsync(route, $$"""{"batch_input":[{{{good}}},{{{good}},{{asked}}}]}""");
                Assert.Null(within.Results[0]["error"]);
                Assert.StartsWith(member, (string?)within.Results[1]["error"]);
            }
        }
    }

    private static byte[] Open(JsonNode result) =>
        Site.KeyOf((int)result["key_version"]!).Decrypt(Caller.BytesOf((string)result["ciphertext"]!), Oaep);
}
