using System.Formats.Asn1;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;

namespace CertificateAuthority;

/// <summary>
/// Writes RFC 5280's certificate in two steps: the body, and then the body with its signature.
/// <see cref="CertificateRequest"/> signs as it builds, one at a time. Building first lets one call sign a whole batch.
/// </summary>
internal static class DeviceCertificate
{
    private const string Sha256WithRsa = "1.2.840.113549.1.1.11";
    private const string ClientAuthentication = "1.3.6.1.5.5.7.3.2";

    /// <summary>What every certificate of one issuer has.</summary>
    public static X509Extension[] Extensions(X509Certificate2 issuer) =>
    [
        X509BasicConstraintsExtension.CreateForEndEntity(critical: true),
        new X509KeyUsageExtension(X509KeyUsageFlags.DigitalSignature, critical: true),
        new X509EnhancedKeyUsageExtension([new(ClientAuthentication)], critical: false),
        AuthorityKeyId(issuer),
    ];

    public static X509Extension AuthorityKeyId(X509Certificate2 issuer) => X509AuthorityKeyIdentifierExtension
        .CreateFromCertificate(issuer, includeKeyIdentifier: true, includeIssuerAndSerial: false);

    /// <summary>The part that is signed. It is valid for a year, and its serial number has 128 random bits.</summary>
    public static byte[] Body(
        string device, byte[] publicKeyInfo, X500DistinguishedName issuer, X509Extension[] extensions)
    {
        X500DistinguishedNameBuilder subject = new();
        subject.AddCommonName(device);
        AsnWriter writer = new(AsnEncodingRules.DER);
        using (writer.PushSequence())
        {
            using (writer.PushSequence(new(TagClass.ContextSpecific, 0)))
                writer.WriteInteger(2); // Version 3.
            byte[] serial = [1, .. RandomNumberGenerator.GetBytes(16)]; // DER allows no leading zero.
            writer.WriteIntegerUnsigned(serial);
            WriteAlgorithm(writer);
            writer.WriteEncodedValue(issuer.RawData);
            using (writer.PushSequence())
            {
                writer.WriteUtcTime(DateTimeOffset.UtcNow.AddMinutes(-5), twoDigitYearMax: 2049);
                writer.WriteUtcTime(DateTimeOffset.UtcNow.AddYears(1), twoDigitYearMax: 2049);
            }
            writer.WriteEncodedValue(subject.Build().RawData);
            writer.WriteEncodedValue(publicKeyInfo);
            using (writer.PushSequence(new(TagClass.ContextSpecific, 3)))
            using (writer.PushSequence())
                Array.ForEach(extensions, extension => WriteExtension(writer, extension));
        }
        return writer.Encode();
    }

    public static string Pem(ReadOnlySpan<byte> body, ReadOnlySpan<byte> signature)
    {
        AsnWriter writer = new(AsnEncodingRules.DER);
        using (writer.PushSequence())
        {
            writer.WriteEncodedValue(body);
            WriteAlgorithm(writer);
            writer.WriteBitString(signature);
        }
        return PemEncoding.WriteString("CERTIFICATE", writer.Encode());
    }

    private static void WriteAlgorithm(AsnWriter writer)
    {
        using (writer.PushSequence())
        {
            writer.WriteObjectIdentifier(Sha256WithRsa);
            writer.WriteNull();
        }
    }

    private static void WriteExtension(AsnWriter writer, X509Extension extension)
    {
        using (writer.PushSequence())
        {
            writer.WriteObjectIdentifier(extension.Oid!.Value!);
            if (extension.Critical)
                writer.WriteBoolean(true);
            writer.WriteOctetString(extension.RawData);
        }
    }
}
