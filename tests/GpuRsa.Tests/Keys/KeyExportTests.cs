using System.Security.Cryptography;
using Microsoft.IdentityModel.Tokens;
using static GpuRsa.Tests.Keys.KeyFixtures;

namespace GpuRsa.Tests.Keys;

public sealed class KeyExportTests
{
    [Theory, InlineData(768), InlineData(2047), InlineData(2048)]
    public void PemAndDerMatchThePlatformBothWays(int bits)
    {
        using RSA platform = TestKeys.Platform(bits);
        using RsaPrivateKey key = RsaPrivateKey.Load(platform.ExportPkcs8PrivateKeyPem());
        Assert.Equal(platform.ExportPkcs8PrivateKeyPem() + "\n", key.ExportText());
        Assert.Equal(platform.ExportRSAPrivateKeyPem() + "\n", key.ExportText(PrivateKeyFormat.Pkcs1Pem));
        Assert.Equal(platform.ExportPkcs8PrivateKey(), key.Export(PrivateKeyFormat.Pkcs8Der));
        Assert.Equal(platform.ExportRSAPrivateKey(), key.Export(PrivateKeyFormat.Pkcs1Der));

        RsaPublicKey half = RsaPublicKey.Load(key.PublicKey.ExportText(PublicKeyFormat.OpenSsh));
        Assert.Equal(platform.ExportSubjectPublicKeyInfoPem() + "\n", half.ExportText());
        Assert.Equal(platform.ExportRSAPublicKeyPem() + "\n", half.ExportText(PublicKeyFormat.Pkcs1Pem));
        Assert.Equal(platform.ExportSubjectPublicKeyInfo(), half.Export(PublicKeyFormat.SpkiDer));
        Assert.Equal(platform.ExportRSAPublicKey(), half.Export(PublicKeyFormat.Pkcs1Der));
    }

    [Theory, InlineData(2047), InlineData(2048)]
    public void JwkAndXmlAreReadByOthers(int bits)
    {
        using RsaPrivateKey key = TestKeys.Create(bits);
        using RSA platform = RSA.Create();
        platform.FromXmlString(key.ExportText(PrivateKeyFormat.Xml));
        AssertSame(TestKeys.Parameters(bits), platform.ExportParameters(true));

        JsonWebKey jwk = new(key.ExportText(PrivateKeyFormat.Jwk));
        string[] members = [jwk.N, jwk.E, jwk.D, jwk.P, jwk.Q, jwk.DP, jwk.DQ, jwk.QI];
        Assert.Equal(
            Numbers(TestKeys.Parameters(bits)),
            members.Select(text => TestKeys.Number(Base64UrlEncoder.DecodeBytes(text))));
        Assert.False(new JsonWebKey(key.PublicKey.ExportText(PublicKeyFormat.Jwk)).HasPrivateKey);
    }

    [Fact]
    public void EncryptedPkcs8IsReadByThePlatform()
    {
        Wine.SkipForPbkdf2();
        using RsaPrivateKey key = TestKeys.Create(2048);
        using RSA platform = RSA.Create();
        platform.ImportFromEncryptedPem(key.ExportText(password: Password), Password);
        AssertSame(TestKeys.Parameters(2048), platform.ExportParameters(true));
    }

    [Fact]
    public void PasswordIsNeverSilentlyDropped()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        Assert.All(
            [PrivateKeyFormat.Pkcs1Pem, PrivateKeyFormat.Pkcs1Der, PrivateKeyFormat.Jwk, PrivateKeyFormat.Xml],
            format => Assert.Throws<ArgumentException>(() => key.Export(format, Password)));
    }

    [Fact]
    public void KeysGoToAndFromThePlatform()
    {
        using RSA original = TestKeys.Platform(2048);
        using RsaPrivateKey key = RsaPrivateKey.FromRSA(original);
        using RSA copy = key.ToRSA(), half = RsaPublicKey.FromRSA(original).ToRSA();
        AssertSame(TestKeys.Parameters(2048), copy.ExportParameters(true));
        Assert.Equal(original.ExportRSAPublicKey(), half.ExportRSAPublicKey());
        Assert.ThrowsAny<CryptographicException>(() => RsaPrivateKey.FromRSA(half));
    }

    [Fact]
    public void DisposedKeyIsNotExported()
    {
        RsaPrivateKey key = TestKeys.Create(1024);
        key.Dispose();
        Assert.Throws<ObjectDisposedException>(() => key.Export());
        Assert.Equal(TestKeys.Parameters(1024).Modulus, key.PublicKey.ToParameters().Modulus);
    }
}
