using System.Buffers.Text;
using System.Security.Cryptography;
using System.Security.Cryptography.Pkcs;
using System.Security.Cryptography.X509Certificates;
using System.Security.Cryptography.Xml;
using System.Text;
using System.Xml;
using GpuRsa.Tests.Keys;
using Microsoft.IdentityModel.JsonWebTokens;
using Microsoft.IdentityModel.Tokens;
using Org.BouncyCastle.Cms;
using Org.BouncyCastle.Security;
using Org.BouncyCastle.X509;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialStandIn() : StandInSuite(TestEngines.Sequential);

public sealed class MulticoreStandIn() : StandInSuite(TestEngines.Multicore);

/// <summary>Real clients of the framework's <see cref="RSA"/>, given ours.</summary>
public abstract class StandInSuite(RsaEngine engine)
{
    [Theory, InlineData(SecurityAlgorithms.RsaSha256), InlineData(SecurityAlgorithms.RsaSsaPssSha256)]
    public async Task IdentityModelIssuesAndValidatesTokens(string algorithm)
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA ours = engine.AsRSA(key), platform = TestKeys.Platform(2048);
        JsonWebTokenHandler handler = new();
        string token = handler.CreateToken("""{"sub":"one"}""", new SigningCredentials(Uncached(ours), algorithm));
        int dot = token.LastIndexOf('.');
        RSASignaturePadding padding =
            algorithm == SecurityAlgorithms.RsaSha256 ? RSASignaturePadding.Pkcs1 : RSASignaturePadding.Pss;
        byte[] signed = Encoding.ASCII.GetBytes(token[..dot]);
        byte[] signature = Base64Url.DecodeFromChars(token.AsSpan(dot + 1));
        Assert.True(platform.VerifyData(signed, signature, HashAlgorithmName.SHA256, padding));

        const string Claims = """{"sub":"two","iss":"us","aud":"you"}""";
        string theirs = handler.CreateToken(Claims, new SigningCredentials(Uncached(platform), algorithm));
        TokenValidationParameters rules = new()
        {
            IssuerSigningKey = Uncached(engine.AsRSA(key.PublicKey)),
            ValidIssuer = "us",
            ValidAudience = "you",
            RequireExpirationTime = false,
        };
        Assert.True((await handler.ValidateTokenAsync(theirs, rules)).IsValid);
        string spliced = theirs[..theirs.LastIndexOf('.')] + token[dot..];
        Assert.False((await handler.ValidateTokenAsync(spliced, rules)).IsValid);
    }

    [Theory, InlineData(true), InlineData(false)]
    public void CertificateRequestSignsACertificate(bool pss)
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA ours = engine.AsRSA(key), platform = TestKeys.Platform(2048);
        RSASignaturePadding padding = pss ? RSASignaturePadding.Pss : RSASignaturePadding.Pkcs1;
        CertificateRequest request = new("CN=example", ours, HashAlgorithmName.SHA256, padding);
        DateTimeOffset now = DateTimeOffset.UtcNow;
        using X509Certificate2 certificate = request.CreateSelfSigned(now, now.AddDays(1));
        Assert.True(new X509CertificateParser().ReadCertificate(certificate.RawData).IsSignatureValid(
            PublicKeyFactory.CreateKey(platform.ExportSubjectPublicKeyInfo())));
    }

    [Theory, InlineData(true), InlineData(false)]
    public void ASignatureGeneratorSignsACertificateWithoutCopyingTheKey(bool pss)
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA ours = new Unexportable(engine.AsRSA(key)), platform = TestKeys.Platform(2048);
        using X509Certificate2 certificate =
            SelfSigned(ours, pss ? RSASignaturePadding.Pss : RSASignaturePadding.Pkcs1);
        Assert.False(certificate.HasPrivateKey);
        new X509CertificateParser().ReadCertificate(certificate.RawData).Verify(
            PublicKeyFactory.CreateKey(platform.ExportSubjectPublicKeyInfo()));

        CertificateRequest request = new("CN=example", ours, HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
        Assert.Throws<InvalidOperationException>(() =>
            request.CreateSelfSigned(DateTimeOffset.UtcNow, DateTimeOffset.UtcNow.AddDays(1)));
        Assert.Equal("CN=example", CertificateRequest.LoadSigningRequest(
            request.CreateSigningRequest(), HashAlgorithmName.SHA256).SubjectName.Name);
    }

    [Theory, InlineData(true), InlineData(false)]
    public void SignedCmsSignsWithoutCopyingTheKey(bool pss)
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA ours = new Unexportable(engine.AsRSA(key));
        using X509Certificate2 certificate = SelfSigned(ours, RSASignaturePadding.Pkcs1);
        SignedCms message = new(new ContentInfo([1, 2, 3]));
        RSASignaturePadding padding = pss ? RSASignaturePadding.Pss : RSASignaturePadding.Pkcs1;
        message.ComputeSignature(new(SubjectIdentifierType.IssuerAndSerialNumber, certificate, ours, padding)
        {
            IncludeOption = X509IncludeOption.EndCertOnly,
        });

        SignerInformation signer = Assert.Single(new CmsSignedData(message.Encode()).GetSignerInfos().GetSigners());
        Assert.True(signer.Verify(new X509CertificateParser().ReadCertificate(certificate.RawData)));
    }

    [Fact]
    public void EnvelopedCmsOpensPkcs1OnlyWithImplicitRejection()
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA strict = engine.AsRSA(key);
        using RSA lenient = new Unexportable(engine.AsRSA(key, pkcs1ImplicitRejection: true));
        using X509Certificate2 certificate = SelfSigned(strict, RSASignaturePadding.Pkcs1);
        EnvelopedCms sent = new(new ContentInfo([1, 2, 3])), received = new();
        sent.Encrypt(new CmsRecipient(certificate, RSAEncryptionPadding.Pkcs1));
        received.Decode(sent.Encode());

        CryptographicException refusal =
            Assert.ThrowsAny<CryptographicException>(() => received.Decrypt(received.RecipientInfos[0], strict));
        Assert.Contains("AsRSA(key, pkcs1ImplicitRejection: true)", refusal.Message, StringComparison.Ordinal);
        received.Decrypt(received.RecipientInfos[0], lenient);
        Assert.Equal([1, 2, 3], received.ContentInfo.Content);
    }

    [Fact]
    public void BadPkcs1PaddingGivesTheEnginesSubstitute()
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA ours = engine.AsRSA(key, pkcs1ImplicitRejection: true);
        byte[] bad = [0, .. Enumerable.Repeat((byte)7, 255)];
        using RsaBatch expected = engine.Decrypt(key, RsaBatch.From([bad]), EncryptionPadding.Pkcs1ImplicitRejection);
        Assert.Equal(expected[0], ours.Decrypt(bad, RSAEncryptionPadding.Pkcs1));
    }

    [Fact]
    public void SignedXmlSignsAndChecksAsThePlatformDoes()
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA ours = new Unexportable(engine.AsRSA(key)), onlyPublic = engine.AsRSA(key.PublicKey);
        using RSA platform = TestKeys.Platform(2048);
        string signed = Sign(platform);
        Assert.Equal(signed, Sign(ours));
        Assert.True(Check(signed));
        Assert.False(Check(signed.Replace(">ten<", ">six<", StringComparison.Ordinal)));

        static string Sign(RSA rsa)
        {
            XmlDocument document = Parse("<order>ten</order>");
            SignedXml signature = new(document) { SigningKey = rsa };
            Reference whole = new("");
            whole.AddTransform(new XmlDsigEnvelopedSignatureTransform());
            signature.AddReference(whole);
            signature.KeyInfo.AddClause(new RSAKeyValue(rsa));
            signature.ComputeSignature();
            document.DocumentElement.AppendChild(signature.GetXml());
            return document.OuterXml;
        }

        bool Check(string text)
        {
            XmlDocument document = Parse(text);
            SignedXml signature = new(document);
            signature.LoadXml((XmlElement)document.DocumentElement.LastChild);
            return signature.CheckSignature(onlyPublic);
        }

        static XmlDocument Parse(string text)
        {
            XmlDocument document = new();
            document.LoadXml(text);
            return document;
        }
    }

    [Fact]
    public void BehavesLikeAnRsaObject()
    {
        using RsaPrivateKey key = TestKeys.Create(1025);
        using RSA platform = TestKeys.Platform(1025);
        using RSA ours = engine.AsRSA(key);
        using RSA onlyPublic = engine.AsRSA(key.PublicKey);
        RSAEncryptionPadding oaep = RSAEncryptionPadding.OaepSHA256;
        Assert.Equal(1025, ours.KeySize);
        Assert.Equal(platform.ExportSubjectPublicKeyInfo(), ours.ExportSubjectPublicKeyInfo());
        Assert.Equal([1, 2], platform.Decrypt(onlyPublic.Encrypt([1, 2], oaep), oaep));
        byte[] ciphertext = platform.Encrypt([0, 3], oaep), buffer = new byte[2];
        Assert.False(ours.TryDecrypt(ciphertext, new byte[1], oaep, out _));
        Assert.Equal(2, ours.Decrypt(ciphertext, buffer, oaep));
        Assert.Equal([0, 3], buffer);

        Assert.Throws<CryptographicException>(() => ours.Decrypt(ciphertext.Flipped(^1), oaep));
        Assert.Throws<CryptographicException>(() => ours.Encrypt(new byte[64], oaep));
        Assert.Throws<CryptographicException>(() =>
            ours.SignHash(new byte[20], HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
        Assert.Throws<CryptographicException>(() => onlyPublic.Decrypt(ciphertext, oaep));
        Assert.Throws<CryptographicException>(() => onlyPublic.ExportParameters(includePrivateParameters: true));
        Assert.Throws<CryptographicException>(() => ours.KeySize = 2048);
        Assert.Throws<NotSupportedException>(() => ours.ImportParameters(TestKeys.Parameters(1024)));

        ours.Dispose();
        Assert.Throws<ObjectDisposedException>(() => ours.Decrypt(ciphertext, oaep));
        Assert.Equal([0, 3], engine.AsRSA(key).Decrypt(ciphertext, oaep));
    }

    /// <summary>The library's shared cache would hand one object's provider to another with the same key.</summary>
    private static RsaSecurityKey Uncached(RSA rsa) =>
        new(rsa) { CryptoProviderFactory = new() { CacheSignatureProviders = false } };

    private static X509Certificate2 SelfSigned(RSA rsa, RSASignaturePadding padding)
    {
        CertificateRequest request = new("CN=example", rsa, HashAlgorithmName.SHA256, padding);
        DateTimeOffset now = DateTimeOffset.UtcNow;
        X509SignatureGenerator generator = X509SignatureGenerator.CreateForRSA(rsa, padding);
        return request.Create(request.SubjectName, generator, now.AddDays(-1), now.AddDays(1), [1]);
    }

    /// <summary>Passes calls on, and throws if one asks for the private numbers.</summary>
    private sealed class Unexportable(RSA inner) : RSA
    {
        public override int KeySize => inner.KeySize;

        public override RSAParameters ExportParameters(bool includePrivateParameters) => includePrivateParameters
            ? throw new InvalidOperationException("The key was copied.")
            : inner.ExportParameters(false);

        public override void ImportParameters(RSAParameters parameters) => inner.ImportParameters(parameters);

        public override byte[] Decrypt(byte[] data, RSAEncryptionPadding padding) => inner.Decrypt(data, padding);

        public override byte[] SignHash(byte[] hash, HashAlgorithmName hashAlgorithm, RSASignaturePadding padding) =>
            inner.SignHash(hash, hashAlgorithm, padding);

        public override bool VerifyHash(
            byte[] hash, byte[] signature, HashAlgorithmName hashAlgorithm, RSASignaturePadding padding) =>
            inner.VerifyHash(hash, signature, hashAlgorithm, padding);
    }
}
