using System.Text.Json;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Cli;

public sealed class KeyCommandTests : IDisposable
{
    private readonly Sandbox _box = new();

    public KeyCommandTests()
    {
        _box.Write("key.pem", KeyFixtures.Bytes("written/private.pem"));
        _box.Write("pass", KeyFixtures.Password + "\n");
    }

    public void Dispose() => _box.Dispose();

    [Fact]
    public void JsonAgreesWithSshKeygen()
    {
        JsonElement key = JsonElement.Parse(_box.Run("key", "key.pem", "--json").Succeeds().Text);
        Assert.Equal(("private", 2048), (key.GetProperty("kind").GetString(), key.GetProperty("bits").GetInt32()));
        string modulus = Convert.ToHexStringLower(TestKeys.Parameters(2048).Modulus);
        Assert.Equal(modulus, key.GetProperty("modulus").GetString());
        _box.Run("key", "key.pem", "--to", "ssh", "-o", "line").Succeeds();
        Outcome listed = _box.RunPeer("ssh-keygen", "-l", "-f", "line").Succeeds();
        Assert.StartsWith($"2048 {key.GetProperty("fingerprint")} ", listed.Text);
    }

    [Theory, InlineData("der"), InlineData("pkcs1"), InlineData("pkcs1-der"), InlineData("jwk"), InlineData("xml")]
    public void FormsAreWrittenAsTheFirstReleaseWroteThem(string form)
    {
        Outcome whole = _box.Run("key", "key.pem", "--to", form).Succeeds();
        Assert.Equal(KeyFixtures.Bytes($"written/private.{form}"), whole.Bytes);
        Outcome half = _box.Run("key", "key.pem", "--to", form, "--public").Succeeds();
        Assert.Equal(KeyFixtures.Bytes($"written/public.{form}"), half.Bytes);
    }

    [Fact]
    public void OpenSslOpensAnEncryptedKeyThatOnlyItsOwnerReads()
    {
        Wine.SkipForPbkdf2();
        _box.Run("key", "key.pem", "--to", "encrypted", "--password-file", "pass", "-o", "locked.pem").Succeeds();
        Assert.StartsWith("-----BEGIN ENCRYPTED", File.ReadAllText(_box["locked.pem"]));
        _box.AssertOwnerOnly("locked.pem");
        Outcome opened = _box.RunPeer("openssl", "pkey", "-in", "locked.pem", "-passin", "file:pass");
        Assert.Equal(_box.Read("key.pem"), opened.Succeeds().Bytes);
    }

    [Fact]
    public void LockedKeyFromSshKeygenOpensThroughAPipe()
    {
        _box.RunPeer("ssh-keygen", "-q", "-t", "rsa", "-b", "1024", "-N", "secret", "-C", "", "-f", "id_rsa")
            .Succeeds();
        _box.Write("secret", "secret");
        Outcome line = _box.Pipe(_box.Read("id_rsa"), "key", "--to", "ssh", "--password-file", "secret").Succeeds();
        Assert.Equal(File.ReadAllText(_box["id_rsa.pub"]).Trim(), line.Text.Trim());
    }

    [Fact]
    public void FailuresNameTheCauseAndWriteNothing()
    {
        string pfx = KeyFixtures.PathOf("foreign/private.pfx");
        _box.Run("key", pfx, "--password-file", "key.pem", "--to", "pem", "-o", "out").Fails("password is wrong");
        _box.Run("key", "pass", "--public", "-o", "out").Fails("no key was recognized");
        _box.Run("key", ".").Fails("it is a folder");
        _box.Run("key", "key.pem", "--public", "-o", "key.pem", "--force")
            .Fails("both an input and the output", exitCode: 2);
        Assert.Equal(["key.pem", "pass"], _box.Files());
    }
}
