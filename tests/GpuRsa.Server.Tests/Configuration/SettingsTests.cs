using System.Security.Cryptography;
using System.Text;
using System.Text.Json.Nodes;
using GpuRsa.Server.Configuration;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Server.Tests.Configuration;

public sealed class SettingsTests
{
    private const string HashOfNothing = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

    [Theory]
    [InlineData("listn", "1", "listn: unknown member")]
    [InlineData("listen", "\"8200\"", "listen: must be a scheme")]
    [InlineData("listen", "\"http://example.com:8200\"", "listen: must be a scheme, an IP address")]
    [InlineData("listen", "\"http://0.0.0.0:8200\"", "listen: tokens would cross the network in the clear")]
    [InlineData("listen", "\"http://[::]:8200\"", "listen: tokens would cross the network in the clear")]
    [InlineData("listen", "\"https://127.0.0.1:8200\"", "listen: https:// needs \"tls\"")]
    [InlineData("tls", "{}", "listen: must start with https://")]
    [InlineData("keys", "null", "keys: is missing")]
    [InlineData("keys", "[]", "keys: must be an object")]
    [InlineData("keys/a b", "{}", "keys.a b: a key's name is")]
    [InlineData("keys/k", "{}", "keys.k: needs a version")]
    [InlineData("keys/k/01", "{}", "keys.k.01: a version is a whole number")]
    [InlineData("keys/k/1/file", "\"absent.pem\"", "keys.k.1.file: cannot read")]
    [InlineData("keys/k/1/file", "\".\"", "keys.k.1.file: cannot read")]
    [InlineData("keys/k/1/file", "\"weak.pem\"", "keys.k.1.file: '*' has 1024 bits")]
    [InlineData("keys/k/1/file", "\"public.pem\"", "keys.k.1.file: '*': This is a public key")]
    [InlineData("keys/k/1/file", "\"locked.pem\"", "keys.k.1.file: '*' is encrypted: add a password_file")]
    [InlineData("keys/k/1", """{"file":"locked.pem","password_file":"weak.pem"}""",
        "keys.k.1.password_file: its first line")]
    [InlineData("keys/k/1/password_file", "\"a-real-token\"", "keys.k.1.password_file: cannot read it")]
    [InlineData("keys/k/1/file", "\"-----BEGIN\\na-real-token\"", "keys.k.1.file: must be the path of a file")]
    [InlineData("keys/k/1/from", "\"2027-01-01T00:00:00\"", "keys.k.1.from: must be a time with its zone")]
    [InlineData("clients/root/token_sha256", "[\"a-real-token\"]",
        "clients.root.token_sha256[0]: must be a token's SHA-256")]
    [InlineData("clients/root/token_sha256", $"[\"{HashOfNothing}\"]",
        "clients.root.token_sha256[0]: is the hash of an empty")]
    [InlineData("clients/root/allow/j?", "[]", "clients.root.allow.j?: must be the name of a key")]
    [InlineData("clients/root/allow/k", "[\"export\"]", "clients.root.allow.k[0]: must be one of sign")]
    [InlineData("limits", """{"items_in_flight":0}""", "limits.items_in_flight: must be a whole number from 2")]
    public void AFaultNamesItsFileAndMember(string member, string value, string expected)
    {
        using Site site = new();
        site.Write("weak.pem", TestKeys.Platform(1024).ExportRSAPrivateKeyPem());
        site.Write("public.pem", Site.FirstKey.ExportSubjectPublicKeyInfoPem());
        site.Write("locked.pem", Locked());
        string[] path = member.Split('/');
        path[..^1].Aggregate((JsonNode)site.Json, (node, name) => node[name]!)[path[^1]] = JsonNode.Parse(value);

        string message = FaultOf(site.Save());
        Assert.StartsWith($"{site.PathOf("server.json")}: {expected.Split('*')[0]}", message);
        Assert.Contains(expected.Split('*')[^1], message);
        Assert.DoesNotContain("a-real-token", message);
    }

    [Fact]
    public void AKeyOneBitShortIsRefused()
    {
        using Site site = new();
        using RSA nearly = TestKeys.Platform(2047);
        site.AddVersion("k", 1, nearly);
        Assert.Contains("has 2047 bits", FaultOf(site.Save()));
    }

    [Fact]
    public void AmbiguityIsRefused()
    {
        using Site site = new();
        string twice = site.Json.ToJsonString().Replace("\"2\":", "\"1\":");
        Assert.EndsWith("keys.k.1: appears twice", FaultOf(site.Write("twice.json", twice)));

        site.Json["clients"]!["twin"] = site.Json["clients"]![Site.Root]!.DeepClone();
        Assert.EndsWith("clients.twin.token_sha256[0]: is already a token of 'root'", FaultOf(site.Save()));
    }

    [Fact]
    public void AHashInOtherLettersIsTheSameToken()
    {
        using Site site = new();
        string hash = (string)site.Json["clients"]![Site.Root]!["token_sha256"]![0]!;
        site.AddClient("twin", "k")["token_sha256"] = new JsonArray(hash.ToLowerInvariant());
        Assert.EndsWith("is already a token of 'root'", FaultOf(site.Save()));
    }

    [Fact]
    public void AFileThatIsNotJsonIsNotQuoted()
    {
        using Site site = new();
        Assert.EndsWith("token: not valid JSON at line 2, column 2", FaultOf(site.Write("token", "\ntoken-secret")));
    }

    [Fact]
    public void ACertificateMustMatchItsKey()
    {
        using Site site = new();
        site.UseTls(new());
        site.Write("tls.key", new Authority().IssuePem(Authority.ServerUse).Key);
        Assert.Contains("tls.key: '", FaultOf(site.Save()));
    }

    [Fact]
    public void TheDefaultIsLoopbackAndPlainHttpElsewhereIsAChoice()
    {
        using Site site = new();
        site.Json.Remove("listen");
        using Settings byDefault = new(site.Save(), new());
        Assert.Equal("http://127.0.0.1:8200", byDefault.Listener.ToString());

        site.Json["listen"] = "http://[::]:80";
        site.Json["allow_plain_http"] = true;
        using Settings chosen = new(site.Save(), new());
        Assert.Equal("http://[::]:80", chosen.Listener.ToString());
    }

    [Theory]
    [InlineData("utf-8")]
    [InlineData("utf-16")]
    public void FilesFromWindowsAndCommentsAreRead(string encoding)
    {
        using Site site = new();
        site.Write("k-1.pem", Locked());
        site.Json["keys"]!["k"]!["1"]!["password_file"] = "password";
        File.WriteAllText(site.PathOf("password"), "\"pässword\" \r\n", Encoding.GetEncoding(encoding));
        string commented = $"// A note.\r\n{site.Json.ToJsonString()[..^1]},}}";
        File.WriteAllText(site.PathOf("server.json"), commented, Encoding.GetEncoding(encoding));

        using Settings settings = new(site.PathOf("server.json"), new());
        RsaPublicKey loaded = settings.Keys.ByName["k"].Find(1)!.Public;
        Assert.Equal(Site.FirstKey.ExportParameters(false).Modulus, loaded.ToParameters().Modulus);
    }

    private static string Locked() => Site.FirstKey.ExportEncryptedPkcs8PrivateKeyPem(
        "pässword", new(PbeEncryptionAlgorithm.Aes256Cbc, HashAlgorithmName.SHA256, iterationCount: 1));

    private static string FaultOf(string path) =>
        Assert.Throws<ConfigurationException>(() => new Settings(path, new())).Message;
}
