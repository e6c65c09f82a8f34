using System.Security.Cryptography;
using System.Text;
using System.Text.Json.Nodes;
using GpuRsa.Server.Access;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Tests.Access;

public sealed class GrantTests
{
    private const string AnyRight = "any right on the key", AnyToken = "any token", Nothing = "nothing";

    private static readonly (string Verb, string Path, string Needs)[] Routes =
    [
        ("POST", "transit/sign/k", "sign"),
        ("PUT", "transit/sign/k/sha2-256", "sign"),
        ("POST", "transit/verify/k", "verify"),
        ("PUT", "transit/verify/k/sha2-256", "verify"),
        ("POST", "transit/encrypt/k", "encrypt"),
        ("POST", "transit/decrypt/k", "decrypt"),
        ("POST", "transit/rewrap/k", "rewrap"),
        ("POST", "transit/datakey/plaintext/k", "datakey"),
        ("POST", "transit/datakey/wrapped/k", "datakey"),
        ("GET", "transit/keys/k", AnyRight),
        ("GET", "sys/metrics", "metrics"),
        ("GET", "auth/token/lookup-self", AnyToken),
        ("LIST", "transit/keys", AnyToken),
        ("GET", "transit/keys?list=true", AnyToken),
        ("GET", "sys/health", Nothing),
        ("GET", "sys/seal-status", Nothing),
        ("GET", "sys/leader", Nothing),
    ];

    [Fact]
    public async Task EveryRouteAgainstEveryGrant()
    {
        IEnumerable<RouteKind> walked = Routes.Select(route => Route.Parse($"/v1/{route.Path.Split('?')[0]}").Kind);
        Assert.Equal([RouteKind.Unknown], Enum.GetValues<RouteKind>().Except(walked));

        (string Key, string Right)[] grants =
            [.. from key in (string[])["k", "other", "*"] from right in Site.EveryRight select (key, right)];
        await using LocalServer server = await LocalServer.StartAsync(site =>
        {
            site.AddVersion("other", 1, Site.FirstKey);
            site.AddClient("metrics", "k")["metrics"] = true;
            site.AddClient("idle", "*");
            foreach ((string key, string right) in grants)
                site.AddClient($"{right}-{key}", key, right);
        });

        foreach ((string key, string right) in grants)
            await WalkAsync(server.As($"{right}-{key}"), key == "other" ? [AnyToken] : [AnyToken, AnyRight, right]);
        await WalkAsync(server.As("metrics"), [AnyToken, "metrics"], mayUseNoKey: true);
        await WalkAsync(server.As("idle"), [AnyToken], mayUseNoKey: true);

        string root = Site.TokenOf(Site.Root);
        string hashOfRoot = (string)server.Site.Json["clients"]![Site.Root]!["token_sha256"]![0]!;
        foreach (string? token in (string?[])[null, "", root[..^1], root + "0", hashOfRoot, new('x', 5000)])
            await WalkAsync(server.WithToken(token), []);
    }

    [Fact]
    public async Task AClientLearnsNothingOfOtherKeys()
    {
        await using LocalServer server = await LocalServer.StartAsync(site =>
        {
            site.AddVersion("other", 1, Site.FirstKey);
            site.AddClient("signer", "k", "sign");
        });
        Caller signer = server.As("signer");
        Assert.Equal("""["k"]""", (await signer.SendAsync("LIST", "transit/keys")).Data["keys"]!.ToJsonString());
        foreach (string name in (string[])["other", "absent", "K", "k/../other"])
        {
            Assert.Equal(403, (await signer.GetAsync($"transit/keys/{name}")).Status);
            Assert.Equal(403, (await signer.PostAsync($"sign/{name}")).Status);
        }
    }

    [Fact]
    public async Task ARefusalComesBeforeTheBody()
    {
        await using LocalServer server =
            await LocalServer.StartAsync(site => site.AddClient("verifier", "k", "verify"));
        foreach (Caller caller in (Caller[])[server.WithToken("wrong"), server.As("verifier")])
        {
            string head = caller.HeadOfSigning("Content-Length: 1000000\r\nExpect: 100-continue");
            using StreamReader reply = await caller.SendRawAsync(head);
            Assert.Equal("HTTP/1.1 403 Forbidden", await reply.ReadLineAsync());
        }
    }

    [Fact]
    public async Task ABearerTokenServesToo()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        Answer self = await server.WithToken(null).SendAsync(
            "GET", "auth/token/lookup-self",
            headers: headers => headers.Authorization = new("Bearer", Site.TokenOf(Site.Root)));
        Assert.Equal(Site.Root, self["display_name"]);
    }

    [Fact]
    public async Task NoOtherSchemeCarriesAToken()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        Answer refused = await server.WithToken(null).SendAsync(
            "GET", "auth/token/lookup-self",
            headers: headers => headers.Authorization = new("Digest", Site.TokenOf(Site.Root)));
        Assert.Equal(403, refused.Status);
    }

    [Fact]
    public async Task AGrantOnOneKeyAddsToTheGrantOnEvery()
    {
        await using LocalServer server = await LocalServer.StartAsync(
            site => site.AddClient("both", "*", "verify")["allow"]!["k"] = new JsonArray("sign"));
        await WalkAsync(server.As("both"), [AnyToken, AnyRight, "sign", "verify"]);
    }

    [Fact]
    public void EveryBitOfATokensHashCounts()
    {
        Client client = new("client", new Dictionary<string, Rights>(), readsMetrics: false);
        byte[] hash = SHA256.HashData("token"u8);
        Assert.Same(client, new ClientTable([(hash, client)]).Find("token"));
        for (int bit = 0; bit < 8 * hash.Length; bit++)
        {
            byte[] near = [.. hash];
            near[bit / 8] ^= (byte)(1 << (bit % 8));
            Assert.Null(new ClientTable([(near, client)]).Find("token"));
        }
    }

    [Fact]
    public async Task EachOfAClientsTokensServesUpToTheLongest()
    {
        string[] tokens = ["a", new('b', 512), new('c', 513)];
        static JsonNode Hash(string token) => Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(token)));
        await using LocalServer server = await LocalServer.StartAsync(
            site => site.AddClient("rotating", "k", "sign")["token_sha256"] = new JsonArray([.. tokens.Select(Hash)]));
        Answer[] answers = await Task.WhenAll(tokens.Select(token => server.WithToken(token).PostAsync("sign/k")));
        Assert.Equal([200, 200, 403], answers.Select(answer => answer.Status));
    }

    private static async Task WalkAsync(Caller caller, string[] has, bool mayUseNoKey = false)
    {
        string ciphertext = Caller.Versioned(1, Site.FirstKey.Encrypt([1], RSAEncryptionPadding.OaepSHA256));
        var body = new { plaintext = "", ciphertext, signature = ciphertext };
        foreach ((string verb, string path, string needs) in Routes)
        {
            int expected = needs == Nothing || has.Contains(needs) ? 200 : 403;
            if (mayUseNoKey && needs == AnyToken && path.StartsWith("transit", StringComparison.Ordinal))
                expected = 404;
            Answer answer = await caller.SendAsync(verb, path, verb is "POST" or "PUT" ? body : null);
            Assert.True(answer.Status == expected, $"{verb} {path} with {string.Join(", ", has)}: {answer.Status}");
        }
    }
}
