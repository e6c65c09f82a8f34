using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Cli;

/// <summary>No message repeats an argument that may be a secret. In a command line, @ stands for it.</summary>
public sealed class SecretArgumentTests : KeyedSandbox
{
    [Theory]
    [InlineData("decrypt -i @ key.pub", "{A.private}"), InlineData("key @", "{A.private|line}")]
    [InlineData("sign --identity=@ key.pub", "{A.private|base64}")]
    [InlineData("encrypt -R key.pub -o @ key.pub", "{A.private|escaped}")]
    [InlineData("verify -R key.pub @", "{A.hex}"), InlineData("@", "{A.private|url}")]
    [InlineData("keygen --bits @", "{A.private|body}"), InlineData("key key.pem --to @", "{A.hex|wrap2|join :}")]
    [InlineData("decrypt -i @ key.pub", "{A.hex|wrap2|line}")]
    public void AKeyIsDescribedAndNotShown(string line, string template)
    {
        string key = ListedKeys.Fill(template);
        Outcome outcome = Box.Run([.. line.Split(' ').Select(word => word.Replace("@", key))]);
        Assert.Contains("looks like", outcome.Error);
        AssertWithheld(key, outcome);
    }

    [Theory]
    [InlineData("decrypt key.pub -i", "{A.private}"), InlineData("sign -i key.pem", "{A.private|body}")]
    [InlineData("key", "{A.hex|wrap60}")]
    public void NorIsOneThatTheShellSplitIntoWords(string line, string template)
    {
        string key = ListedKeys.Fill(template);
        AssertWithheld(key, Box.Run([.. line.Split(' '), .. key.Split()]));
    }

    [Theory]
    [InlineData("keygen --password-file @"), InlineData("keygen --password-file=open @")]
    [InlineData("key key.pem --password=@"), InlineData("key key.pem -p@")]
    [InlineData("key key.pem --passphrase @"), InlineData("key key.pem @")]
    [InlineData("encrypt -R key.pub --text meet @")]
    public void NorAPassphraseOrAPlaintext(string line)
    {
        Outcome outcome = Box.Run(line.Replace("@", "hunter2").Split(' '));
        Assert.NotEqual(0, outcome.ExitCode);
        Assert.DoesNotContain("hunter2", outcome.Error);
    }

    [Theory]
    [InlineData("Backups/QuarterlyReports2026/NorthAmerica/Q3-Final_v2.pem")]
    [InlineData("keys/0f8fad5b-d9cb-469f-a165-70867728950e/signing.pem")]
    public void AnOrdinaryPathIsStillShown(string path) => Box.Run("key", path).Fails($"'{path}'");

    private void AssertWithheld(string key, Outcome outcome)
    {
        Assert.NotEqual(0, outcome.ExitCode);
        string[] parts = [.. key[60..^60].Chunk(14).SkipLast(1).Select(part => new string(part))];
        Assert.NotEmpty(parts);
        Assert.All(parts, part => Assert.DoesNotContain(part, outcome.Error + outcome.Text));
        Assert.Empty(Files);
    }
}
