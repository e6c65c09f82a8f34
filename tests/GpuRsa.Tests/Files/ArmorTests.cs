using System.Security.Cryptography;
using System.Text;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

public sealed class ArmorTests
{
    private static readonly byte[] Plaintext = Data(101), Binary = Encrypt(Plaintext);
    private static readonly string Text = PemEncoding.WriteString("AGE ENCRYPTED FILE", Binary) + "\n";

    private static readonly Dictionary<string, string> Accepted = new()
    {
        ["clean"] = Text,
        ["CRLF"] = Text.ReplaceLineEndings("\r\n"),
        ["no last line end"] = Text.TrimEnd(),
        ["blank lines round it"] = $"\n \t\r\n{Text}\r\n\n  ",
        ["byte order mark"] = "\uFEFF" + Text,
    };

    private static readonly Dictionary<string, string> Refused = new()
    {
        ["text before"] = "Hello,\n" + Text,
        ["text after"] = Text + "Regards\n",
        ["twice"] = Text + Text,
        ["no end line"] = Text[..Text.IndexOf("-----END", StringComparison.Ordinal)],
        ["a header"] = Text.Insert(35, "Comment: hello\n\n"),
        ["an empty first line"] = Text.Insert(35, "\n"),
        ["an empty last line"] = Text.Replace("-----END", "\n-----END", StringComparison.Ordinal),
        ["a short line"] = Text.Insert(39, "\n"),
        ["a long line"] = Text.Remove(99, 1),
        ["a space in a line"] = Text.Insert(99, " "),
        ["no padding"] = Text.Replace("=", "", StringComparison.Ordinal),
        ["stray bits"] = Text.Remove(Text.IndexOf('=') - 1, 1).Insert(Text.IndexOf('=') - 1, $"{(char)(Text[Text.IndexOf('=') - 1] + 1)}"),
        ["the other label"] = Text.Replace("AGE ENCRYPTED", "GPURSA BLOCKS", StringComparison.Ordinal),
    };

    public static TheoryData<string> AcceptedNames => [.. Accepted.Keys];

    public static TheoryData<string> RefusedNames => [.. Refused.Keys];

    [Theory, MemberData(nameof(AcceptedNames))]
    public void ArmorAsPeopleSaveItOpens(string name) => AssertSame(Plaintext, Decrypt(Encoding.UTF8.GetBytes(Accepted[name])));

    [Theory, MemberData(nameof(RefusedNames))]
    public void LaxArmorIsRefused(string name) => Assert.Equal(EncryptedFileProblem.Damaged, Refusal(Encoding.UTF8.GetBytes(Refused[name])).Problem);

    [Fact]
    public void OurArmorIsTheFrameworksPemAtEveryLengthOfLastLine() => Assert.All([.. Enumerable.Range(0, 48), 3 * Chunk], length =>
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
        foreach (string text in (string[])[Text, Encoding.Latin1.GetString(Binary), Encoding.Latin1.GetString(Encrypt(Plaintext, Blocks))])
        {
            EncryptedFileException refusal = Refusal([.. Encoding.Unicode.Preamble, .. Encoding.Unicode.GetBytes(text.Replace("\n", "\r\n", StringComparison.Ordinal))]);
            Assert.Equal(EncryptedFileProblem.ConvertedAsText, refusal.Problem);
            Assert.Contains("UTF-16", refusal.Message, StringComparison.Ordinal);
        }
    }
}
