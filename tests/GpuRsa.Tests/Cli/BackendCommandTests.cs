using System.Text.Json.Nodes;

namespace GpuRsa.Tests.Cli;

public sealed class BackendCommandTests : IDisposable
{
    private readonly Sandbox _box = new();

    public void Dispose() => _box.Dispose();

    [Fact]
    public void DevicesNamesTheCpuAndEachGpuOrWhyThereIsNone()
    {
        string text = _box.Run("devices").Succeeds().Text;
        using RsaEngine cpu = RsaEngine.CreateMulticore();
        Assert.Contains(cpu.Description, text, StringComparison.Ordinal);
        string gpuOrWhyNot = Absence()?.Message.TrimEnd('.')[1..] ?? GpuEngine.ListDevices()[0].Name;
        Assert.Contains(gpuOrWhyNot, text, StringComparison.Ordinal);
    }

    [Fact]
    public void AskingForTheGpuWorksOrSaysWhyNot()
    {
        _box.Run("keygen", "--bits", "2048", "-o", "key.pem").Succeeds();
        Outcome outcome =
            _box.Run("encrypt", "-R", "key.pem.pub", "--backend", "gpu", "--text", "hello", "-o", "hello.age");
        if (Absence() is { } absent)
        {
            outcome.Fails(absent.Message.TrimEnd('.')[1..]);
            Assert.Equal(["key.pem", "key.pem.pub"], _box.Files());
        }
        else
        {
            Outcome decrypted = _box.Run("decrypt", "-i", "key.pem", "--backend", "gpu", "hello.age");
            Assert.Equal("hello", decrypted.Succeeds().Text);
        }
    }

    [Fact]
    public void SpeedGivesARowForEachOperationAsJson()
    {
        Wine.SkipForPlatformRsa();
        string[] options = ["--bits", "1024", "--batch", "20", "--backend", "sequential", "--json"];
        Outcome outcome = _box.Run(["speed", .. options, "--operation", "decrypt", "--operation", "modpow"]);
        JsonArray rows = JsonNode.Parse(outcome.Succeeds().Text)!["results"]!.AsArray();
        Assert.Equal(["decrypt", "modpow"], rows.Select(row => (string)row!["operation"]!));
        Assert.All(rows, row => Assert.Equal(20, (double)row!["perSecond"]! * (double)row["seconds"]!, precision: 6));
    }

    [Fact]
    public void SpeedDrawsEachItemsKeyFromMany()
    {
        Wine.SkipForPlatformRsa();
        string[] options = ["--bits", "768", "--batch", "12", "--backend", "multicore", "--json", "--keys", "10"];
        string json =
            _box.Run(["speed", .. options, "--operation", "sign-async", "--operation", "encrypt"]).Succeeds().Text;
        Assert.Equal([10, 10], JsonNode.Parse(json)!["results"]!.AsArray().Select(row => (int)row!["keys"]!));
        _box.Run(["speed", .. options, "--operation", "private"])
            .Fails("no form with a key for each item", exitCode: 2);
    }

    [Theory, InlineData("--bits", "100", "from 768 to 16384"), InlineData("--batch", "0", "from 1 to")]
    [InlineData("--keys", "0", "from 1 to")]
    public void SpeedRefusesWhatItCannotTime(string option, string value, string words) =>
        _box.Run("speed", option, value).Fails(words, exitCode: 2);

    private static GpuException? Absence() => Record.Exception(() => GpuEngine.Create().Dispose()) as GpuException;
}
