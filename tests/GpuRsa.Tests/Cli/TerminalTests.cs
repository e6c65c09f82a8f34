using System.Diagnostics;
using System.Text;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Cli;

/// <summary>The commands on a pseudo-terminal, which util-linux's script provides.</summary>
public sealed class TerminalTests : KeyedSandbox
{
    [Theory]
    [InlineData("encrypt -R key.pub text", "would garble the terminal")]
    [InlineData("encrypt -R key.pub -a text", "-----END AGE ENCRYPTED FILE-----")]
    [InlineData("decrypt -i key.pem binary", "would garble the terminal")]
    [InlineData("decrypt -i key.pem text", "plain wörds")]
    public void OnlyTextReachesATerminal(string arguments, string words)
    {
        Box.Write("text", Encrypt([.. "plain wörds"u8], Age, CpuEngine, Key));
        Box.Write("binary", Encrypt([.. "\e]0;title\a"u8], Age, CpuEngine, Key));
        Assert.DoesNotContain("title", Converse($"\"$GPURSA\" {arguments}", (words, "")), StringComparison.Ordinal);
    }

    [Theory, InlineData("in"), InlineData("< in")]
    public void APassphraseIsNotEchoed(string input)
    {
        Box.Write("in", Encrypt([.. "plain words"u8], Age, CpuEngine, Key));
        Box.Write("locked.pem", KeyFixtures.Bytes("written/private.encrypted"));
        string screen = Converse(
            $"\"$GPURSA\" decrypt -i locked.pem {input}",
            ("Passphrase for 'locked.pem': ", KeyFixtures.Password + "\r"),
            ("plain words", ""));
        Assert.DoesNotContain("ssword", screen, StringComparison.Ordinal);
    }

    [Theory, InlineData("in"), InlineData("< in")]
    public void CtrlCAtThePassphraseEndsTheCommandAndRestoresTheEcho(string input)
    {
        Box.Write("in", Encrypt([], Age, CpuEngine, Key));
        Box.Write("locked.pem", KeyFixtures.Bytes("written/private.encrypted"));
        string line = $"trap : INT; \"$GPURSA\" decrypt -i locked.pem -o out {input}; echo status $?; stty -a";
        Assert.Matches(@"(?s)status 130.* echo ", Converse(line, ("Passphrase for 'locked.pem': ", "ab\x03")));
        Assert.Equal(["in", "locked.pem"], Files);
    }

    [Fact]
    public void ManyKeysShowTheirRate()
    {
        string line = "exec \"$GPURSA\" keygen --bits 1024 --allow-weak-key --backend sequential --count 100000 -o k";
        Assert.Matches(@"% of 100,000 keys +[\d,.]+ keys/s", Converse(line, (" left", "\x03")));
    }

    [Fact]
    public void LongWorkShowsItsRateAndTimeLeftAndCtrlCLeavesNothing()
    {
        Shell("truncate -s 20G sparse").Succeeds();
        string line = "exec \"$GPURSA\" encrypt -R key.pub --scheme blocks --backend sequential -o out sparse";
        string screen = Converse(line, (" left", "\x03"));
        Assert.Matches(@"\] +\d+% of 21.47 GB +[\d.]+ [kM]?B/s +[-\d:]+ left", screen);
        Assert.Equal(["sparse"], Files);
    }

    /// <summary>Waits for each prompt in turn and types its answer. Returns all that was shown.</summary>
    private string Converse(string line, params (string Prompt, string Answer)[] turns)
    {
        bool hasScript = OperatingSystem.IsLinux() && File.Exists("/usr/bin/script");
        Assert.SkipUnless(hasScript, "util-linux's script is not installed.");
        string[] variables = [$"GPURSA={Sandbox.Executable}", "TERM=xterm", "SHELL=/bin/sh", "LC_ALL=C.UTF-8"];
        using Process process =
            Box.Start("env", ["--default-signal", .. variables, "script", "-qc", line, "/dev/null"]);
        using Timer patience =
            new(_ => process.Kill(entireProcessTree: true), null, TimeSpan.FromMinutes(1), Timeout.InfiniteTimeSpan);
        StringBuilder screen = new();
        foreach ((string prompt, string answer) in turns)
        {
            while (!screen.ToString().EndsWith(prompt, StringComparison.Ordinal))
            {
                int next = process.StandardOutput.Read();
                if (next < 0)
                    throw new EndOfStreamException($"'{prompt}' is not in: {screen}");
                screen.Append((char)next);
            }
            process.StandardInput.Write(answer);
        }
        screen.Append(process.StandardOutput.ReadToEnd());
        process.WaitForExit();
        return screen.ToString();
    }
}
