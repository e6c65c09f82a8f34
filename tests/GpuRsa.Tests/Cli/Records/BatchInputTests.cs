using System.Buffers.Text;
using System.Diagnostics;
using System.Text;

namespace GpuRsa.Tests.Cli.Records;

/// <summary>How an input is cut into records, and what becomes of a bad one.</summary>
public sealed class BatchInputTests : BatchSandbox
{
    private const int MaxLine = 1 << 20;
    private const string Decrypt = "decrypt -i key.pem --hash sha1 --text";

    [Theory, InlineData("utf-8"), InlineData("utf-16"), InlineData("utf-16BE")]
    public void AFileAsPeopleSaveItReadsLikeACleanOne(string encodingName)
    {
        Encoding encoding = Encoding.GetEncoding(encodingName);
        string url = Base64Url.EncodeToString(Seal("two"u8));
        string text = $"{Seal("één")}\r\n{url}\n\r\n \t\n  {Seal("")}\t\r\n{Seal(" last ").TrimEnd('=')}";
        Outcome outcome = Batch([.. encoding.GetPreamble(), .. encoding.GetBytes(text)], Decrypt).Succeeds();
        Assert.Equal("één\ntwo\n\n\n\n last \n", outcome.Text);
        Assert.Empty(outcome.Error);
    }

    [Fact]
    public void PlainLinesKeepTheirSpacesAndMustBeText()
    {
        byte[] input =
            [.. "\uFEFF a\tb \r\n\n \n"u8, 0xE9, .. "\nx\ry\n"u8, .. Utf8(new('x', 214)), 10, .. Utf8(new('x', 215))];
        Outcome outcome = Batch(input, "encrypt -R key.pub --hash sha1 --text");
        IEnumerable<string?> plaintexts = Lines(outcome)
            .Select(line => line == "" ? null : Encoding.UTF8.GetString(Open(Key, Convert.FromBase64String(line))));
        Assert.Equal([" a\tb ", null, " ", null, null, new('x', 214), null], plaintexts);
        Assert.Matches(
            "^gpursa: line 4: .*UTF-8.*\n.*line 5: .*carriage return.*\n.*line 7: .*214 bytes.*\n3 of 7 lines failed",
            outcome.Error);
        Assert.Equal(1, outcome.ExitCode);
    }

    [Fact]
    public void EachBadLineFailsAloneAndKeepsItsPlace()
    {
        string good = Seal("good");
        (string Line, string Words)[] bad =
        [
            ("\e[2Jsecret", "not base64"), ("QUJD QUJD", "not base64"), ("QQ=", "not base64"), ("QQ%%", "not base64"),
            ("==", "not base64"),
            ($"{good}\r{good}", "carriage return"), (good[..76], "57 bytes"),
            (Convert.ToBase64String(new byte[256]), "does not decrypt"),
            (new string('/', 340) + "/w==", "does not decrypt"),
            (new('A', MaxLine), "786,432 bytes"), (new('A', MaxLine + 1), "1 MiB"), (new('A', 3 * MaxLine), "1 MiB"),
            (Seal("two\nlines"), "not one line"), (Seal("ends\r"), "not one line"),
            (Convert.ToBase64String(Seal([0xFF])), "not one line"),
            (new('A', 2 * MaxLine), "1 MiB"),
        ];
        Box.Write("in", string.Join("\r\n", bad.SelectMany(row => (string[])[good, row.Line])));
        Outcome outcome = Batch("", $"{Decrypt} in -o out");

        Assert.Equal(
            string.Concat(Enumerable.Repeat("good\n\n", bad.Length)), Encoding.UTF8.GetString(Box.Read("out")));
        string[] errors = outcome.Error.TrimEnd().Split('\n');
        Assert.Equal(bad.Length + 1, errors.Length);
        Assert.All(bad, (row, i) => Assert.Matches($"^gpursa: line {2 * i + 2}: .*{row.Words}", errors[i]));
        Assert.DoesNotContain("secret", outcome.Error, StringComparison.Ordinal);
        Assert.Equal(1, outcome.ExitCode);
        Box.AssertOwnerOnly("out");
    }

    [Fact]
    public void ManyGroupsKeepTheirOrderAndTheirNumbers()
    {
        // Most lines are empty, so that there are more than a group holds at little cost.
        string[] lines =
            [.. Enumerable.Range(1, 150_000).Select(number => number % 250 == 0 ? $"record {number}" : "")];
        string[] ciphertexts =
            Lines(Batch(string.Join('\n', lines), "encrypt -R key.pub --hash sha1 --text").Succeeds());
        (ciphertexts[139_999], lines[139_999]) = ("?", "");
        Outcome outcome = Batch(string.Join('\n', ciphertexts), Decrypt);
        outcome.Fails("line 140000:");
        Assert.Equal(lines, Lines(outcome));
    }

    [Fact]
    public async Task EachLineIsAnsweredBeforeTheNextIsSent()
    {
        using Process process = Box.Start(Sandbox.Executable, ["batch", .. Decrypt.Split(' ')]);
        using (StreamWriter input = process.StandardInput)
        {
            foreach (string plaintext in (string[])["", "one", "two"])
            {
                input.Write((plaintext == "" ? "" : Seal(plaintext)) + "\n");
                input.Flush();
                Assert.Equal(
                    plaintext, await process.StandardOutput.ReadLineAsync().WaitAsync(TimeSpan.FromMinutes(2)));
            }
        }
        await process.WaitForExitAsync();
        Assert.Equal(0, process.ExitCode);
    }

    [Fact]
    public void AnEndlessInputStopsWhenItsReaderDoes()
    {
        Outcome outcome = Shell("yes 2>/dev/null | \"$0\" batch encrypt -R key.pub --text | head -n 1");
        Assert.Equal(344, Assert.Single(Lines(outcome)).Length);
        Assert.Contains("pipe was closed", outcome.Error, StringComparison.Ordinal);
    }

    [Fact]
    public void ALineOfAnyLengthFitsASmallHeap()
    {
        Box.Write("rest", $"\n{Seal("after")}");
        Outcome outcome =
            Shell($"head -c 300M /dev/zero | cat - rest | DOTNET_GCHeapHardLimit=0x4000000 \"$0\" batch {Decrypt}");
        outcome.Fails("line 1: it is longer");
        Assert.Equal("\nafter\n", outcome.Text);
    }

    [Fact]
    public void BrokenUtf16LeavesNoOutput()
    {
        Batch([0xFF, 0xFE, (byte)'a', 0, 10, 0, 0, 0xDC], "encrypt -R key.pub --text -o out").Fails("UTF-16");
        Assert.Empty(Files);
    }
}
