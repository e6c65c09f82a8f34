using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Cli;

/// <summary>Both ways with the age program.</summary>
public sealed class AgePeerTests : KeyedSandbox
{
    [Theory]
    [InlineData(0)]
    [InlineData(1)]
    [InlineData(Chunk - 1)]
    [InlineData(Chunk)]
    [InlineData(Chunk + 1)]
    [InlineData(2 * Chunk)]
    [InlineData(20 * Chunk + 5)]
    public void FilesCrossAtTheEdgesOfChunks(int length)
    {
        Box.Write("plain", Data(length));
        foreach (bool armored in (bool[])[false, true])
        {
            Box.Write("ours", Encrypt(Data(length), new(Armored: armored), CpuEngine, NewKey, Key));
            AssertSame(Data(length), Box.RunPeer("age", "-d", "-i", "key.pem", "ours").Succeeds().Bytes);
            Outcome theirs =
                Box.RunPeer("age", $"--armor={armored}", "-R", "new.pub", "-R", "key.pub", "plain").Succeeds();
            AssertSame(Data(length), Decrypt(theirs.Bytes, Key));
        }
    }

    [Fact]
    public void AgeOpensWhatTheCommandWritesByDefaultForAListOfRecipients()
    {
        SkipUnlessSupported();
        Box.Write("team", [.. "# the team\r\n\r\n"u8, .. Box.Read("key.pub"), .. Box.Read("new.pub")]);
        Box.Run("encrypt", "-R", "team", "-o", "out", "--text", "héllo").Succeeds();
        foreach (string key in (string[])["key.pem", "new.pem"])
            Assert.Equal("héllo", Box.RunPeer("age", "-d", "-i", key, "out").Succeeds().Text);
    }

    [Fact]
    public void StanzasOfOtherKindsArePassedOverAndSurviveRewrapping()
    {
        Box.Write("plain", "text");
        Box.RunPeer("age-keygen", "-o", "x25519").Succeeds();
        Box.RunPeer("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "ed25519").Succeeds();
        string recipient = Box.RunPeer("age-keygen", "-y", "x25519").Succeeds().Text.Trim();
        Box.RunPeer("age", "-r", recipient, "-R", "key.pub", "-R", "ed25519.pub", "-o", "file", "plain").Succeeds();
        Assert.Equal("text", Box.Run("decrypt", "-i", "key.pem", "file").Succeeds().Text);

        Box.Run("rewrap", "-i", "key.pem", "-R", "new.pub", "--force", "file").Succeeds();
        foreach (string key in (string[])["x25519", "ed25519", "new.pem"])
            Assert.Equal("text", Box.RunPeer("age", "-d", "-i", key, "file").Succeeds().Text);
        Assert.Equal(1, Box.RunPeer("age", "-d", "-i", "key.pem", "file").ExitCode);

        SkipUnlessSupported();
        Box.Write("team", $"{File.ReadAllText(Box["key.pub"])}{recipient}\n");
        Box.Run("encrypt", "-R", "team", "plain").Fails("line 2 of 'team'");
    }
}
