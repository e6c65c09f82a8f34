using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>Finds a binary form from its first bytes, and hands it to that form's reader.</summary>
internal static class BinaryEntries
{
    // Tags of ASN.1. A tag is followed by a length below 0x80, or by 0x80 plus the number of bytes in a longer one.
    private const byte Integer = 0x02, Oid = 0x06, Sequence = 0x30, LongLength = 0x80;

    private enum Form { None, Asn, Capi, Cng, SshPublic, OpenSsh }

    /// <summary>
    /// Whether the first twelve bytes are a key's, by more than the chance that random ones would be.
    /// </summary>
    public static bool StartsClearly(ReadOnlySpan<byte> data) => FormOf(data) switch
    {
        Form.None => false,
        Form.Asn when data is [_, < LongLength, ..] => true, // FormOf has seen its first field.
        Form.Asn => Asn.HeaderLength(data) is int header && data[header..] is [Integer or Oid or Sequence, ..],
        _ => true,
    };

    /// <summary>Adds the entries of the form at the start. Returns its length, or 0 if no key is there.</summary>
    public static int Read(ReadOnlySpan<byte> data, KeySearch search)
    {
        Form form = FormOf(data);
        if (form == Form.None)
            return 0;
        if (form == Form.Asn)
            return ReadAsn(data, search);
        search.Add(form switch
        {
            Form.Capi => CapiKey.Read(data),
            Form.Cng => CngBlob.Read(data),
            Form.SshPublic => new(SshWire.DecodePublicKey(data), "OpenSSH"),
            _ => OpenSshKey.Read(data, search.Password, search.Work),
        });
        return data.Length;
    }

    private static Form FormOf(ReadOnlySpan<byte> data) => data switch
    {
        [Sequence, >= LongLength and <= LongLength + 4, ..] => Form.Asn,
        [Sequence, _, Integer, ..] or [Sequence, _, Sequence, _, Oid, ..] => Form.Asn, // The tag alone is also '0'.
        [6 or 7, 2, 0, 0, ..] => Form.Capi, // Public or private, version 2, and two reserved bytes.
        _ when CngBlob.Starts(data) => Form.Cng,
        [0, 0, 0, _, .. var type] when IsSshType(type) => Form.SshPublic,
        _ when data.StartsWith(OpenSshKey.Magic[..12]) => Form.OpenSsh,
        _ => Form.None,
    };

    private static bool IsSshType(ReadOnlySpan<byte> name) =>
        name.StartsWith("ssh-"u8) || name.StartsWith("ecdsa-"u8) || name.StartsWith("sk-"u8);

    private static int ReadAsn(ReadOnlySpan<byte> data, KeySearch search)
    {
        if (Asn.IsTruncated(data))
            throw Refuse.Truncated("DER");
        try
        {
            AsnDecoder.ReadEncodedValue(data, AsnEncodingRules.BER, out _, out _, out int length);
            using WipedBytes der = new(data[..length].ToArray());
            Asn.CheckNesting(der.Bytes);
            int before = search.Count;
            ReadShape(der.Bytes, search);
            return search.Count > before ? length : 0;
        }
        catch (Exception error) when (error is AsnContentException or (CryptographicException and not RsaKeyException))
        {
            throw Refuse.Damaged("key's DER");
        }
    }

    private static void ReadShape(ReadOnlyMemory<byte> der, KeySearch search)
    {
        switch (Asn.Shape(der))
        {
            case "SO": // cipher, ciphertext
                search.Add(EncryptedPkcs8.Decrypt(der, search.Password, search.Work));
                break;
            case "IS" or "ISS": // version, parts, and perhaps a MAC
                AddCertificates(PfxKey.Read(der, search.Password, search.Work, search.Add), PfxKey.Form, search);
                break;
            case "D?": // type, content
                AddCertificates(Pkcs7Bundle.Certificates(der), Pkcs7Bundle.Form, search);
                break;
            case "SSB": // what is signed, algorithm, signature
                AddCertificates([der], "X.509", search);
                break;
            default:
                if (DerKey.TryRead(der) is { } key)
                    search.Add(key);
                break;
        }
    }

    private static void AddCertificates(List<ReadOnlyMemory<byte>> encoded, string form, KeySearch search)
    {
        foreach (ReadOnlyMemory<byte> der in encoded)
        {
            if (Certificate.TryRead(der) is not { } certificate)
                continue;

            // One of another algorithm is kept, since it may turn out to be only an issuer.
            KeyEntry entry;
            try
            {
                entry = new() { Key = new(certificate.ReadKey(), form) };
            }
            catch (RsaKeyException refusal) when (refusal.IsOtherAlgorithm)
            {
                entry = KeyEntry.Refused(refusal);
            }
            entry.Certificate = certificate.IsRequest ? null : certificate;
            search.Add(entry);
        }
    }
}
