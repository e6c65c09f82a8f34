using System.Security.Cryptography;
using System.Text;
using System.Text.Json;
using static GpuRsa.Tests.Keys.KeyFixtures;

namespace GpuRsa.Tests.Keys;

public sealed class KeyLoadTests
{
    private static readonly string Pem = Text("written/private.pem"), SshLine = Text("written/public.ssh").Trim();

    public static TheoryData<string> Fixtures => [.. Names];

    public static TheoryData<string> TextFixtures =>
        [.. Names.Where(name => Ascii.IsValid(Bytes(name)) && name != "written/private.encrypted")];

    [Theory, MemberData(nameof(Fixtures))]
    public void FixtureOpens(string name)
    {
        if (name == "foreign/public.pfx")
            Wine.SkipForPbkdf2();
        using RsaKeyFile file = RsaKeyFile.LoadFile(PathOf(name), Password);
        RSAParameters key = TestKeys.Parameters(Bits(name));
        Assert.Equal(key.Modulus, file.PublicKey.ToParameters().Modulus);
        Assert.Equal(65537, file.PublicKey.Exponent);
        Assert.Equal(name.Contains("/private") ? key.D : null, file.PrivateKey?.ToParameters().D);
    }

    [Theory, MemberData(nameof(TextFixtures))]
    public void TextOpensHoweverItWasSaved(string name)
    {
        string text = Text(name), crlf = text.ReplaceLineEndings("\r\n");
        Encoding[] encodings = [Encoding.UTF8, Encoding.Unicode, Encoding.BigEndianUnicode, Encoding.UTF32];
        string[] changed =
        [
            text.ReplaceLineEndings("\r"), $"\n\n{text.ReplaceLineEndings(" \n\n\t")}", crlf + '\x1A',
            $"```text\n{text}```", JsonSerializer.Serialize(text), Convert.ToBase64String(Bytes(name)),
        ];
        byte[][] saved =
        [
            .. encodings.Select(encoding => encoding.GetBytes(crlf)),
            .. encodings.Select(encoding => (byte[])[.. encoding.Preamble, .. encoding.GetBytes(crlf)]),
            .. changed.Select(Encoding.UTF8.GetBytes),
        ];
        Assert.All(saved, data =>
            Assert.Equal(TestKeys.Modulus(Bits(name)), RsaPublicKey.Load(data, Password).Modulus));
    }

    [Fact]
    public void KeyIsFoundInItsSurroundings()
    {
        string other = Text("foreign/public.ssh-certificate").Trim();
        string[] pasted =
        [
            $"SIGNING_KEY=\"{Pem.ReplaceLineEndings(@"\\n")}\"",
            JsonSerializer.Serialize(new { Signing = new { Key = Pem } }),
            Pem + Pem,
            $"// The signing key\n{Text("written/public.jwk").Replace("\"RSA\"", "\"rsa\"")}",
            $"PUBLIC_KEY=\"{SshLine}\"",
            $"example.com,192.0.2.1 {SshLine}",
            $"# {other}\ncommand=\"echo {other} \\\" x\" {SshLine} {other}\n{SshLine}\n"
                + "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5",
            SshLine.Split(' ')[1],
        ];
        Assert.All(pasted, text => Assert.Equal(TestKeys.Modulus(2048), RsaPublicKey.Load(text).Modulus));
    }

    [Theory]
    [InlineData("foreign/private.openssh-aes256-ctr"), InlineData("foreign/private.openssh-aes128-cbc")]
    [InlineData("foreign/private.openssh-aes256-gcm")]
    [InlineData("foreign/private.ppk2-aes"), InlineData("foreign/private.ppk3-argon2")]
    [InlineData("foreign/private.pfx"), InlineData("foreign/private.pbes2"), InlineData("foreign/private.dek-info")]
    public void MissingAndWrongPasswordsAreToldApart(string name)
    {
        Assert.Equal(RsaKeyProblem.PasswordRequired, Refusal(Bytes(name), ""));
        Assert.Equal(RsaKeyProblem.WrongPassword, Refusal(Bytes(name), "password"));
    }

    [Theory, InlineData("foreign/private.pbes2"), InlineData("foreign/private.dek-info")]
    public void WrongPasswordThatGivesValidPaddingIsStillWrong(string name) =>
        Assert.All(Enumerable.Range(0, 1000), guess =>
            Assert.Equal(RsaKeyProblem.WrongPassword, Refusal(Bytes(name), $"guess {guess}")));

    [Theory]
    [InlineData("written/private.pem", "foreign/private.openssh")]
    [InlineData("written/public.ssh", "foreign/public.ssh-certificate")]
    public void TwoKeysAreRefused(string first, string second) =>
        Assert.Equal(RsaKeyProblem.Ambiguous, Refusal([.. Bytes(first), .. Bytes(second)]));

    [Theory]
    [InlineData("2A864886F70D0209", "2A864886F70D0208")] // HMAC-SHA-256 becomes SHA-224.
    [InlineData("60864801650304012A", "60864801650304012E")] // AES-CBC becomes GCM.
    [InlineData("2A864886F70D01050D", "2A864886F70D010501")] // PBES2 becomes MD2 with DES.
    public void UnknownEncryptionIsNotCalledAWrongPassword(string identifier, string other) => Assert.Equal(
        RsaKeyProblem.Unsupported,
        Refusal(Convert.FromHexString(Convert.ToHexString(Bytes("foreign/private.pbes2")).Replace(identifier, other))));

    [Fact]
    public void XmlEntitiesAreRefused() => Assert.Equal(
        RsaKeyProblem.Malformed,
        Refusal([.. "<!DOCTYPE RSAKeyValue [<!ENTITY e 'AQAB'>]>"u8, .. Bytes("written/public.xml")]));
}
