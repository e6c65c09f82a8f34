using GpuRsa.Tests.Cli;
using static GpuRsa.Tests.Engine.Usual;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Disk;

/// <summary>
/// In this folder, <c>link/..</c> is <c>real</c> to the system, and the folder itself to the framework.
/// </summary>
public sealed class SystemPathTests : IDisposable
{
    private readonly Sandbox _box = new();

    public SystemPathTests()
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "Windows takes .. as text itself.");
        _box.Write("x", "wrong");
        _box.Write("real/x", "right");
        Directory.CreateDirectory(_box["real/sub/deeper"]);
        File.CreateSymbolicLink(_box["link"], "real/sub");
        File.CreateSymbolicLink(_box["indirect"], "link/../x");
        File.CreateSymbolicLink(_box["loop"], "loop");
    }

    public void Dispose() => _box.Dispose();

    [Theory]
    [InlineData("link/../x"), InlineData("link//.././x"), InlineData("link/deeper/../../x"), InlineData("indirect")]
    [InlineData("link/../../link/../x"), InlineData("real/sub/../../indirect")]
    public void ThePathThatIsReadAndWrittenIsTheSystems(string path)
    {
        Assert.Equal("right", _box.RunPeer("cat", path).Succeeds().Text);
        Assert.Equal("right", File.ReadAllText(SystemPath.Resolve(_box[path])));
        using PendingFile file = PendingFile.Create(_box[path], overwrite: true);
        file.Stream.Write("new"u8);
        file.Commit();
        Assert.Equal("new"u8, _box.Read("real/x"));
        Assert.Equal("wrong"u8, _box.Read("x"));
    }

    [Theory, InlineData("missing/../x"), InlineData("x/../x"), InlineData("loop/../x"), InlineData("x/.")]
    [InlineData("x/")]
    public void APathThatTheSystemRefusesLeadsNowhere(string path)
    {
        Assert.NotEqual(0, _box.RunPeer("cat", path).ExitCode);
        Assert.ThrowsAny<IOException>(() => File.ReadAllText(SystemPath.Resolve(_box[path])));
        Assert.ThrowsAny<IOException>(() => PendingFile.Create(_box[path], overwrite: true));
        Assert.Equal(
            FileStatus.Failed, Assert.Single(FileSignatures.Sign(CpuEngine, Key, [_box[path]], Sha256, Pss)).Status);
    }

    [Fact]
    public void ANameThatWasNotUtf8IsRefusedButATrueReplacementCharacterIsNot()
    {
        IOException refusal = Assert.Throws<IOException>(() => PendingFile.Create(_box["caf\uFFFD.age"]));
        Assert.Contains("UTF-8", refusal.Message, StringComparison.Ordinal);
        Directory.CreateDirectory(_box["caf\uFFFD"]);
        Assert.Equal(_box["caf\uFFFD/new"], SystemPath.Resolve(_box["caf\uFFFD/new"]));
    }

    [Fact]
    public void FoldersAndSignaturesGoWhereTheSystemSays()
    {
        _box.Write("real/in/a", "a");
        EncryptedFolder.Encrypt(CpuEngine, [Key.PublicKey], _box["link/../in"], _box["link/../out"]);
        FileResult moved =
            Assert.Single(EncryptedFolder.RewrapInPlace(CpuEngine, [Key], [OtherKey.PublicKey], _box["link/../out"]));
        Assert.Equal(_box["link/../out/a.age"], moved.Path);
        Assert.Equal("a"u8, Decrypt(_box.Read("real/out/a.age"), OtherKey));

        IReadOnlyList<FileResult> signed =
            FileSignatures.Sign(CpuEngine, Key, [_box["x"], _box["link/../x"]], Sha256, Pss);
        Assert.Equal([FileStatus.Done, FileStatus.Done], signed.Select(result => result.Status));
        Assert.True(CpuEngine.AsRSA(Key).VerifyData("right"u8, _box.Read("real/x.sig"), Sha256, Pss));
    }

    [Fact]
    public void TheCommandLineReadsKeysAndInputsThere()
    {
        _box.Write("real/key", Key.Export());
        _box.Write("key", OtherKey.Export());
        Outcome outcome = _box.Run("encrypt", "--allow-weak-key", "-R", "link/../key", "link/../x").Succeeds();
        Assert.Equal("right"u8, Decrypt(outcome.Bytes, Key));
    }
}
