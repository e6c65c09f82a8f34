using System.Security.Cryptography;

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
}
