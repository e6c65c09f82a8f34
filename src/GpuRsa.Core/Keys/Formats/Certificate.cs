using System.Formats.Asn1;
using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>An X.509 certificate or a request for one: its key, and just enough to find its place in a chain.</summary>
internal sealed class Certificate
{
    private static readonly Asn1Tag Extensions = new(TagClass.ContextSpecific, 3, isConstructed: true);

    private readonly byte[] _key, _signature;

    private Certificate(ReadOnlyMemory<byte> key, byte[] signature) => (_key, _signature) = (key.ToArray(), signature);

    /// <summary>The name's encoding, in base64. So is <see cref="Issuer"/>.</summary>
    public string Subject { get; private init; } = "";

    public string Issuer { get; private init; } = "";

    public bool IsRequest => Issuer == "";

    public bool IsAuthority { get; private init; }

    /// <summary>Null for other signed data of the same shape, such as a list of revocations.</summary>
    public static Certificate? TryRead(ReadOnlyMemory<byte> der)
    {
        AsnReader whole = Asn.Open(der);
        AsnReader signed = whole.ReadSequence();
        whole.ReadEncodedValue(); // The signature's algorithm.
        byte[] signature = whole.PeekContentBytes().ToArray();

        // Version 1 has no field for its version, and no extension to say that it is a root.
        bool isVersion1 = signed.HasData && signed.PeekTag() == Asn1Tag.Integer;

        // The key is the only signed field of its shape. Before it stand the issuer, the dates and the subject.
        List<ReadOnlyMemory<byte>> before = [];
        while (signed.HasData)
        {
            bool isSequence = signed.PeekTag() == Asn1Tag.Sequence;
            ReadOnlyMemory<byte> field = signed.ReadEncodedValue();
            if (isSequence && Asn.Shape(field) == "SB")
            {
                return before is [.., var issuer, _, var subject]
                    ? new(field, signature)
                    {
                        Issuer = Convert.ToBase64String(issuer.Span),
                        Subject = Convert.ToBase64String(subject.Span),
                        IsAuthority = isVersion1 ? issuer.Span.SequenceEqual(subject.Span) : SaysAuthority(signed),
                    }
                    : new(field, signature);
            }
            if (isSequence)
                before.Add(field);
        }
        return null;
    }

    public RSAParameters ReadKey() => DerKey.Spki(Asn.Open(_key));

    /// <summary>
    /// Tells apart issuers of one name, and proves nothing: under the right key a signature opens to a padded block,
    /// and under any other to noise. A key that is not RSA, given as null, or is costly to try, gets the benefit of the
    /// doubt.
    /// </summary>
    public bool MayBeSignedBy(RSAParameters? issuer)
    {
        if (issuer is not { } key)
            return true;
        ReadOnlySpan<byte> modulus = key.Modulus.Digits();
        bool isCostly = key.Exponent.Digits().Length > sizeof(uint) || modulus.Length > KeySizeRules.MaxBits / 8;
        if (isCostly || modulus.IsEmpty)
            return true;
        if (_signature.Length != 1 + modulus.Length) // A BIT STRING starts with its count of unused bits.
            return false;
        BigInteger opened = BigInteger.ModPow(Number(_signature), Number(key.Exponent), Number(modulus));
        byte[] block = opened.ToByteArray(isUnsigned: true, isBigEndian: true);
        bool looksLikePkcs1 = block is [1, 0xFF, 0xFF, 0xFF, ..];
        bool looksLikePss = block is [.., 0xBC];
        return looksLikePkcs1 || looksLikePss;
    }

    private static BigInteger Number(ReadOnlySpan<byte> bytes) => new(bytes, isUnsigned: true, isBigEndian: true);

    /// <summary>Whether the basic constraints, among the fields after the key, start with cA set.</summary>
    private static bool SaysAuthority(AsnReader fields)
    {
        while (fields.HasData && fields.PeekTag() != Extensions)
            fields.ReadEncodedValue();
        if (!fields.HasData)
            return false;
        for (AsnReader extensions = fields.ReadSequence(Extensions).ReadSequence(); extensions.HasData;)
        {
            AsnReader extension = extensions.ReadSequence();
            if (extension.ReadObjectIdentifier() != Oids.BasicConstraints)
                continue;
            if (extension.PeekTag() == Asn1Tag.Boolean)
                extension.ReadEncodedValue(); // Whether it is critical.
            return extension.ReadOctetString() is [0x30, _, 1, 1, not 0, ..]; // SEQUENCE { BOOLEAN true, … }
        }
        return false;
    }
}
