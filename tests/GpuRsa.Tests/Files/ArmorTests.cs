using System.Security.Cryptography;
using System.Text;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

public sealed class ArmorTests
{
    private static readonly byte[] Plaintext = Data(101);
    private static readonly byte[] Binary =
        ReferenceFormats.Age(new ReferenceFormats(Bits).RsaStanza(), (Plaintext, true));
    private static readonly string Text = PemEncoding.WriteString("AGE ENCRYPTED FILE", Binary) + "\n";

    private static readonly Dictionary<string, string> Accepted = new()
    {
        ["clean"] = Text,
        ["CRLF"] = Text.ReplaceLineEndings("\r\n"),
        ["no last line end"] = Text.TrimEnd(),
        ["blank lines round it"] = $"\n \t\r\n{Text}\r\n\n  ",
        ["byte order mark"] = "\uFEFF" + Text,
        ["carriage returns alone"] = Text.ReplaceLineEndings("\r"),
        ["spaces at the ends of lines"] = Text.ReplaceLineEndings(" \t\n"),
        ["indented"] = "    " + Text.ReplaceLineEndings("\n    "),
        ["double spaced"] = Text.ReplaceLineEndings("\r\n\r\n"),
        ["on one line"] = Text.ReplaceLineEndings(" "),
        ["with no line ends"] = Text.ReplaceLineEndings(""),
        ["wrapped again"] = string.Join('\n', Text.ReplaceLineEndings(" ").Chunk(19).Select(line => new string(line))),
        ["quoted twice in a reply"] = "> > " + Text.ReplaceLineEndings("\n> > "),
        ["no-break spaces"] = Text.ReplaceLineEndings(" \n").Replace(' ', '\u00A0'),
        ["spaces of no width"] = string.Join('\u200B', Text.ToCharArray()),
        ["wide spaces and form feeds"] = Text.ReplaceLineEndings("\f\v\u3000"),
        ["quoted with bars"] = "| " + Text.ReplaceLineEndings("\n| "),
        ["no padding"] = Text.Replace("=", "", StringComparison.Ordinal),
    };

    // Nothing is lost from these, so they are not called damaged.
    private static readonly Dictionary<string, (string Text, string Cause)> Embedded = new()
    {
        ["text before"] = ("Hello,\n" + Text, "comes before"),
        ["text after"] = (Text + "Regards\n", "follows"),
        ["twice"] = (Text + Text, "a second file"),
        ["a hyphen lost"] = (Text[1..], "hyphens"),
        ["the last hyphen lost"] = (Text[..^2], "END line"),
        ["in a URL"] = (Uri.EscapeDataString(Text), "URL"),
        ["dashes for hyphens"] = (Text.Replace("--", "\u2014", StringComparison.Ordinal), "hyphens"),
        ["no first and last lines"] = (Convert.ToBase64String(Binary), "BEGIN line"),
        ["encoded twice"] = (Convert.ToBase64String(Encoding.ASCII.GetBytes(Text)), "itself encoded"),
        ["escaped line ends"] = (Text.ReplaceLineEndings(@"\n"), "escaped"),
        ["a soft line break"] = (Text.Insert(60, "=\r\n"), "quoted-printable"),
        ["a web page"] = (Text.ReplaceLineEndings("<br>\n"), "web page"),
        ["quoted-printable"] = (Text.Replace("=", "=3D", StringComparison.Ordinal), "quoted-printable"),
    };

    private static readonly Dictionary<string, string> Damaged = new()
    {
        ["no end line"] = Text[..Text.IndexOf("-----END", StringComparison.Ordinal)],
        ["a header"] = Text.Insert(35, "Comment: hello\n\n"),
        ["a character lost"] = Text.Remove(300, 1),
        ["a line lost"] = Text.Remove(35 + 4 * 65, 65),
        ["stray bits"] = Text.Remove(Text.IndexOf('=') - 1, 1).Insert(
            Text.IndexOf('=') - 1, $"{(char)(Text[Text.IndexOf('=') - 1] + 1)}"),
        ["the other label"] = Text.Replace("AGE ENCRYPTED", "GPURSA BLOCKS", StringComparison.Ordinal),
    };

    public ArmorTests() => SkipUnlessSupported();

    public static TheoryData<string> AcceptedNames => [.. Accepted.Keys];

    public static TheoryData<string> EmbeddedNames => [.. Embedded.Keys];

    public static TheoryData<string> DamagedNames => [.. Damaged.Keys];

    [Theory, MemberData(nameof(AcceptedNames))]
    public void ArmorAsPeopleSaveItOpens(string name) =>
        AssertSame(Plaintext, Decrypt(Encoding.UTF8.GetBytes(Accepted[name])));

    [Fact]
    public void ACharacterOfSpacingMayLieAcrossTwoReads()
    {
        string text = Encoding.ASCII.GetString(Encrypt(Data(Chunk), new(Armored: true)));
        using MemoryStream output = new();
        EncryptedFile.Open(
            new TrickleStream(Encoding.UTF8.GetBytes(text.ReplaceLineEndings("\u00A0\u2028")))).Decrypt(CpuEngine,
            [Key], output);
        AssertSame(Data(Chunk), output.ToArray());
    }

    [Theory, MemberData(nameof(EmbeddedNames))]
    public void WholeArmorInOtherTextIsNotCalledDamaged(string name)
    {
        EncryptedFileException refusal = Refusal(Encoding.UTF8.GetBytes(Embedded[name].Text));
        Assert.Contains(Embedded[name].Cause, refusal.Message, StringComparison.Ordinal);
        Assert.Equal(EncryptedFileProblem.Embedded, refusal.Problem);
    }

    [Theory, MemberData(nameof(DamagedNames))]
    public void DamagedArmorIsRefused(string name) =>
        Assert.Equal(EncryptedFileProblem.Damaged, Refusal(Encoding.UTF8.GetBytes(Damaged[name])).Problem);

    [Fact]
    public void OurArmorIsTheFrameworksPemAtEveryLengthOfLastLine() =>
        Assert.All([.. Enumerable.Range(0, 48), 3 * Chunk], length =>
    {
        string text = Encoding.ASCII.GetString(Encrypt(Data(length), new(Armored: true)));
        byte[] binary = Convert.FromBase64String(text[PemEncoding.Find(text).Base64Data]);
        Assert.Equal(PemEncoding.WriteString("AGE ENCRYPTED FILE", binary) + "\n", text);
        AssertSame(Data(length), Decrypt(binary));
        AssertSame(Data(length), Decrypt(Encoding.ASCII.GetBytes(text)));
    });

    [Fact]
    public void WhatPowerShellMadeOfAFileIsNamed()
    {
        string blocks = Encoding.Latin1.GetString(Encrypt(Plaintext, Blocks));
        foreach (string text in (string[])[Text, Encoding.Latin1.GetString(Binary), blocks])
        {
            byte[] wide = Encoding.Unicode.GetBytes(text.Replace("\n", "\r\n", StringComparison.Ordinal));
            EncryptedFileException refusal = Refusal([.. Encoding.Unicode.Preamble, .. wide]);
            Assert.Equal(EncryptedFileProblem.ConvertedAsText, refusal.Problem);
            Assert.Contains("UTF-16", refusal.Message, StringComparison.Ordinal);
        }
    }
}
