using System.Runtime.Versioning;
using System.Text;
using GpuRsa.Tests.Cli;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

public sealed class RewrapTests : IDisposable
{
    private static readonly string Ours = new ReferenceFormats(Bits).RsaStanza();

    private readonly Sandbox _box = new();

    public void Dispose() => _box.Dispose();

    [Fact]
    public void OnlyTheOldKeysStanzaAndTheMacChange()
    {
        string foreign = ReferenceFormats.Stanza("X25519 share", Data(48));
        byte[] data = Data(Chunk + 1);
        byte[] before = ReferenceFormats.Age(foreign + Ours, ReferenceFormats.Cut(data, Chunk));
        byte[] after = Rewrap(before);
        string start = $"age-encryption.org/v1\n{foreign}-> ssh-rsa {new ReferenceFormats(1024).Tag}\n";
        Assert.StartsWith(start, Encoding.Latin1.GetString(after), StringComparison.Ordinal);
        AssertSame(before[^(data.Length + 48)..], after[^(data.Length + 48)..]);
        AssertSame(data, Decrypt(after, OtherKey));
        Assert.Equal(EncryptedFileProblem.WrongKey, Refusal(after, Key).Problem);
    }

    [Fact]
    public void ArmorStaysAndARecipientIsNotNamedTwice()
    {
        byte[] armored = Rewrap(Encrypt(Data(9), new(Armored: true)));
        Assert.True(EncryptedFile.Open(new MemoryStream(armored)).Format.Armored);
        AssertSame(Data(9), Decrypt(armored, OtherKey));
        Assert.Equal(1, Rewrap(Encrypt(Data(9), Age, CpuEngine, Key, OtherKey)).AsSpan().Count("-> ssh-rsa "u8));
    }

    [Fact]
    public void AStreamThatIsCutShortIsRefusedButAHeaderAloneIsNot()
    {
        byte[] file = Encrypt(Data(9));
        EncryptedFileException refusal = Assert.Throws<EncryptedFileException>(() => Rewrap(file[..^1]));
        Assert.Equal(EncryptedFileProblem.Unfinished, refusal.Problem);
        AssertSame(Data(9), Decrypt([.. Rewrap(file[..^41]), .. file[^41..]], OtherKey));
    }

    [Fact]
    public void AForgedHeaderGetsNoNewMac()
    {
        byte[] file = Encrypt(Data(9));
        byte[] forged = [.. file[..22], .. "-> added\n\n"u8, .. file[22..]];
        Exception refusal = Assert.Throws<EncryptedFileException>(() => Rewrap(forged));
        Assert.Contains("MAC", refusal.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void InPlaceARerunSkipsWhatIsDoneAndFailuresStayAsTheyWere()
    {
        byte[] blocks = Encrypt(Data(3), Blocks);
        _box.Write("tree/a.age", Encrypt(Data(1)));
        _box.Write("tree/b.age", Encrypt(Data(2), Age, CpuEngine, OtherKey));
        _box.Write("tree/c.rsa", blocks);
        _box.Write("tree/.gpursa-0123456789abcdef.partial", "left by a kill");

        IReadOnlyList<FileResult> results = InPlace("tree");
        Assert.Equal([FileStatus.Done, FileStatus.Skipped, FileStatus.Failed], results.Select(result => result.Status));
        Assert.Contains("blocks file", results[2].Error.Message, StringComparison.Ordinal);
        Assert.Equal(["a.age", "b.age", "c.rsa"], _box.Files("tree"));
        AssertSame(Data(1), Decrypt(_box.Read("tree/a.age"), OtherKey));
        AssertSame(blocks, _box.Read("tree/c.rsa"));
        Assert.Equal(FileStatus.Skipped, Assert.Single(InPlace("tree/a.age")).Status);
    }

    [Fact]
    public void ToAnotherFolderTheOriginalsStay()
    {
        _box.Write("old/sub/a.age", Encrypt(Data(1)));
        FileResult result = Assert.Single(
            EncryptedFolder.Rewrap(CpuEngine, [Key], [OtherKey.PublicKey], _box["old"], _box["new"]));
        Assert.Equal(FileStatus.Done, result.Status);
        AssertSame(Data(1), Decrypt(_box.Read("old/sub/a.age"), Key));
        AssertSame(Data(1), Decrypt(_box.Read("new/sub/a.age"), OtherKey));
    }

    [Fact, UnsupportedOSPlatform("windows")]
    public void InPlaceAFileKeepsItsMode()
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "Modes are Unix's.");
        _box.Write("a.age", Encrypt(Data(1)));
        File.SetUnixFileMode(_box["a.age"], (UnixFileMode)0b110_100_000);
        Assert.Equal(FileStatus.Done, Assert.Single(InPlace("a.age")).Status);
        Assert.Equal((UnixFileMode)0b110_100_000, File.GetUnixFileMode(_box["a.age"]));
    }

    private static byte[] Rewrap(byte[] file)
    {
        using MemoryStream output = new();
        EncryptedFile.Open(new MemoryStream(file)).Rewrap(CpuEngine, [Key], [OtherKey.PublicKey], output);
        return output.ToArray();
    }

    private IReadOnlyList<FileResult> InPlace(string name) =>
        EncryptedFolder.RewrapInPlace(CpuEngine, [Key], [OtherKey.PublicKey], _box[name]);
}
