using System.Formats.Asn1;
using System.Security.Cryptography.Pkcs;

namespace GpuRsa.Keys.Formats;

/// <summary>PKCS #12 (RFC 7292): its one private key, or else its first certificate. No key store of the system is touched.</summary>
internal static class PfxKey
{
    private const string Form = "PFX";
    private static readonly Asn1Tag Content = new(TagClass.ContextSpecific, 0);

    public static ParsedKey Read(ReadOnlyMemory<byte> pfx, ReadOnlySpan<char> password)
    {
        PasswordWork work = CountWork(pfx);
        Pkcs12Info info = Pkcs12Info.Decode(pfx, out _, skipCopy: true);
        if (info.IntegrityMode == Pkcs12IntegrityMode.Password && !Verify(info, ref password))
            throw Refuse.Password(password);

        // Keys nearly always lie in the open part, each under its own cipher. The rest is often under RC2, which some systems lack.
        Pkcs12SafeContents[] locked = [.. info.AuthenticatedSafe.Where(safe => safe.ConfidentialityMode == Pkcs12ConfidentialityMode.Password)];
        if (FindKey(info, password, work) is { } key)
            return key;
        foreach (Pkcs12SafeContents safe in locked)
            safe.Decrypt(password);
        return FindKey(info, password, work) ?? FindCertificate(info) ?? throw Refuse.Malformed("No key was recognized: the PFX holds neither a key nor a certificate.");
    }

    /// <summary>Writers spell "no password" in two ways, which the framework tells apart as an empty span and a null one.</summary>
    private static bool Verify(Pkcs12Info info, scoped ref ReadOnlySpan<char> password)
    {
        if (!password.IsEmpty && info.VerifyMac(password))
            return true;
        foreach (string? none in (string?[])["", null])
        {
            if (info.VerifyMac(none))
            {
                password = none;
                return true;
            }
        }
        return false;
    }

    private static IEnumerable<Pkcs12SafeBag> OpenBags(Pkcs12Info info) =>
        info.AuthenticatedSafe.Where(safe => safe.ConfidentialityMode == Pkcs12ConfidentialityMode.None).SelectMany(safe => safe.GetBags());

    private static ParsedKey? FindKey(Pkcs12Info info, ReadOnlySpan<char> password, PasswordWork work) =>
        OpenBags(info).Where(bag => bag is Pkcs12KeyBag or Pkcs12ShroudedKeyBag).Take(2).ToArray() switch
        {
            [] => null,
            [Pkcs12KeyBag plain] => DerKey.Read(plain.Pkcs8PrivateKey) with { Form = Form },
            [Pkcs12ShroudedKeyBag shrouded] => EncryptedPkcs8.Decrypt(shrouded.EncryptedPkcs8PrivateKey, password, work) with { Form = Form },
            _ => throw Refuse.Several(Form),
        };

    private static ParsedKey? FindCertificate(Pkcs12Info info) =>
        OpenBags(info).OfType<Pkcs12CertBag>().FirstOrDefault(bag => bag.IsX509Certificate) is { } first
            ? DerKey.Read(AsnDecoder.ReadOctetString(first.EncodedCertificate.Span, AsnEncodingRules.BER, out _)) with { Form = Form }
            : null;

    /// <summary>The framework shows neither the MAC's iteration count nor those of the encrypted parts.</summary>
    private static PasswordWork CountWork(ReadOnlyMemory<byte> pfx)
    {
        PasswordWork work = new();
        AsnReader fields = Asn.Open(pfx);
        fields.ReadEncodedValue(); // The version.
        AsnReader body = fields.ReadSequence();
        if (body.ReadObjectIdentifier() != Oids.Data)
            throw Refuse.Unsupported("The PFX is protected by a public key, and only passwords are supported.");
        for (AsnReader parts = Asn.Open(body.ReadSequence(Content).ReadOctetString()); parts.HasData;)
        {
            AsnReader part = parts.ReadSequence();
            if (part.ReadObjectIdentifier() != Oids.EncryptedData)
                continue;
            AsnReader encrypted = part.ReadSequence(Content).ReadSequence();
            encrypted.ReadEncodedValue(); // The version.
            AsnReader contents = encrypted.ReadSequence();
            contents.ReadEncodedValue(); // Their type.
            work.AddCipher(contents.ReadSequence());
        }
        if (fields.HasData)
        {
            AsnReader mac = fields.ReadSequence();
            if (mac.ReadSequence().ReadSequence().ReadObjectIdentifier() == Oids.Pbmac1)
                throw Refuse.Unsupported("The PFX is checked with PBMAC1, which is not supported.");
            mac.ReadEncodedValue(); // The salt.
            work.Add(mac.HasData ? mac.ReadInteger() : 1);
        }
        return work;
    }
}
