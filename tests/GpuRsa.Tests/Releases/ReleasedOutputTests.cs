using System.Text.Json.Nodes;
using GpuRsa.Tests.Cli;
using GpuRsa.Tests.Files;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Releases;

/// <summary>
/// Fixtures/Tool holds what a release of gpursa wrote, from the folder "plain" and under the key written/private.pem.
/// Users keep such files and scripts read such reports, so a sample is never changed: a new format gets a new one.
/// </summary>
public sealed class ReleasedOutputTests : IDisposable
{
    private const string Notes = "plain/notes.txt";

    private readonly Sandbox _box = new();

    public ReleasedOutputTests()
    {
        string samples = Path.Join(AppContext.BaseDirectory, "Fixtures", "Tool");
        foreach (string path in Directory.GetFiles(samples, "*", SearchOption.AllDirectories))
            _box.Write(Path.GetRelativePath(samples, path), File.ReadAllBytes(path));
        _box.Write("key.pem", KeyFixtures.Bytes("written/private.pem"));
    }

    [Theory, InlineData("age-folder", FileScheme.Age), InlineData("blocks-folder", FileScheme.Blocks)]
    public void AFolderStillOpens(string folder, FileScheme scheme)
    {
        Samples.SkipUnlessSupported(scheme);
        _box.Run("decrypt", "-i", "key.pem", "-o", "opened", folder).Succeeds();
        Assert.Equal(["inner/more.txt", "notes.txt"], _box.Files("opened"));
        Assert.All(_box.Files("opened"), name => Assert.Equal(_box.Read($"plain/{name}"), _box.Read($"opened/{name}")));
    }

    [Theory, InlineData("-s pss-sha256.sig"), InlineData("-s pkcs1-sha512.sig --padding pkcs1 --hash sha512")]
    public void ASignatureStillVerifies(string options) => Run($"verify -R key.pem {options} {Notes}");

    [Theory, InlineData("base64"), InlineData("hex"), InlineData("binary")]
    public void RecordsStillDecrypt(string encoding) => Assert.Equal(
        _box.Read(Notes), Run($"batch decrypt -i key.pem --text --encoding {encoding} ciphertexts.{encoding}").Bytes);

    [Fact]
    public void RecordsStillVerify() =>
        Assert.Equal("valid\nvalid\n", Run("batch verify -R key.pem --text signed-lines.tsv").Text);

    /// <summary>Others know such a key by a hash of these bytes, or by its kid, so no byte may change.</summary>
    [Theory, InlineData("pss"), InlineData("pss-der"), InlineData("jwks")]
    public void APublishedKeyIsStillWrittenTheSame(string form) =>
        Assert.Equal(KeyFixtures.Bytes($"written/public.{form}"), Run($"key key.pem --to {form}").Bytes);

    [Theory]
    [InlineData("key.json", "key key.pem")]
    [InlineData("inspect.json", "inspect -R key.pem age-folder/notes.txt.age")]
    [InlineData("verify.json", $"verify -R key.pem -s pss-sha256.sig {Notes}")]
    public void AReportKeepsItsMembers(string sample, string command) =>
        AssertHolds(JsonNode.Parse(_box.Read(sample)), JsonNode.Parse(Run($"{command} --json").Bytes));

    public void Dispose() => _box.Dispose();

    /// <summary>A report may gain members, and must keep those of its sample.</summary>
    private static void AssertHolds(JsonNode sample, JsonNode report)
    {
        switch (sample)
        {
            case JsonObject members:
                foreach ((string name, JsonNode value) in members)
                    AssertHolds(value, report[name]);
                break;
            case JsonArray elements:
                Assert.Equal(elements.Count, report.AsArray().Count);
                for (int i = 0; i < elements.Count; i++)
                    AssertHolds(elements[i], report[i]);
                break;
            default:
                Assert.True(JsonNode.DeepEquals(sample, report), $"{sample.GetPath()} is '{report}', not '{sample}'.");
                break;
        }
    }

    private Outcome Run(string command) => _box.Run(command.Split(' ')).Succeeds();
}
