using System.Text.RegularExpressions;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Cli;

/// <summary>
/// A power cut cannot be had in a test, so these watch the calls to the system that guard against one.
/// </summary>
public sealed class DurabilityTests : KeyedSandbox
{
    private const string Keygen = "keygen --bits 512 --allow-weak-key -o out/k";

    public DurabilityTests() => Directory.CreateDirectory(Box["out"]);

    [Theory, InlineData("", 2), InlineData("--count 3", 6), InlineData("--count 40", 80)]
    public void ANewKeyIsFlushedAndThenNamedAndThenItsFolderIsFlushed(string options, int files)
    {
        Traced($"{Keygen} {options}").Succeeds();
        Assert.Matches($"^((file ){{{files}}}|volume )(rename ){{{files}}}folder $", Calls());
    }

    [Fact]
    public void AKeyThatCannotBeFlushedIsAnErrorAndGetsNoName()
    {
        Traced(Keygen, "-e inject=fsync:error=EIO").Fails("error");
        Assert.Empty(Box.Files("out"));
    }

    [Fact]
    public void ARewrapFlushesEachFileBeforeItsRenameAndTheFolderOnce()
    {
        Box.Write("out/a.age", Encrypt(Data(1), Age, CpuEngine, Key));
        Box.Write("out/b.age", Encrypt(Data(2), Age, CpuEngine, Key));
        Traced("rewrap -i key.pem -R new.pub --backend sequential --force out").Succeeds();
        Assert.Equal("file rename file rename folder ", Calls());
    }

    [Fact]
    public void AnOutputIsFlushedBeforeItsRenameOnlyIfItReplacesAnother()
    {
        const string Encrypt = "encrypt -R new.pub --backend sequential --force -o out/a.age plain";
        Box.Write("plain", "text");
        Traced(Encrypt).Succeeds();
        Assert.Equal("rename ", Calls());
        Traced(Encrypt).Succeeds();
        Assert.Equal("file rename ", Calls());
    }

    private Outcome Traced(string arguments, string options = "")
    {
        Assert.SkipUnless(Shell("strace -o /dev/null true").ExitCode == 0, "It needs strace.");
        return Shell($"strace -f -y --seccomp-bpf -o trace -e trace=fsync,syncfs,/^rename {options} $0 {arguments}");
    }

    private string Calls() =>
        string.Concat(Regex.Matches(File.ReadAllText(Box["trace"]), @"(fsync|syncfs|rename)\w*\(.*").Select(call =>
        call.Groups[1].Value switch
        {
            "rename" => "rename ",
            "syncfs" => "volume ",
            _ => call.Value.Contains("/out>", StringComparison.Ordinal) ? "folder " : "file ",
        }));
}
