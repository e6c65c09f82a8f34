using System.Security.Cryptography;
using System.Text;

namespace GpuRsa.Tests.Cli.Records;

public sealed class BatchCommandTests : BatchSandbox
{
    [Fact]
    public void VerifyGivesAVerdictOnlyToALineThatItCanRead()
    {
        using RSA platform = Key.ToRSA();
        string Sign(string text) =>
            Convert.ToBase64String(platform.SignData(Utf8(text), HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1));
        string[] lines =
        [
            $"a\t{Sign("a")}", $"b\t{Sign("a")}", "", "\t", "c", "d\t?", "e\t",
            $"\t{Sign("")}", $"f\tg\t{Sign("f\tg")}",
        ];

        Outcome outcome = Batch(string.Join('\n', lines), "verify -R key.pub --text --padding pkcs1");
        Assert.Equal(["valid", "invalid", "", "", "", "", "invalid", "valid", "valid"], Lines(outcome));
        Assert.Matches(
            "^gpursa: line 2: .*invalid.*\n.*line 5: .*no tab.*\n.*line 6: .*base64.*\n.*line 7: .*invalid.*\n4 of 9",
            outcome.Error);
        Assert.Equal(1, outcome.ExitCode);
    }

    [Fact]
    public void AHashOfTheWrongLengthFails() =>
        Batch("00ff", "sign -i key.pem --prehashed --encoding hex").Fails("32 bytes of a SHA256 hash");

    [Fact]
    public void BinaryBlocksKeepTheirPlaces()
    {
        byte[] blocks = [.. Seal("one"u8), .. new byte[256], .. Seal("three"u8), 1, 2];
        Outcome rewrapped = Batch(blocks, "rewrap -i key.pem -R new.pub --hash sha1 --encoding binary");
        Assert.Matches("^gpursa: block 2: .*\n.*block 4: it has 2 bytes", rewrapped.Error);
        IEnumerable<string?> plaintexts = rewrapped.Bytes.Chunk(384)
            .Select(block => block.All(value => value == 0) ? null : Encoding.UTF8.GetString(Open(NewKey, block)));
        Assert.Equal(["one", null, "three", null], plaintexts);
        Assert.Equal("onethree", Batch(blocks, "decrypt -i key.pem --hash sha1 --encoding binary").Text);
    }

    [Fact]
    public void AGapHoldsNothingOfAnEarlierResult()
    {
        // So many results fill the writer's buffer, and the gap then lies where one of them did.
        byte[] good = [.. Enumerable.Repeat(Seal("good"u8), 700).SelectMany(block => block)];
        Outcome outcome = Batch([.. good, 1], "rewrap -i key.pem -R new.pub --hash sha1 --encoding binary");
        outcome.Fails("block 701");
        Assert.Equal(new byte[384], outcome.Bytes[(700 * 384)..]);
    }

    [Fact]
    public void PlainLinesGoThroughBinaryBlocksAndBack()
    {
        byte[] blocks = Batch("a\n\nb\n", "encrypt -R key.pub --text --encoding binary").Succeeds().Bytes;
        Assert.Equal(3 * 256, blocks.Length);
        Assert.Equal("a\n\nb\n", Batch(blocks, "decrypt -i key.pem --text --encoding binary").Succeeds().Text);
    }

    [Fact]
    public void ABinaryMessageMayBeLongToSignButNotToEncrypt()
    {
        byte[] message = new byte[3 << 20];
        using RSA platform = Key.ToRSA();
        byte[] expected = platform.SignData(message, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
        const string sign = "sign -i key.pem --padding pkcs1 --encoding binary";
        Assert.Equal(expected, Batch(message, sign).Succeeds().Bytes);
        Assert.Equal(expected, Batch(SHA256.HashData(message), $"{sign} --prehashed").Succeeds().Bytes);
        Batch(message, "encrypt -R key.pub --encoding binary -o out").Fails("190 bytes");
        Assert.Empty(Files);
    }

    [Fact]
    public void BadPkcs1PaddingIsNoErrorAndTheHelpSaysSo()
    {
        string line = Convert.ToHexString([0, .. Enumerable.Repeat((byte)7, 255)]);
        string[] plaintexts =
            Lines(Batch($"{line}\n{line}\n", "decrypt -i key.pem --padding pkcs1 --encoding hex").Succeeds());
        Assert.NotEmpty(plaintexts[0]);
        Assert.Equal(plaintexts[0], plaintexts[1]);
        Assert.Contains("random-looking", Batch("", "decrypt --help").Succeeds().Text, StringComparison.Ordinal);
    }

    [Fact]
    public void AnEmptyInputGivesAnEmptyOutput() => Assert.Empty(Batch("", "sign -i key.pem").Succeeds().Bytes);

    [Theory]
    [InlineData("encrypt -R key.pub --padding pss", "gpursa batch encrypt --help")]
    [InlineData("encrypt -R key.pub -R new.pub", "one public key")]
    [InlineData("encrypt -R key.pub --label abc", "not hex")]
    [InlineData("decrypt -i key.pem --padding pkcs1 --label 00", "--label has no meaning")]
    [InlineData("decrypt -i key.pem -i new.pem", "-i once")]
    [InlineData("decrypt -i key.pem --force -o key.pem", "both an input and the output")]
    [InlineData("sign -i key.pem --prehashed --text", "a hash is not text")]
    [InlineData("verify -R key.pub --encoding binary", "cannot share a line")]
    public void AMistakeIsNamed(string arguments, string words) => Batch("", arguments).Fails(words, exitCode: 2);

    [Fact]
    public void ATerminalGetsOnlyHarmlessText()
    {
        Assert.SkipUnless(
            OperatingSystem.IsLinux() && File.Exists("/usr/bin/script"), "util-linux's script is not installed.");
        Box.Write("in", $"{Seal("\e[2J")}\n{Seal("plain")}\n");
        string Shown(string arguments) => Shell($"script -qc \"'$0' batch {arguments}\" /dev/null").Text;

        string shown = Shown("decrypt -i key.pem --hash sha1 --text in");
        Assert.Matches("(?s)plain.*line 1: .*steer the terminal", shown);
        Assert.DoesNotContain("\e[2J", shown, StringComparison.Ordinal);
        Assert.Contains("garble the terminal", Shown("sign -i key.pem --encoding binary in"), StringComparison.Ordinal);
    }
}
