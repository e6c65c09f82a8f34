using System.Security.Cryptography;
using System.Text.Json.Nodes;

namespace GpuRsa.Server.Tests.Operations;

/// <summary>Every route against every kind of version: in use, retired, yet to start, and past the latest.</summary>
public sealed class VersionTests
{
    private const string Later = "2027-01-01T00:00:00Z";

    private static readonly RSAEncryptionPadding Oaep = RSAEncryptionPadding.OaepSHA256;

    private static readonly string[] RoutesWithATarget =
        ["sign", "encrypt", "rewrap", "datakey/plaintext", "datakey/wrapped"];

    [Fact]
    public async Task OnlyAVersionInUseSignsOrEncrypts()
    {
        await using LocalServer server = await LocalServer.StartAsync(AddVersions);
        string ciphertext = Caller.Versioned(1, Site.FirstKey.Encrypt([7], Oaep));
        (string Key, int Asked, int? Used)[] cases =
        [
            ("k", 0, 10), ("k", 1, 1), ("k", 2, 2), ("k", 9, 9), ("k", 10, 10),
            ("k", -1, null), ("k", 3, null), ("k", 4, null), ("k", 11, null), ("k", 12, null),
            ("unborn", 0, null), ("unborn", 1, null),
        ];
        foreach (string route in RoutesWithATarget)
        {
            foreach ((string key, int asked, int? used) in cases)
            {
                var request = new { plaintext = "", ciphertext, key_version = asked };
                Answer answer = await server.Root.PostAsync($"{route}/{key}", request);
                int? answered = answer.Status == 400 ? null : (int)answer.Data["key_version"]!;
                Assert.Equal((route, key, asked, used), (route, key, asked, answered));
                if (used is not null)
                    Assert.Equal(used, (int)server.Site.AuditLines()[^1]["version"]!);
            }
        }
    }

    /// <summary>A ciphertext may call the first version 0, as Vault's earliest did. A signature may not.</summary>
    [Fact]
    public async Task OnlyTheVersionInThePrefixVerifiesOrDecrypts()
    {
        await using LocalServer server = await LocalServer.StartAsync(AddVersions);
        byte[] encrypted = Site.FirstKey.Encrypt([7], Oaep);
        byte[] signed = Site.FirstKey.SignData([], HashAlgorithmName.SHA256, RSASignaturePadding.Pss);
        (int Version, bool Decrypts, bool? IsValid)[] cases =
        [
            (-1, false, null), (0, true, null), (1, true, true), (2, false, false), (3, false, null),
            (4, true, true), (10, false, false), (11, true, true), (12, false, null),
        ];
        foreach ((int version, bool decrypts, bool? isValid) in cases)
        {
            string ciphertext = Caller.Versioned(version, encrypted), signature = Caller.Versioned(version, signed);
            foreach (string route in (string[])["decrypt/k", "rewrap/k"])
            {
                Answer answer = await server.Root.PostAsync(route, new { ciphertext });
                Assert.Equal((route, version, decrypts ? 200 : 400), (route, version, answer.Status));
            }
            Answer verdict = await server.Root.PostAsync("verify/k", new { signature });
            Assert.Equal((version, isValid), (version, verdict.Status == 400 ? null : (bool)verdict.Data["valid"]!));
        }
    }

    /// <summary>The file lists them out of order, and 10 would sort before 9 as text.</summary>
    private static void AddVersions(Site site)
    {
        JsonNode versions = site.Json["keys"]!["k"]!;
        versions["11"] = new JsonObject { ["file"] = "k-1.pem", ["from"] = Later };
        versions["10"] = new JsonObject { ["file"] = "k-2.pem" };
        versions["9"] = new JsonObject { ["file"] = "k-2.pem" };
        versions["4"] = new JsonObject { ["file"] = "k-1.pem", ["from"] = Later };
        site.AddVersion("unborn", 1, Site.FirstKey)["from"] = Later;
    }
}
