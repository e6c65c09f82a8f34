using System.Formats.Asn1;
using System.Security.Cryptography.Pkcs;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Formats;

/// <summary>
/// PKCS #12 (RFC 7292): its private keys, or else its certificates. No key store of the system is touched.
/// </summary>
/// <remarks>
/// A PFX is a list of parts under one MAC. A part is open or locked with the password, and holds a list of bags. A bag
/// holds a certificate, a key, a key that is locked by itself (a "shrouded" one), or more bags.
/// <para>
/// The framework follows nested bags by recursion with no limit. So it checks only the MAC, once the open parts are
/// known to be shallow, and never sees inside an encrypted part.
/// </para>
/// </remarks>
internal sealed class PfxKey(PasswordWork work, Action<ParsedKey> addKey)
{
    public const string Form = "PFX";

    private readonly List<ReadOnlyMemory<byte>> _certificates = [];
    private bool _hasKey;

    /// <summary>Hands over each private key. If there is none, returns the certificates.</summary>
    public static List<ReadOnlyMemory<byte>> Read(
        ReadOnlyMemory<byte> pfx, ReadOnlySpan<char> password, PasswordWork work, Action<ParsedKey> addKey)
    {
        (List<byte[]> open, List<LockedPart> locked) = Split(pfx, work);
        Pkcs12Info info = Pkcs12Info.Decode(pfx, out _, skipCopy: true);
        if (info.IntegrityMode == Pkcs12IntegrityMode.Password && !Verify(info, ref password))
            throw Refuse.Password(password);

        // Keys nearly always lie in the open part, each under its own cipher. The rest is often under RC2, which
        // some systems lack.
        PfxKey reader = new(work, addKey);
        foreach (byte[] part in open)
            reader.ReadPart(part, password);
        foreach (LockedPart part in reader._hasKey ? [] : locked)
            reader.ReadPart(PasswordCipher.Decrypt(part.Algorithm, part.Ciphertext, password), password);
        return reader._hasKey ? [] : reader._certificates;
    }

    /// <summary>
    /// Writers spell "no password" in two ways, which the framework tells apart as an empty span and a null one.
    /// </summary>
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

    /// <summary>Finds the parts, and checks every limit that can be checked before a password is tried.</summary>
    private static (List<byte[]> Open, List<LockedPart> Locked) Split(ReadOnlyMemory<byte> pfx, PasswordWork work)
    {
        AsnReader fields = Asn.Open(pfx);
        fields.ReadEncodedValue(); // The version.
        AsnReader body = fields.ReadSequence();
        if (body.ReadObjectIdentifier() != Oids.Data)
            throw Refuse.Unsupported("The PFX is protected by a public key, and only passwords are supported.");

        (List<byte[]> open, List<LockedPart> locked) = ([], []);
        using WipedBytes all = new(ReadOctets(body));
        for (AsnReader parts = Asn.Open(all.Bytes); parts.HasData;)
        {
            AsnReader part = parts.ReadSequence();
            string type = part.ReadObjectIdentifier();
            if (type == Oids.Data)
                open.Add(ReadOctets(part));
            else if (type == Oids.EncryptedData)
                locked.Add(ReadLocked(part.ReadSequence(Asn.Content).ReadSequence(), work));
        }
        if (fields.HasData)
        {
            AsnReader mac = fields.ReadSequence();
            if (mac.ReadSequence().ReadSequence().ReadObjectIdentifier() == Oids.Pbmac1)
                throw Refuse.Unsupported("The PFX is checked with PBMAC1, which is not supported.");
            mac.ReadEncodedValue(); // The salt.
            work.Add(mac.HasData ? mac.ReadInteger() : 1);
        }
        return (open, locked);
    }

    /// <summary>An OCTET STRING that holds more ASN.1, which no check of the outer structure has looked into.</summary>
    private static byte[] ReadOctets(AsnReader holder)
    {
        byte[] inner = holder.ReadSequence(Asn.Content).ReadOctetString();
        Asn.CheckNesting(inner);
        return inner;
    }

    private static LockedPart ReadLocked(AsnReader encrypted, PasswordWork work)
    {
        encrypted.ReadEncodedValue(); // The version.
        AsnReader contents = encrypted.ReadSequence();
        contents.ReadEncodedValue(); // Their type.
        byte[] algorithm = contents.ReadEncodedValue().ToArray();
        work.AddCipher(Asn.Open(algorithm));
        return new(algorithm, contents.ReadOctetString(Asn.Content));
    }

    private void ReadPart(byte[] part, ReadOnlySpan<char> password)
    {
        using WipedBytes plain = new(part);
        Asn.CheckNesting(part);
        ReadBags(part, password);
    }

    private void ReadBags(ReadOnlyMemory<byte> contents, ReadOnlySpan<char> password)
    {
        for (AsnReader bags = Asn.Open(contents); bags.HasData;)
        {
            AsnReader bag = bags.ReadSequence();
            string type = bag.ReadObjectIdentifier();
            ReadOnlyMemory<byte> value = bag.ReadSequence(Asn.Content).ReadEncodedValue();
            if (type is Oids.KeyBag or Oids.ShroudedKeyBag)
            {
                ParsedKey key = type == Oids.KeyBag
                    ? DerKey.Read(value)
                    : EncryptedPkcs8.Decrypt(value, password, work);
                addKey(key with { Form = Form });
                _hasKey = true;
            }
            else if (type == Oids.SafeContentsBag)
            {
                ReadBags(value, password);
            }
            else if (type == Oids.CertificateBag)
            {
                AsnReader certificate = Asn.Open(value);
                if (certificate.ReadObjectIdentifier() == Oids.X509)
                    _certificates.Add(ReadOctets(certificate));
            }
        }
    }

    private readonly record struct LockedPart(byte[] Algorithm, byte[] Ciphertext);
}
