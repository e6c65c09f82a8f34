using System.Diagnostics;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Cli;

public sealed class FileCommandTests : KeyedSandbox
{
    [Theory, InlineData("age", 300_000), InlineData("blocks", 0), InlineData("blocks", 5000)]
    public void PipesCarryARoundTripInSilence(string scheme, int length)
    {
        SkipUnlessSupported(Enum.Parse<FileScheme>(scheme, ignoreCase: true));
        string[] encrypt = ["encrypt", "-R", "key.pub", "--scheme", scheme, "--backend", "sequential"];
        Outcome encrypted = Box.Pipe(Data(length), encrypt).Succeeds();
        Outcome decrypted = Box.Pipe(encrypted.Bytes, "decrypt", "-i", "new.pem", "-i", "key.pem").Succeeds();
        AssertSame(Data(length), decrypted.Bytes);
        Assert.Equal("", encrypted.Error + decrypted.Error);
    }

    [Theory, InlineData(FileScheme.Age), InlineData(FileScheme.Blocks)]
    public void AWrongKeyOrADamagedFileGivesOneLineAndNoOutput(FileScheme scheme)
    {
        byte[] file = Encrypt(Data(scheme == FileScheme.Age ? 3 * Chunk : 1000), new(scheme), CpuEngine, Key);
        Box.Write("in", file);
        Box.Run("decrypt", "-i", "new.pem", "-o", "out", "in").Fails("for another key");
        Box.Write("in", file.Flipped(^300));
        Box.Run("decrypt", "-i", "key.pem", "-o", "out", "in").Fails("damaged");
        Assert.Equal(["in"], Files);
    }

    [Fact]
    public void NothingIsReplacedWithoutForceAndPlaintextIsItsOwnersAlone()
    {
        Box.Write("in", Encrypt([.. "new"u8], AnyFormat, CpuEngine, Key));
        Box.Write("out", "old");
        Box.Run("decrypt", "-i", "key.pem", "-o", "out", "in").Fails("--force");
        Assert.Equal("old"u8, Box.Read("out"));
        Box.Run("decrypt", "-i", "key.pem", "-o", "out", "--force", "in").Succeeds();
        Assert.Equal("new"u8, Box.Read("out"));
        Box.AssertOwnerOnly("out");
    }

    [Theory]
    [InlineData("-o ./in --force in")]
    [InlineData("-o link --force in")]
    [InlineData("-o in --force < in")]
    [InlineData("in >> in")]
    [InlineData("-o key.pem --force in")]
    [InlineData("-o hard --force in"), InlineData("in >> hard"), InlineData("-o hard --force < in")]
    public void AnInputIsNeverTheOutput(string arguments)
    {
        Box.Write("in", "mine");
        Shell($"ln -s in link && ln in hard && $0 encrypt -R key.pem {arguments}")
            .Fails("both an input and the output", exitCode: 2);
        Assert.Equal("mine"u8, Box.Read("in"));
    }

    [Theory]
    [InlineData("encrypt in", "no public key", 2)]
    [InlineData("encrypt -r key.pub in", "-R", 2)]
    [InlineData("encrypt -R key.pub missing", "no such file", 1)]
    [InlineData("encrypt -R key.pub --text a in", "both --text", 2)]
    [InlineData("encrypt -R key.pub .", "is a folder", 2)]
    [InlineData("encrypt -R key.pub -o sub .", "inside", 2)]
    [InlineData("encrypt -R key.pub -R new.pub --scheme blocks in", "one recipient", 2)]
    [InlineData("encrypt -R key.pub --forse", "'--forse'", 2), InlineData("decrypt -i key.pub in", "public key", 1)]
    [InlineData("decrypt -i key.pem in", "neither an age file", 1)]
    [InlineData("rewrap -i key.pem -R new.pub in", "--force", 2)]
    [InlineData("sign -i key.pem -x in", "'-x'", 2)]
    [InlineData("encrypt -R key.pub -- -x", "no such file", 1)]
    [InlineData("compare in --bits 1024", "--allow-weak-key", 1)]
    [InlineData("encrypt -R key.pub -o --force in", "-o needs a value", 2)]
    [InlineData("encrypt -R key.pub -o new/ in", "names a folder", 1)]
    [InlineData("keygen --bits many", "'many' for option '--bits' as a whole number", 2)]
    [InlineData("encrypt in -R ", "name is empty", 2)]
    [InlineData("encrypt -R key.pub --update -o out in", "for a folder", 2)]
    [InlineData("encrypt -R key.pub --json in", "standard output", 2)]
    [InlineData("sign -i key.pem -s sig in key.pub", "one file", 2)]
    [InlineData("sign -i key.pem -s in --force in", "both an input", 2)]
    [InlineData("verify -R key.pub -s missing in", "the signature 'missing'", 1)]
    [InlineData("inspect in", "neither an age file", 1)]
    [InlineData("encrypt -R /dev/stdin", "two things", 2), InlineData("sign -i - -s sig /dev/fd/0", "two things", 2)]
    public void AMistakeIsNamed(string arguments, string words, int exitCode)
    {
        Box.Write("in", "text");
        Box.Run(arguments.Split(' ')).Fails(words, exitCode);
        Assert.Equal(["in"], Files);
    }

    [Theory]
    [InlineData("cat key.pub | $0 encrypt -R /dev/stdin in")]
    [InlineData("cat new.pub key.pub | $0 encrypt -R - in")]
    public void RecipientsComeThroughAPipe(string line)
    {
        Box.Write("in", "text");
        Assert.Equal("text"u8, Decrypt(Shell(line).Succeeds().Bytes, Key));
    }

    [Fact]
    public void ALinkToEndlessRecipientsIsRefused() =>
        Shell("ln -s /dev/zero list && $0 encrypt -R list key.pub").Fails("1 MB");

    [Fact]
    public void StandardOutputByItsPathIsAppendedTo()
    {
        Box.Write("in", Encrypt([.. "second"u8], Age, CpuEngine, Key));
        Box.Write("log", "first ");
        Shell("$0 decrypt -i key.pem --force -o /dev/stdout in >> log").Succeeds();
        Assert.Equal("first second"u8, Box.Read("log"));
    }

    [Fact]
    public void TheExitCodeTellsWhenTheErrorCannotBeWritten() =>
        Assert.Equal(1, Shell("$0 decrypt -i key.pem missing 2> /dev/full").ExitCode);

    [Fact]
    public void APassphraseComesFromAFile()
    {
        Box.Write("in", Encrypt([.. "text"u8], Age, CpuEngine, Key));
        Box.Write("pass", $"\uFEFF{KeyFixtures.Password}\r\n");
        string locked = KeyFixtures.PathOf("written/private.encrypted");
        Assert.Equal("text", Box.Run("decrypt", "-i", locked, "--password-file", "pass", "in").Succeeds().Text);
    }

    [Fact]
    public void AFolderReportsEachBadFileAndCountsTheRest()
    {
        Assert.SkipWhen(OperatingSystem.IsWindows(), "It needs Unix's names.");
        Box.Write("plain/a", "a");
        Box.Write("plain/sub/b", "b");
        Outcome encrypted = Box.Run("encrypt", "-R", "key.pub", "-o", "locked", "plain");
        Assert.Equal("2 files encrypted\n", encrypted.Succeeds().Error);
        Box.Write("locked/bad\e[2J\n.age", "junk");
        Box.Write("open/a", "A");

        Outcome outcome = Box.Run("decrypt", "-i", "key.pem", "-o", "open", "locked");
        Assert.Equal(1, outcome.ExitCode);
        Assert.Matches(
            @"^gpursa: cannot decrypt 'locked/bad\\x1b\[2J\\x0a\.age': .*\n1 file decrypted, 1 skipped .*, 1 failed\n$",
            outcome.Error);
        Assert.Equal("b"u8, Box.Read("open/sub/b"));
    }

    [Theory]
    [InlineData("decrypt -i out/sub/k", "key.pem", "k", "k.AGE")]
    [InlineData("encrypt -R out/sub/k.age", "key.pub", "k.age", "k")]
    [InlineData("rewrap -i out/sub/k -R key.pub", "key.pem", "k", "k")]
    [InlineData("decrypt -i out/sub/.age", "key.pem", ".age", ".age")]
    public void ForceOnAFolderDoesNotReplaceTheKeyInUse(string command, string key, string keyName, string inputName)
    {
        SkipUnlessSupported();
        byte[] encrypted = Box.Pipe([1], "encrypt", "-R", "key.pub").Succeeds().Bytes;
        Box.Write($"out/sub/{keyName}", Box.Read(key));
        Box.Write($"in/{inputName}", encrypted);
        string[] arguments = [.. command.Split(' '), "--force", "-o", "out", "in"];
        Box.Run(arguments).Succeeds();

        Box.Write($"in/sub/{inputName}", encrypted);
        Box.Run(arguments).Fails("both an input and the output", exitCode: 2);
        Assert.Equal(Box.Read(key), Box.Read($"out/sub/{keyName}"));
    }

    [Theory]
    [InlineData("$0 encrypt -R key.pub -o /dev/full key.pub", "the disk is full")]
    [InlineData("$0 encrypt -R key.pub key.pub > /dev/full", "the disk is full")]
    [InlineData(
        "{ $0 encrypt -R key.pub < /dev/zero; echo $? > status; } | head -c 1; exit $(cat status)", "pipe was closed")]
    public void AnOutputThatTakesNoMoreIsAnError(string line, string words) => Shell(line).Fails(words);

    [Theory]
    [InlineData("n=$(printf %0200d 0); (cd in; for i in $(seq 22); do mkdir $n; cd -P $n; done; : > f)", "too long")]
    [InlineData(
        "head -c 5000000 /dev/zero > in/a; ulimit -f 4096; export DOTNET_EnableWriteXorExecute=0", "larger than")]
    public void APathOrAFilePastTheSystemsLimitFailsAlone(string setUp, string cause)
    {
        Box.Write("in/z", "z");
        Outcome outcome =
            Shell($"({setUp}; $0 encrypt -R key.pub --force -o out in); code=$?; rm -rf in/0* out/0*; exit $code");
        Assert.Matches($"^gpursa: cannot encrypt 'in/.*{cause}.*\n1 file encrypted, 1 failed\n$", outcome.Error);
        Assert.Equal(1, outcome.ExitCode);
        Assert.Equal(["z.age"], Box.Files("out"));
    }

    [Fact]
    public void AnOutputInsideASecondMountOfTheInputIsRefused()
    {
        Assert.SkipUnless(Shell("unshare -rm true").ExitCode == 0, "It needs a mount namespace.");
        Box.Write("in/a", "a");
        Shell("mkdir alias && unshare -rm sh -c \"mount --bind in alias && $0 encrypt -R key.pub -o alias/out in\"")
            .Fails("inside", exitCode: 2);
    }

    [Theory, InlineData("INT"), InlineData("TERM")]
    public void ASignalLeavesNoPartialFile(string signal)
    {
        Assert.SkipUnless(OperatingSystem.IsLinux(), "It needs GNU env.");
        using Process process =
            Box.Start("env", "--default-signal", Sandbox.Executable, "encrypt", "-R", "key.pub", "-o", "out");

        // The write returns once most has been read, and the input stays open.
        process.StandardInput.BaseStream.Write(Data(10 * Chunk));
        Assert.EndsWith(".partial", Assert.Single(Files), StringComparison.Ordinal);
        Shell($"kill -{signal} {process.Id}").Succeeds();
        Assert.True(process.WaitForExit(TimeSpan.FromMinutes(1)));
        Assert.NotEqual(0, process.ExitCode);
        Assert.Empty(Files);
    }

    [Fact]
    public void AKilledRewrapLeavesEveryFileOpeningAndARerunFinishes()
    {
        SkipUnlessSupported();
        const int Count = 200;
        for (int i = 0; i < Count; i++)
            Box.Write($"plain/{i:000}", Data(i));
        EncryptedFolder.Encrypt(CpuEngine, [Key.PublicKey], Box["plain"], Box["tree"]);
        long length = Box.Read("tree/000.age").Length;
        string[] arguments = ["rewrap", "-i", "key.pem", "-R", "new.pub", "--force", "tree"];
        using (Process process = Box.Start(Sandbox.Executable, arguments))
        {
            SpinWait.SpinUntil(() => new FileInfo(Box["tree/000.age"]).Length != length || process.HasExited);
            process.Kill();
            process.WaitForExit();
        }

        void AssertAllOpen(string folder, params RsaPrivateKey[] keys)
        {
            EncryptedFolder.Decrypt(CpuEngine, keys, Box["tree"], Box[folder]);
            Assert.All(Enumerable.Range(0, Count), i => AssertSame(Data(i), Box.Read($"{folder}/{i:000}")));
        }

        AssertAllOpen("between", Key, NewKey);
        Assert.Contains("skipped", Box.Run(arguments).Succeeds().Error, StringComparison.Ordinal);
        AssertAllOpen("after", NewKey);
        Assert.Equal(Count, Box.Files("tree").Length);
    }

    [Theory]
    [InlineData("decrypt -i key.pem")]
    [InlineData("decrypt -i - key.pem")]
    [InlineData("key")]
    public void AClosedStandardInputIsRefused(string arguments) =>
        Shell($"$0 {arguments} <&-").Fails("standard input is closed");

    [Fact]
    public void CompareGivesALineForEachBackEnd()
    {
        Box.Write("in", Data(1000));
        string table = Box.Run("compare", "in").Succeeds().Text;
        Assert.Contains("6 blocks of RSA-2048", table, StringComparison.Ordinal);
        Assert.Matches(
            @"\nsequential( +[\d.]+ m?s +[\d,]+ +1\.0x){2}\r?\nmulticore( +[\d.]+ m?s +[\d,]+ +[\d.]+x){2}", table);
    }
}
