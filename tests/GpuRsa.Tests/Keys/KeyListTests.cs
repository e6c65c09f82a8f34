using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using CsCheck;
using static GpuRsa.Tests.Keys.ListedKeys;

namespace GpuRsa.Tests.Keys;

/// <summary>The keys used are the keys named.</summary>
public sealed class KeyListTests
{
    private static readonly string[] Forms =
    [
        "{_.ssh} someone@example.com", "{_.pem}", "{_.private}", "{_.by_}", "{_.jwk}", "{_.xml}",
        "{_.der}", "{_.blob}", "{_.hex}",
        "{_.pem|line}", "{_.pem|base64}", "{_.pem|json}", "{_.pem|body}", "KEY=\"{_.pem|escaped}\"",
        "---- BEGIN SSH2 PUBLIC KEY ----\nComment: \"a\\\nb\"\n{_.blob|wrap70}\n---- END SSH2 PUBLIC KEY ----",
    ];

    public static TheoryData<string> EachForm => [.. Forms];

    [Theory, MemberData(nameof(EachForm))]
    public void EveryFormIsFoundBeforeEveryOther(string first) =>
        Assert.All(
            Forms, second => Assert.Equal("AB", Names($"{first.Replace('_', 'A')}\n{second.Replace('_', 'B')}\n")));

    [Theory, MemberData(nameof(EachForm))]
    public void NoFormIsFoundInACommentOrOnARevokedLine(string form)
    {
        string[] lines = Fill(form.Replace('_', 'B')).Split('\n');
        foreach (string mark in (string[])["# ", "#", "  // ", "; ", "REM "])
            Assert.Equal("A", Names($"{mark}{string.Join($"\n{mark}", lines)}\n{{A.ssh}}"));
        string dead = string.Join('\n', lines);
        Assert.Equal("A", Names($"<!-- {dead} -->\n/* {dead} */\n{{A.pem}}"));
        Assert.Equal("A", Names($"{{A.ssh}} # was {string.Join(' ', lines)}"));
        Assert.Equal("A", Names($"{{B.pem}}\n@revoked * {dead}\n{{A.ssh}}"));
    }

    [Theory, MemberData(nameof(EachForm))]
    public void NoSlipOfOneCharacterDropsAnEntry(string form)
    {
        string entry = Fill(form.Replace('_', 'B')), other = Fill("{A.pem}");
        Gen<int> position =
            Gen.OneOf(Gen.Int[0, 60], Gen.Int[entry.Length - 40, entry.Length - 1], Gen.Int[0, entry.Length - 1]);
        var slips = Gen.Select(position, Gen.Int[0, 1], Gen.OneOf(["", " ", "\n", "x", "*", "-", "\""]));
        PCG random = new(1, 2026);
        for (int i = 0; i < HostileKeyTests.Mutations / 10; i++)
        {
            (int at, int removed, string added) = slips.Generate(random, null, out _);
            string slipped = entry.Remove(at, removed).Insert(at, added);
            int count = 2;
            Exception refusal = Record.Exception(() => count = RsaKeyList.Load($"{other}\n{slipped}\n").Count);
            Assert.True(refusal is null or RsaKeyException && count >= 2, slipped);
        }
    }

    [Theory]
    [InlineData("A", "{A.byC}\n{C.root}"), InlineData("A", "{C.root}\n{A.byC}")]
    [InlineData("A", "{B.byC}\n{A.byB}\n{C.root}")]
    [InlineData("AB", "{A.byC}\n{B.byC}"), InlineData("AB", "{A.byC}\n{C.root}\n{B.byC}\n{C.root}")]
    [InlineData("AB", "{A.root}\n{B.root}")]
    [InlineData("AB", "{A.namesake}\n{B.namesake}"), InlineData("AB", "{A.byC}\n{B.namesake}\n{C.root}")]
    [InlineData("AC", "{A.byC}\n{C.root}\n{C.ssh}")]
    [InlineData("A", "{A.byC}\n{A.private}\n{C.root}"), InlineData("A", "{A.ssh}\n{A.pem}\n{A.jwk}")]
    [InlineData("AB", "{A.ssh} a@example.com{B.ssh} b@example.com"), InlineData("BA", "{B.ssh}{A.ssh}")]
    [InlineData("AB", "{A.ssh}{B.ssh}")]
    [InlineData("AB", "{A.pem}{B.pem}"), InlineData("AB", "{A.ssh}{B.pem}"), InlineData("AB", "{A.jwk}{B.jwk}")]
    [InlineData("AB", "[{A.jwk},{B.jwk}]")]
    [InlineData("AB", "{A.ssh}\n\uFEFFssh-rsa\u00A0{B.blob}"), InlineData("AB", "keys = [\"{A.ssh} a\", '{B.ssh}']")]
    [InlineData("AB", "Key #1: {A.pem}\nKey #2: {B.pem}")]
    [InlineData("AB", "keys:\n  - {A.ssh} CORP\\nick\n  - {B.ssh}\n  # - {C.ssh}")]
    [InlineData("AB", "{A.ssh|wrap64}\n{B.ssh|wrap72} b")]
    [InlineData("A", "command=\"echo {B.ssh} \\\" # x\",no-pty {A.ssh}")]
    [InlineData("A", "KEYS=\"# {B.ssh}\\n{A.ssh}\\n#{C.ssh}\"")]
    [InlineData("A", "{\"_comment\": \"was {B.ssh}\", \"revoked\": [{C.jwk}], \"key\": {A.pem|json}}")]
    [InlineData("A", "@cert-authority * {A.ssh}")]
    [InlineData("A", "[{\"key\": \"{B.ssh}\", \"revoked\": true}, {\"key\": \"{A.ssh}\", \"revoked\": false}]")]
    [InlineData("A", "{\"list\": \"# {B.pem|line}\\n@revoked * {C.ssh}\\n{A.ssh}\"}")]
    [InlineData("A", "{\"keys\": [\n// {B.jwk},\n{A.jwk}]}")]
    [InlineData("AB", "keys:\n- kty: RSA\n  n: {A.n}\n  e: AQAB\n- e: AQAB\n  kty: RSA\n  n: {B.n}")]
    [InlineData("AB", "-----BEGIN PUBLIC KEY-----\n{A.pem|body}\n{B.pem|body}\n-----END PUBLIC KEY-----")]
    [InlineData("AB", "{A.trusted}\n{B.pem}")]
    [InlineData("AB", "{A.pem}\n/*.example.com\n{B.pem}\n/home/*/x")]
    [InlineData("A", "/* title\n{A.pem}")]
    [InlineData("A", "{A.ssh} alice <!-- laptop")]
    [InlineData("A", "<#\n{B.pem}\n#>\n{A.pem}")]
    [InlineData("A", "{A.ssh}\n--{B.ssh}")]
    [InlineData("A", """key = "{A.ssh}"; /* old: "{B.ssh}" */""")]
    [InlineData("A", """key = "{A.ssh}"; //old = "{B.ssh}";""")]
    [InlineData("AB", "v=DKIM1 ; p={A.der}\nv=DKIM1 ; p={B.der}")]
    [InlineData("AB", "{A.ssh} alice{B.pem}")]
    [InlineData("AB", "{A.pem}\nKey #2: {B.pem}")]
    [InlineData("AB", """{"a": "{A.ssh}", "note": "x -- y ; z", "b": "{B.ssh}"}""")]
    [InlineData("AB", """{"{A.ssh}": "alice", "{B.ssh}": "bob"}""")]
    [InlineData("A", """[{A.jwk}, {"kty": "RSA", "n": "{B.n}", "e": "AQAB", "revoked": {"revoked_at": 1}}]""")]
    [InlineData("A", """[{"Key": "{A.ssh}", "Revoked": false}, {"Key": "{B.ssh}", "Revoked": true}]""")]
    [InlineData("A", """{"key": "{A.ssh}", "revoked": [], "revoked_at": null}""")]
    [InlineData("A", "revoked:\nkeys:\n- key: {A.ssh}\n  revoked: false\nrevoked_keys: []")]
    [InlineData("A", "The old key was revoked: use this.\n{A.pem}")]
    [InlineData("AB", "alice.pem\n{A.pem}\nbob.pem\n{B.pem}")]
    [InlineData("A", "KEY={A.der}\nCA=ca.pem")]
    [InlineData("AB", "{A.v1root}\n{B.v1root}")]
    [InlineData("A", "{A.pem}\nSHA2-512(m)= {A.digest}\n{B.digest}  m")]
    [InlineData("A", "{A.pem}\n{A.signature|wrap76}")]
    [InlineData("A", "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n- -----BEGIN PUBLIC KEY-----\n"
        + "{A.pem|body}\n- -----END PUBLIC KEY-----")]
    public void TheEntriesAre(string names, string template) => Assert.Equal(names, Names(template));

    [Theory]
    [InlineData(2, "Ed25519", "{A.ssh}\n" + Ed25519), InlineData(1, "Ed25519", Ed25519 + "\n{A.pem}")]
    [InlineData(2, "truncated", "{A.ssh}\n{B.ssh|cut}")]
    [InlineData(3, "an age key", "{A.ssh}\n\nage1qqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqqq")]
    [InlineData(2, "no END line", "{A.ssh}\n{B.pem|cut}"), InlineData(1, "no END line", "{B.pem|cut}\n{A.pem}")]
    [InlineData(2, "truncated", "{A.ssh}\n{B.jwk|cut}")]
    [InlineData(7, "in a comment", "{A.ssh}\n# {B.pem}"), InlineData(2, "truncated", "{A.ssh}\n{B.der|cut}")]
    [InlineData(2, "start is lost", "{A.ssh}\nbob: {B.der|headless}")]
    [InlineData(2, "No key", "{A.ssh}\nbob to follow\n{B.ssh}"), InlineData(2, "No key", "{A.ssh}\nbob.pub")]
    [InlineData(1, "No key", "@revoked\n{B.pem}\n{A.pem}")]
    [InlineData(1, "more than one", "{A.ssh} replaces {B.ssh}"), InlineData(2, "quoted", "{A.ssh}\n{B.pem|each > _}")]
    [InlineData(2, "authority", "{A.ssh}\n@cert-authority * {B.ssh}")]
    [InlineData(1, "issuer", "{C.root}\n{A.byB}"), InlineData(1, "issuer", "{C.root}\n{A.private}")]
    [InlineData(2, "even", "{A.ssh}\n{\"kty\":\"RSA\",\"n\":\"{B.n}A\",\"e\":\"AQAB\"}")]
    [InlineData(3, "base64", "{\"keys\": [\n{A.jwk},\n{\"kty\":\"RSA\",\"n\":\"*{B.n}\",\"e\":\"AQAB\"}]}")]
    [InlineData(1, "goes on", "-----BEGIN PUBLIC KEY-----\n{A.der}{A.signature}\n-----END PUBLIC KEY-----")]
    [InlineData(2, "never closed", "{A.ssh} alice <!-- laptop\n{B.ssh} bob")]
    [InlineData(3, "never closed", "/* old\n{B.der}\n{A.ssh}")]
    [InlineData(1, "revoked", """{"keys": [{A.jwk}, {B.jwk}], "revoked": [{"kid": "B", "revoked_at": 1}]}""")]
    [InlineData(1, "revoked", """{"keys": [{A.jwk}, {B.jwk}], "revoked": ["{B.ssh|cut}"]}""")]
    [InlineData(2, "never closed", "{A.ssh} <!-- laptop\n{B.ssh}\n<!-- end -->")]
    [InlineData(1, "comment", "key={A.der} ; old={B.der}")]
    [InlineData(1, "comment", "key: {A.der} #2023: {B.der}")]
    [InlineData(1, "comment", "{A.ssh} alice, replaces \"{B.ssh}\"")]
    [InlineData(1, "comment", "{A.ssh} was {B.der}")]
    [InlineData(1, "comment", "{A.ssh} was {B.jwk}")]
    [InlineData(1, "start is lost", """{"a": "{A.ssh}", "b": "{B.blob|headless}"}""")]
    [InlineData(2, "damaged", "[\"{A.ssh}\",\n\"{B.signature}\"]")]
    [InlineData(1, "name of a member", """{"owner": "{A.ssh}", "others": {"{B.ssh}": "bob"}}""")]
    [InlineData(1, "inside another", """{"kty": "RSA", "n": "{A.n}", "e": "AQAB", "next": {B.jwk}}""")]
    [InlineData(2, "revoked", "{\"active\": \"{A.ssh}\"\n\"revoked\": [\"{B.ssh}\"]}")]
    [InlineData(2, "revoked", "{\"keys\": [{A.jwk}, {B.jwk}],\n\"revoked\": [\"B\"]}")]
    [InlineData(1, "revoked", """{"keys": [{A.jwk}, {B.jwk}], "revoked": [{C.jwk}, "B"]}""")]
    [InlineData(1, "revoked", """{"keys": [{A.jwk}, {B.jwk}], "states": [{"kid": "B", "revoked": true}]}""")]
    [InlineData(1, "revoked", """[{A.jwk}, {"key": {B.jwk}, "status": "REVOKED"}]""")]
    [InlineData(3, "revoked", "keys:\n  - {A.ssh}\nrevoked:\n  - {B.ssh}")]
    [InlineData(3, "revoked", "- key: {A.ssh}\n- key: {B.ssh}\n  revoked: true")]
    [InlineData(2, "revoked", "a={A.der}\n[revoked]\nb={B.der}")]
    [InlineData(1, "issuer", "{C.v1root}\n{A.byB}")]
    [InlineData(2, "No key", "{A.pem|line}\nbob.pub")]
    [InlineData(1, "No key", "bob.pub\nalice.pub\n{A.pem}")]
    [InlineData(2, "damaged", "{A.pem|line}\n{B.hex|headless|headless}")]
    public void AnEntryThatCannotBeUsedIsRefusedWithItsLine(int line, string cause, string template)
    {
        RsaKeyException refusal = Assert.Throws<RsaKeyException>(() => RsaKeyList.Load(Fill(template)));
        Assert.Contains(cause, refusal.Message);
        Assert.Equal(line, refusal.Line);
    }

    [Theory]
    [InlineData("{A.ssh}\n{B.pem}"), InlineData("{A.byC}\n{B.byC}"), InlineData("{A.byA}\n{B.pem}")]
    [InlineData("{A.private}\n{B.ssh}")]
    [InlineData("{A.ssh}\n{B.pem|cut}"), InlineData("# {A.pem|line}"), InlineData("@revoked * {A.ssh}")]
    [InlineData("{A.byB}\n{B.byA}"), InlineData("key: {A.ssh}\nrevoked: true")]
    public void OnePublicKeyIsNeverPickedFromSeveralOrFromNone(string template) =>
        Assert.Throws<RsaKeyException>(() => RsaPublicKey.Load(Fill(template)));

    [Fact]
    public void APrivateKeyIsChosenOverCertificatesButNotOverAnotherThatIsLocked()
    {
        Assert.Equal("A", NameOf(RsaPrivateKey.Load(Fill("{B.root}\n{C.root|cut}\n{A.private}")).PublicKey));
        string both = Fill("{A.private}\n") + KeyFixtures.Text("foreign/private.dek-info");
        Assert.Equal(
            RsaKeyProblem.PasswordRequired, Assert.Throws<RsaKeyException>(() => RsaPrivateKey.Load(both)).Problem);
        Assert.Equal(2, RsaKeyList.Load(both, KeyFixtures.Password).Count(key => key.PrivateKey is not null));
    }

    [Fact]
    public void AnIssuerOfAnotherAlgorithmIsStillOnlyAnIssuer()
    {
        Wine.Skip("Wine cannot make the ECDSA issuer.");
        using ECDsa curve = ECDsa.Create(ECCurve.NamedCurves.nistP256);
        using RSA leafKey = RSA.Create(Numbers('A'));
        X509SignatureGenerator signer = X509SignatureGenerator.CreateForECDsa(curve);
        string Issue(CertificateRequest request) =>
            request.Create(
                new("CN=root"), signer, DateTimeOffset.UnixEpoch, DateTimeOffset.UnixEpoch, [1]).ExportCertificatePem();

        string root = Issue(new("CN=root", curve, HashAlgorithmName.SHA256));
        Assert.Equal(
            "A", Names(root + Issue(new("CN=leaf", leafKey, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1))));
    }

    [Fact]
    public void BundlesAndJoinedBinaryFilesAreListsToo()
    {
        Wine.Skip("Wine cannot export the bundles.");
        X509Certificate2Collection bundle = [Certificate('C', 'C'), Certificate('A', 'C'), Certificate('B', 'C')];
        byte[] first = Certificate('A', 'A').RawData, second = Encoding.ASCII.GetBytes(Fill("{B.ssh}"));
        byte[][] inputs =
        [
            bundle.Export(X509ContentType.Pkcs7), Encoding.ASCII.GetBytes(
                bundle.ExportPkcs7Pem()), bundle.Export(X509ContentType.Pkcs12),
            [.. first, .. Certificate('B', 'B').RawData], [.. first, .. second],
        ];
        Assert.All(inputs, input =>
            Assert.Equal(["A", "B"], RsaKeyList.Load(input).Select(key => NameOf(key.PublicKey)).Order()));

        Assert.Contains(
            "binary", Assert.Throws<RsaKeyException>(() => RsaKeyList.Load([.. second, 10, .. first])).Message);
        byte[] wide =
            [0xFF, 0xFE, .. Encoding.Unicode.GetBytes(Fill("{A.ssh}\n")),
                .. Encoding.ASCII.GetBytes(Fill("{C.ssh}\n"))];
        Assert.Contains("encoding", Assert.Throws<RsaKeyException>(() => RsaKeyList.Load(wide)).Message);
    }

    private static string Names(string template) =>
        string.Concat(RsaKeyList.Load(Fill(template)).Select(key => NameOf(key.PublicKey)));
}
