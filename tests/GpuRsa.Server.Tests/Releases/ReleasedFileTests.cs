using System.Security.Cryptography;
using System.Text.Json.Nodes;
using GpuRsa.Server.Configuration;

namespace GpuRsa.Server.Tests.Releases;

/// <summary>
/// The server keeps no state, but its users keep a configuration, and the values that it gave them. Fixtures has a
/// sample of each from a release, which is never changed. The values are of "hello", under <see cref="Site.FirstKey"/>.
/// </summary>
public sealed class ReleasedFileTests
{
    private const string Hello = "aGVsbG8=";

    [Fact]
    public void AConfigurationStillLoads()
    {
        using Site site = new();
        Authority authority = new();
        site.UseTls(authority);
        site.Write("clients.crt", authority.Pem);
        site.Write("password", "a password\n");
        PbeParameters quick = new(PbeEncryptionAlgorithm.Aes256Cbc, HashAlgorithmName.SHA256, iterationCount: 1);
        site.Write("locked.pem", Site.SecondKey.ExportEncryptedPkcs8PrivateKeyPem("a password", quick));

        using Settings settings = new(site.Write("server.json", Sample("server.json")), new());
        Assert.Empty(settings.Warnings);
        Assert.Equal("sample", settings.Clients.Find("sample-token")?.Name);
    }

    [Fact]
    public async Task StoredValuesStillOpenAndVerify()
    {
        JsonNode stored = JsonNode.Parse(Sample("values.json"))!;
        await using LocalServer server = await LocalServer.StartAsync();

        Answer opened = await server.Root.PostAsync("decrypt/k", new { ciphertext = stored["ciphertext"] });
        Assert.Equal(Hello, opened["plaintext"]);

        Answer pss = await server.Root.PostAsync("verify/k", new { input = Hello, signature = stored["signature"] });
        Assert.True((bool)pss.Data["valid"]!);

        Answer jws = await server.Root.PostAsync("verify/k", new
        {
            input = Hello,
            signature = stored["jws_signature"],
            signature_algorithm = "pkcs1v15",
            marshaling_algorithm = "jws",
        });
        Assert.True((bool)jws.Data["valid"]!);
    }

    private static string Sample(string name) =>
        File.ReadAllText(Path.Join(AppContext.BaseDirectory, "Fixtures", name));
}
