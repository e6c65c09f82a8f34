using System.Security.Cryptography;
using System.Text;
using static GpuRsa.Tests.Keys.ListedKeys;

namespace GpuRsa.Tests.Keys;

/// <summary>
/// A key as a service gives it, or as it arrives after a journey, loads. Other inputs are named for what they are.
/// </summary>
public sealed class EverydayKeyTests
{
    [Theory]
    [InlineData("""{"key": {"kid": "https://vault.example/k/1", "kty": "RSA-HSM", """
        + """ "n": "{A.n}", "e": "AQAB", "d": null}}""")]
    [InlineData("""{"policy": {"kty": "RSA", "key_size": 2048}, "cer": "{A.byA|body|join \n}"}""")]
    [InlineData("""{"KeyId": "1", "PublicKey": "{A.der}", "Signature": "{B.n}"}""")]
    [InlineData("""{"value": {A.jwk|json}}""")]
    [InlineData("""{"data": {"certificate": {A.byC|json}, "ca_chain": [{C.root|json}],"""
        + """ "private_key": {A.private|json}}}""")]
    [InlineData("""{"Modulus": [{A.nbytes}], "Exponent": [1, 0, 1], "P": null}""")]
    [InlineData("""{"N": {A.ndecimal}, "E": 65537}""")]
    [InlineData("""{"modulus": "{A.nhex}", "exponent": "10001"}""")]
    [InlineData("""{"kty": "RSA", "x5c": ["{A.byC|body|join \n}", "{C.root|body|join \n}"]}""")]
    [InlineData("""{"lines": ["{A.pem|join ", "}"]}"""), InlineData("""{"pem": "{A.pem}"}""")]
    [InlineData("{A.jwk|wrap76}"), InlineData("""{"xml": {A.xml|json}}""")]
    [InlineData("{'kty': 'RSA', 'n': '{A.n}', 'e': 'AQAB'}")]
    [InlineData("const key = { kty: \"RSA\", e: \"AQAB\", n: \"{A.n}\" };")]
    [InlineData("jwk:\n  e: AQAB\n  n: >-\n{A.n|wrap64|each     _}\n  kty: RSA")]
    [InlineData("\"{\"\"kty\"\":\"\"RSA\"\",\"\"n\"\":\"\"{A.n}\"\",\"\"e\"\":\"\"AQAB\"\"}\"")]
    [InlineData("kind: Secret\ndata:\n  ca.crt: {C.root|base64}\n  tls.crt: {A.byC|base64}\n"
        + "  tls.key: {A.private|base64}\ntype: tls")]
    [InlineData("key: !!binary |\n{A.der|wrap76|each   _}\nname: x")]
    [InlineData("SIGNING_PRIVATE_KEY_BASE64={A.private|base64}\nPORT=80"), InlineData("{A.pem|base64|wrap76}\nThanks")]
    [InlineData("s._domainkey IN TXT ( \"v=DKIM1; k=rsa; p={A.der|wrap200|join \" \"}\" )")]
    [InlineData("data:application/x-pem-file;base64,{A.pem|base64}")]
    [InlineData("<md><ds:X509Certificate>{A.byA|body|join &#13;}</ds:X509Certificate></md>")]
    [InlineData("<add key=\"k\" value=\"{A.xml|html}\" />")]
    [InlineData("{A.pem|url}"), InlineData("{A.pem|form}"), InlineData("{A.pem|url|url}"), InlineData("{A.ssh|form}")]
    [InlineData("{A.jwk|url}"), InlineData("{A.der|url}")]
    [InlineData("{A.pem|each > _}"), InlineData("You wrote:\n{A.private|each >> > _}")]
    [InlineData("{A.jwk|wrap70|each > _}"), InlineData("{A.ssh|wrap70|each > _}")]
    [InlineData("{A.pem|each \"_\\n\" +}"), InlineData("{A.pem|each text.AppendLine(\"_\");}")]
    [InlineData("{A.pem|each '_',}"), InlineData("{A.pem|each _\\n\\}")]
    [InlineData("{A.pem|body|each \"_\" +}"), InlineData("b'{A.pem|escaped}'"), InlineData("\"{A.pem|join `r`n}\"")]
    [InlineData("{A.pem|json|json|json}")]
    [InlineData("{A.pem|join &#xD;&#xA;}"), InlineData("<p>{A.pem|join <br />}</p>"), InlineData("{A.pem|headless}")]
    [InlineData("{A.pem|dashes}"), InlineData("\u201C{A.ssh}\u201D")]
    [InlineData("{A.ssh|wrap76} someone"), InlineData("{A.ssh|wrap75|join =\n}")]
    [InlineData("ssh-rsa\n{A.blob}\nsomeone"), InlineData("{A.der|wrap4|line}")]
    [InlineData("{A.pem|base64|base64}"), InlineData("{A.pem|utf16}"), InlineData("{A.jwk|base64}")]
    [InlineData("{A.der|base64}")]
    [InlineData("{A.hex}"), InlineData("{A.hex|wrap60}"), InlineData("0x{A.hex}"), InlineData("{A.hex|wrap2|join :}")]
    [InlineData("{A.hex|wrap4|line}")]
    [InlineData("byte[] key = {\n{A.hex|wrap2|each 0x_,}\n};"), InlineData("{A.hex|wrap2|each \\x_|join \\}")]
    [InlineData("{A.hex|wrap2|join -}")]
    public void Loads(string template)
    {
        string text = Fill(template).Replace(@"\\x", @"\x");
        RsaKeyFile key = Assert.Single(RsaKeyList.Load(text));
        Assert.Equal("A", NameOf(key.PublicKey));
        Assert.Equal(template.Contains("A.private") || template.Contains("A.hex"), key.PrivateKey is not null);
        Assert.Equal("A", NameOf(RsaPublicKey.Load(Encoding.UTF8.GetBytes(text))));
    }

    [Theory]
    [InlineData("in a comment", "{A.pem|each # _}"), InlineData("revoked", "@revoked * {A.ssh}")]
    [InlineData("no END line", "{A.private|cut}")]
    [InlineData("truncated", "{A.ssh|cut} someone"), InlineData("truncated", "{A.hex|cut}")]
    [InlineData("truncated", "e: AQAB\nn: {A.n|cut}")]
    [InlineData("an age key",
        "# public key: age1...\nAGE-SECRET-KEY-1QQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQ")]
    [InlineData("OpenPGP", "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmQENBF\n=abcd\n-----END PGP PUBLIC KEY BLOCK-----")]
    [InlineData("encrypted file", "age-encryption.org/v1\n"), InlineData("path", "keys/server.pem")]
    [InlineData("fingerprint", "2048 SHA256:abc me (RSA)")]
    [InlineData("web page", "<!DOCTYPE html><html>Not found</html>"), InlineData("hex", "Modulus={A.nhex}")]
    [InlineData("no public exponent", """{"kty": "RSA", "n": "{A.n}"}""")]
    [InlineData("twice", """{"kty": "RSA", "n": "{A.n}", "n": "{B.n}", "e": "AQAB"}""")]
    [InlineData("decimal, hex or base64", """{"n": "{A.nhex}", "e": "11"}""")]
    public void IsNamed(string cause, string template) =>
        Assert.Contains(cause, Assert.Throws<RsaKeyException>(() => RsaKeyFile.Load(Fill(template))).Message);

    [Theory, InlineData('1'), InlineData('2'), InlineData('3')]
    public void CngBlobLoads(char kind)
    {
        RSAParameters key = Numbers('A');
        int prime = kind == '1' ? 0 : 128;
        byte[][] numbers = [key.Exponent, key.Modulus, key.P, key.Q, key.DP, key.DQ, key.InverseQ, key.D];
        byte[] blob =
        [
            .. "RSA"u8, (byte)kind, .. ((int[])[2048, 3, 256, prime, prime]).SelectMany(BitConverter.GetBytes),
            .. numbers.Take(1 << (kind - '0')).SelectMany(number => number),
        ];
        using RsaKeyFile file = RsaKeyFile.Load(blob);
        KeyFixtures.AssertSame(
            kind == '1' ? new() { Modulus = key.Modulus, Exponent = key.Exponent } : key,
            file.PrivateKey?.ToParameters() ?? file.PublicKey.ToParameters());
        Assert.Equal(RsaKeyProblem.Malformed, KeyFixtures.Refusal(blob[..^1]));
    }

    [Theory]
    [InlineData("{A.private}"), InlineData("{A.private|line}"), InlineData("{A.private|base64}")]
    [InlineData("{A.private|body}"), InlineData("{A.hex}")]
    public void AKeyGivenAsAPathIsNotRepeated(string template)
    {
        string text = Fill(template);
        string shown = Assert.ThrowsAny<IOException>(() => RsaPrivateKey.LoadFile(text)).ToString();
        Assert.Contains("pass a key's text to Load", shown);
        Assert.DoesNotContain(text[500..512], shown);
        Assert.Contains("not repeated", Assert.Throws<IOException>(() => PendingFile.Create(text)).Message);
    }

    [Fact]
    public void APasswordThatUtf8CannotHoldLocksNothing() =>
        Assert.Throws<ArgumentException>("password", () => TestKeys.Create(1024).Export(password: "pass\uD800"));
}
