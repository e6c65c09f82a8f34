using System.Buffers.Text;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text;
using GpuRsa.Tests.Keys;
using Microsoft.IdentityModel.JsonWebTokens;
using Microsoft.IdentityModel.Tokens;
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
        RSASignaturePadding padding = algorithm == SecurityAlgorithms.RsaSha256 ? RSASignaturePadding.Pkcs1 : RSASignaturePadding.Pss;
        Assert.True(platform.VerifyData(Encoding.ASCII.GetBytes(token[..dot]), Base64Url.DecodeFromChars(token.AsSpan(dot + 1)), HashAlgorithmName.SHA256, padding));

        string theirs = handler.CreateToken("""{"sub":"two","iss":"us","aud":"you"}""", new SigningCredentials(Uncached(platform), algorithm));
        TokenValidationParameters rules = new()
        {
            IssuerSigningKey = Uncached(engine.AsRSA(key.PublicKey)),
            ValidIssuer = "us",
            ValidAudience = "you",
            RequireExpirationTime = false,
        };
        Assert.True((await handler.ValidateTokenAsync(theirs, rules)).IsValid);
        Assert.False((await handler.ValidateTokenAsync(theirs[..theirs.LastIndexOf('.')] + token[dot..], rules)).IsValid);
    }

    [Theory, InlineData(true), InlineData(false)]
    public void CertificateRequestSignsACertificate(bool pss)
    {
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA ours = engine.AsRSA(key), platform = TestKeys.Platform(2048);
        CertificateRequest request = new("CN=example", ours, HashAlgorithmName.SHA256, pss ? RSASignaturePadding.Pss : RSASignaturePadding.Pkcs1);
        using X509Certificate2 certificate = request.CreateSelfSigned(DateTimeOffset.UtcNow, DateTimeOffset.UtcNow.AddDays(1));
        Assert.True(new X509CertificateParser().ReadCertificate(certificate.RawData).IsSignatureValid(PublicKeyFactory.CreateKey(platform.ExportSubjectPublicKeyInfo())));
    }

    [Fact]
    public void BehavesLikeAnRsaObject()
    {
        using RsaPrivateKey key = TestKeys.Create(1025);
        using RSA platform = TestKeys.Platform(1025), ours = engine.AsRSA(key), onlyPublic = engine.AsRSA(key.PublicKey);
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
        Assert.Throws<CryptographicException>(() => ours.SignHash(new byte[20], HashAlgorithmName.SHA256, RSASignaturePadding.Pss));
        Assert.Throws<CryptographicException>(() => onlyPublic.Decrypt(ciphertext, oaep));
        Assert.Throws<CryptographicException>(() => onlyPublic.ExportParameters(includePrivateParameters: true));
        Assert.Throws<CryptographicException>(() => ours.KeySize = 2048);
        Assert.Throws<NotSupportedException>(() => ours.ImportParameters(TestKeys.Parameters(1024)));

        ours.Dispose();
        Assert.Throws<ObjectDisposedException>(() => ours.Decrypt(ciphertext, oaep));
        Assert.Equal([0, 3], engine.AsRSA(key).Decrypt(ciphertext, oaep));
    }

    /// <summary>The library's shared cache would hand one object's provider to another with the same key.</summary>
    private static RsaSecurityKey Uncached(RSA rsa) => new(rsa) { CryptoProviderFactory = new() { CacheSignatureProviders = false } };
}
