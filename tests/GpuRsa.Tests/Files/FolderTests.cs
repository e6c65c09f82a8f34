using System.Runtime.Versioning;
using GpuRsa.Tests.Cli;
using GpuRsa.Tests.Engine;
using static GpuRsa.EncryptedFileProblem;
using static GpuRsa.FileStatus;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

public sealed class FolderTests : IDisposable
{
    private const string NeedsUnix = "It needs Unix's names, links or modes.";

    private readonly Sandbox _box = new();

    public static bool IsUnix => !OperatingSystem.IsWindows();

    public void Dispose() => _box.Dispose();

    [Theory, InlineData(FileScheme.Age, ".age", 2 << 20), InlineData(FileScheme.Blocks, ".rsa", 500)]
    public void ATreeIsMirroredBothWays(FileScheme scheme, string suffix, int longest)
    {
        SkipUnlessSupported(scheme);
        string[] names = [".hidden", "a b/é/deep.txt", "empty", "twice.age", "z"];
        int[] lengths = [1, 100, 0, 7, longest];
        for (int i = 0; i < names.Length; i++)
            _box.Write($"plain/{names[i]}", Data(lengths[i]));
        Directory.CreateDirectory(_box["plain/void"]);

        Assert.All(Lock(new(scheme)), result => Assert.Equal(Done, result.Status));
        Assert.Equal(names.Select(name => name + suffix), _box.Files("locked"));
        Assert.All(Unlock(), result => Assert.Equal(Done, result.Status));
        Assert.Equal(names, _box.Files("open"));
        Assert.All(names, name => AssertSame(_box.Read($"plain/{name}"), _box.Read($"open/{name}")));
        Assert.True(Directory.Exists(_box["open/void"]));
    }

    [Fact]
    public void FileKeysAreUnwrappedInOneBatch()
    {
        for (int i = 0; i < 50; i++)
            _box.Write($"plain/{i % 3}/{i}", Data(i));
        SkipUnlessSupported();
        Lock();
        List<int> batches = [];
        WatchedBackend backend = new() { Before = job => batches.Add(job.Count) };
        using RsaEngine engine = new(backend, TestEngines.Options);
        EncryptedFolder.Decrypt(engine, [Key], _box["locked"], _box["open"]);
        Assert.Equal([50], batches);
    }

    [Fact]
    public void FileKeysUnderSeveralKeysShareTheirBatches()
    {
        RsaPrivateKey[] keys = [.. RsaPrivateKey.GenerateMany(Bits, 3, CpuEngine)];
        for (int i = 0; i < 12; i++)
            _box.Write($"locked/{i}.age", Encrypt(Data(i), Age, CpuEngine, keys[i % 3]));
        List<int> batches = [];
        WatchedBackend backend = new() { Before = job => batches.Add(job.Count) };
        using RsaEngine engine = new(backend, TestEngines.Options);
        EncryptedFolder.RewrapInPlace(engine, keys, [keys[0].PublicKey, Key.PublicKey], _box["locked"]);
        Assert.Equal([12, 24, 24], batches); // Each new stanza is computed twice.
        for (int i = 0; i < 12; i++)
            AssertSame(Data(i), Decrypt(_box.Read($"locked/{i}.age"), i % 2 == 0 ? Key : keys[0]));
    }

    [Fact]
    public void BadFilesStopNothingAndLeaveNothing()
    {
        _box.Write("locked/cut.age", Encrypt(Data(3 * Chunk)).AsSpan(..^1));
        _box.Write("locked/good.age", Encrypt(Data(1)));
        _box.Write("locked/good.rsa", Encrypt(Data(2), Blocks));
        _box.Write("locked/other.age", Encrypt(Data(1), Age, CpuEngine, OtherKey));
        _box.Write("locked/plain.txt", "text");
        IReadOnlyList<FileResult> results = Unlock();
        Assert.Equal([Failed, Done, Failed, Failed, Failed], results.Select(result => result.Status));
        Assert.Equal(
            [Damaged, null, null, WrongKey, NotEncrypted],
            results.Select(result => (result.Error as EncryptedFileException)?.Problem));
        Assert.Equal(["good"], _box.Files("open"));
        AssertSame(Data(1), _box.Read("open/good"));
    }

    [Fact]
    public void AFileThatIsReplacedWhileItsKeyIsUnwrappedIsNotCalledDamaged()
    {
        _box.Write("locked/a.age", Encrypt(Data(1), AnyFormat));
        byte[] replacement = Encrypt(Data(2), AnyFormat);
        WatchedBackend backend = new() { Before = _ => _box.Write("locked/a.age", replacement) };
        using RsaEngine engine = new(backend, TestEngines.Options);
        FileResult result = Assert.Single(EncryptedFolder.Decrypt(engine, [Key], _box["locked"], _box["open"]));
        Assert.Contains("changed while", Assert.IsType<IOException>(result.Error).Message, StringComparison.Ordinal);
        Assert.Empty(_box.Files("open"));
    }

    [Fact]
    public void ARerunFinishesAnInterruptedJobAndReplacesNothing()
    {
        for (int i = 0; i < 3; i++)
            _box.Write($"locked/{i}.age", Encrypt(Data(i + 1), AnyFormat));
        _box.Write("open/0", "mine");
        _box.Write("open/.gpursa-0123456789abcdef.partial", "left by a kill");
        using CancellationTokenSource cancellation = new();
        Assert.ThrowsAny<OperationCanceledException>(() => EncryptedFolder.Decrypt(
            TestEngines.Sequential, [Key], _box["locked"], _box["open"], overwrite: false,
            new WatchedProgress(_ => cancellation.Cancel()), cancellation.Token));

        Assert.Equal([Skipped, Done, Done], Unlock().Select(result => result.Status));
        Assert.Equal(["0", "1", "2"], _box.Files("open"));
        Assert.Equal("mine"u8, _box.Read("open/0"));
        Assert.All(Unlock(overwrite: true), result => Assert.Equal(Done, result.Status));
        AssertSame(Data(1), _box.Read("open/0"));
    }

    [Fact(SkipUnless = nameof(IsUnix), Skip = NeedsUnix)]
    public void NoLinkOrPipeInTheInputIsFollowed()
    {
        _box.Write("elsewhere/secret", "secret");
        _box.Write("plain/line\nbreak\e[2J", "odd");
        File.CreateSymbolicLink(_box["plain/file"], _box["elsewhere/secret"]);
        File.CreateSymbolicLink(_box["plain/folder"], _box["elsewhere"]);
        _box.RunPeer("mkfifo", "plain/pipe").Succeeds();
        Assert.Equal([Ignored, Ignored, Done, Ignored], Lock().Select(result => result.Status));
        Assert.Equal(["line\nbreak\e[2J.age"], _box.Files("locked"));
    }

    [Fact(SkipUnless = nameof(IsUnix), Skip = NeedsUnix)]
    public void NothingIsWrittenOutsideTheOutputFolder()
    {
        foreach (string name in (string[])["...age", "..age", ".age", "file.age", "folder/inner.age"])
            _box.Write($"locked/{name}", Encrypt(Data(1)));
        _box.Write("elsewhere/victim", "mine");
        Directory.CreateDirectory(_box["open"]);
        File.CreateSymbolicLink(_box["open/file"], _box["elsewhere/victim"]);
        File.CreateSymbolicLink(_box["open/folder"], _box["elsewhere"]);

        Assert.Equal([Done, Done, Done, Failed, Failed], Unlock(overwrite: true).Select(result => result.Status));
        Assert.Equal(["victim"], _box.Files("elsewhere"));
        Assert.Equal("mine"u8, _box.Read("elsewhere/victim"));
        AssertSame(Data(1), _box.Read("open/...age"));
    }

    [Fact(SkipUnless = nameof(IsUnix), Skip = NeedsUnix)]
    public void AnOutputInsideTheInputIsRefusedThroughLinksToo()
    {
        _box.Write("plain/a", "a");
        File.CreateSymbolicLink(_box["alias"], _box["plain"]);
        Assert.All(["plain", "plain/", "plain/sub", "alias", "alias/sub"], output =>
            Assert.Throws<ArgumentException>(() =>
                EncryptedFolder.Encrypt(CpuEngine, [Key.PublicKey], _box["plain"], _box[output])));
        Assert.Equal([_box["plain/a"]], Directory.GetFileSystemEntries(_box["plain"]));
    }

    [Fact(SkipUnless = nameof(IsUnix), Skip = NeedsUnix), UnsupportedOSPlatform("windows")]
    public void PlaintextIsItsOwnersAlone()
    {
        _box.Write("locked/sub/a.age", Encrypt(Data(1)));
        Unlock();
        int ModeOf(string name) => (int)File.GetUnixFileMode(_box[name]);
        Assert.Equal((0b111_000_000, 0b111_000_000), (ModeOf("open"), ModeOf("open/sub")));
        Assert.Equal(0b110_000_000, ModeOf("open/sub/a"));
    }

    private IReadOnlyList<FileResult> Lock(FileFormat format = default) =>
        EncryptedFolder.Encrypt(CpuEngine, [Key.PublicKey], _box["plain"], _box["locked"], format);

    private IReadOnlyList<FileResult> Unlock(bool overwrite = false) =>
        EncryptedFolder.Decrypt(CpuEngine, [Key], _box["locked"], _box["open"], overwrite);
}
