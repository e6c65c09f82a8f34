using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Cli;

public sealed class SignatureCommandTests : KeyedSandbox
{
    [Theory, InlineData("pss", "rsa_pss_saltlen:digest"), InlineData("pss", "rsa_pss_saltlen:max")]
    [InlineData("pkcs1", "rsa_padding_mode:pkcs1")]
    public void SignaturesCrossWithOpenSsl(string padding, string option)
    {
        string[] dgst = ["dgst", "-sha256", "-sigopt", $"rsa_padding_mode:{padding}"];
        Box.Write("empty", "");
        Box.Write("long", Data(3 * Chunk));
        Box.Write("theirs", Data(9));
        Box.Run("sign", "-i", "key.pem", "--padding", padding, "empty", "long").Succeeds();
        foreach (string name in (string[])["empty", "long"])
            Box.RunPeer("openssl", [.. dgst, "-prverify", "key.pem", "-signature", $"{name}.sig", name]).Succeeds();

        Box.RunPeer(
            "openssl", [.. dgst, "-sigopt", option, "-sign", "key.pem", "-out", "theirs.sig", "theirs"]).Succeeds();
        Assert.StartsWith(
            "3 files verified",
            Box.Run("verify", "-R", "key.pub", "--padding", padding, "empty", "long", "theirs").Succeeds().Error,
            StringComparison.Ordinal);
    }

    [Fact]
    public void TheDefaultIsPssAndEachFileFailsAlone()
    {
        string[] names = ["good", "changed", "short", "unsigned"];
        Array.ForEach(names, name => Box.Write(name, name));
        Box.Run(["sign", "-i", "key.pem", .. names[..3]]).Succeeds();
        using RSA platform = TestKeys.Platform(2048);
        Assert.True(
            platform.VerifyData("good"u8, Box.Read("good.sig"), HashAlgorithmName.SHA256, RSASignaturePadding.Pss));

        Box.Write("changed", "Changed");
        Box.Write("short.sig", Box.Read("short.sig").AsSpan(..^1));
        Outcome outcome = Box.Run(["verify", "-R", "key.pub", .. names, "missing", "good.sig"]);
        Assert.Equal(1, outcome.ExitCode);
        string[] lines =
        [
            "'changed'.*does not match", "'short'.*255 bytes", "'unsigned'.*no signature", "'missing'.*no such file",
            "'good.sig'",
        ];
        Assert.Matches(string.Join(".*\n.*", lines) + ".*\n1 file verified, 1 left out, 4 failed", outcome.Error);
        Box.Run("verify", "-R", "new.pub", "good").Fails("as long as one of 2048-bit RSA");
    }

    [Fact]
    public void AnyListedKeyWillDoAndIsNamed()
    {
        Box.Write("a", "a");
        Box.Write("b", "b");
        Box.Write("signers", [.. Box.Read("key.pub"), .. Box.Read("new.pub")]);
        Box.Run("sign", "-i", "key.pem", "a").Succeeds();
        Box.Run("sign", "-i", "new.pem", "b").Succeeds();
        string[] lines = Box.Run("verify", "-R", "signers", "a", "b").Succeeds().Text.Split('\n');
        Assert.StartsWith(
            $"'a' is signed by {Key.PublicKey.Fingerprint}, from line 1", lines[0], StringComparison.Ordinal);
        Assert.StartsWith(
            $"'b' is signed by {NewKey.PublicKey.Fingerprint}, from line 2", lines[1], StringComparison.Ordinal);
        Assert.Contains(
            $"\"signer\": \"{NewKey.PublicKey.Fingerprint}\"", Box.Run("verify", "-R", "signers", "--json", "b").Text,
            StringComparison.Ordinal);
    }

    [Fact]
    public void TheHashAndTheSignaturesPlaceCanBeChosen()
    {
        Box.Write("a", "text");
        byte[] signature = Box.Pipe(
            [.. "text"u8], "sign", "-i", "key.pem", "--hash", "sha512", "--signature", "-", "-").Succeeds().Bytes;
        using RSA platform = TestKeys.Platform(2048);
        Assert.True(platform.VerifyData("text"u8, signature, HashAlgorithmName.SHA512, Pss));
        Box.Write("elsewhere", signature);
        Box.Run("verify", "-R", "key.pub", "-s", "elsewhere", "a").Fails("pss padding and sha512");
        Box.Pipe(signature, "verify", "-R", "key.pub", "--hash", "sha512", "-s", "-", "a").Succeeds();
    }

    [Fact]
    public void APipeIsLeftOutButNeverPassesForASignedFile()
    {
        Box.Write("s/a", "a");
        Assert.EndsWith(
            "1 file signed, 2 left out\n",
            Shell("mkfifo s/p && ln -s p s/link && $0 sign -i key.pem s/*").Succeeds().Error, StringComparison.Ordinal);
        Assert.EndsWith(
            "1 file verified, 3 left out\n", Shell("$0 verify -R key.pub s/*").Succeeds().Error,
            StringComparison.Ordinal);
        Shell(": > b && mkfifo b.sig && $0 sign -i key.pem --force b").Fails("a pipe or a device stands where");
        Shell("$0 verify -q -R key.pub s/p").Fails("no file to verify");
        Shell("cp s/a.sig s/p.sig && $0 verify -q -R key.pub s/*").Fails("has a signature, but is a device or a pipe");
    }

    [Fact]
    public void ASignatureNeverReplacesTheKey()
    {
        Box.Write("a", "a");
        Box.Write("a.sig", Box.Read("key.pem"));
        Box.Run("sign", "-i", "a.sig", "--force", "a").Fails("both an input and the output", exitCode: 2);
    }

    [Fact]
    public void ASignatureIsReplacedOnlyWithForce()
    {
        Box.Write("a", "a");
        Box.Write("a.sig", "old");
        Box.Run("sign", "-i", "key.pem", "a").Fails("'a.sig' already exists");
        Assert.Equal("old"u8, Box.Read("a.sig"));
        Box.Run("sign", "-i", "key.pem", "--force", "a").Succeeds();
        Assert.Equal(256, Box.Read("a.sig").Length);
    }
}
