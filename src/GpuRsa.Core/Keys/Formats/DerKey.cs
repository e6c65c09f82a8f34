using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Formats;

/// <summary>The ASN.1 forms that are not encrypted: PKCS #1, PKCS #8 and SubjectPublicKeyInfo.</summary>
internal static class DerKey
{
    public static ParsedKey Read(ReadOnlyMemory<byte> der) => TryRead(der) ?? throw Refuse.NoKey();

    /// <summary>
    /// Tells the forms apart by their shape, since PEM labels are often wrong. Null for any other shape.
    /// </summary>
    public static ParsedKey? TryRead(ReadOnlyMemory<byte> der)
    {
        AsnReader fields = Asn.Open(der);
        return Asn.Shape(der) switch
        {
            "II" when IsSignature(Pkcs1Public(Asn.Open(der))) => null,
            "II" => new(Pkcs1Public(fields), "PKCS #1"), // n, e
            "IIIIII" => throw Refuse.NotRsa("DSA"),
            ['I', 'I', ..] => new(Pkcs1Private(fields), "PKCS #1"), // version, n, e, d, p, q, dp, dq, qinv
            ['I', 'S', 'O', ..] => new(Pkcs8(fields), "PKCS #8"), // version, algorithm, a private key of PKCS #1
            ['I', 'O', ..] => throw Refuse.NotRsa("EC"),
            "SB" => new(Spki(fields), "SubjectPublicKeyInfo"), // algorithm, a public key of PKCS #1
            _ => null,
        };
    }

    public static RSAParameters Spki(AsnReader fields)
    {
        Oids.RequireRsa(fields.ReadSequence().ReadObjectIdentifier());
        return Pkcs1Public(Asn.Open(fields.ReadBitString(out _)));
    }

    /// <summary>An ECDSA signature is two integers too, but short ones of about one length.</summary>
    private static bool IsSignature(RSAParameters pair) =>
        pair is { Modulus.Length: <= 67, Exponent.Length: >= 28 } && pair.Modulus.Length - pair.Exponent.Length <= 4;

    private static RSAParameters Pkcs1Public(AsnReader fields) =>
        new() { Modulus = Number(fields), Exponent = Number(fields) };

    private static RSAParameters Pkcs1Private(AsnReader fields)
    {
        byte[] version = Number(fields);
        if (version is not [0])
            throw version is [1] ? Refuse.MultiPrime() : Refuse.Damaged("PKCS #1 key");
        RSAParameters key = Pkcs1Public(fields);
        (key.D, key.P, key.Q) = (Number(fields), Number(fields), Number(fields));
        (key.DP, key.DQ, key.InverseQ) = (Number(fields), Number(fields), Number(fields));
        fields.ThrowIfNotEmpty();
        return key;
    }

    private static RSAParameters Pkcs8(AsnReader fields)
    {
        fields.ReadEncodedValue(); // The version.
        Oids.RequireRsa(fields.ReadSequence().ReadObjectIdentifier());
        using WipedBytes inner = new(fields.ReadOctetString());
        return Pkcs1Private(Asn.Open(inner.Bytes));
    }

    /// <summary>
    /// Reads an INTEGER as unsigned: some writers leave out the sign byte, and some keep needless zeros.
    /// </summary>
    private static byte[] Number(AsnReader fields)
    {
        if (fields.PeekTag() != Asn1Tag.Integer)
            throw new AsnContentException();
        byte[] number = fields.PeekContentBytes().ToArray();
        fields.ReadEncodedValue();
        return number;
    }
}
