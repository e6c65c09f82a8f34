using System.Formats.Asn1;

namespace GpuRsa.Keys.Formats;

/// <summary>A first look at an ASN.1 SEQUENCE. The rules are BER's, which Java and NSS use for PFX files.</summary>
internal static class Asn
{
    private const int LongestShape = 12, MaxDepth = 32;

    /// <summary>The tag [0], under which PKCS #7 and PKCS #12 keep a content.</summary>
    public static Asn1Tag Content => new(TagClass.ContextSpecific, 0);

    public static AsnReader Open(ReadOnlyMemory<byte> sequence) =>
        new AsnReader(sequence, AsnEncodingRules.BER).ReadSequence();

    /// <summary>
    /// A letter for each of the first fields: Integer, Sequence, Octets, Bits, object iDentifier, or ? for any other.
    /// DER does not name its structures, but those of key files all differ in this. A public key of PKCS #1 is "II".
    /// </summary>
    public static string Shape(ReadOnlyMemory<byte> sequence)
    {
        string shape = "";
        AsnReader fields = Open(sequence);
        for (; fields.HasData && shape.Length < LongestShape; fields.ReadEncodedValue())
        {
            Asn1Tag tag = fields.PeekTag();
            shape += tag.TagClass != TagClass.Universal ? '?' : (UniversalTagNumber)tag.TagValue switch
            {
                UniversalTagNumber.Integer => 'I',
                UniversalTagNumber.Sequence => 'S',
                UniversalTagNumber.OctetString => 'O',
                UniversalTagNumber.BitString => 'B',
                UniversalTagNumber.ObjectIdentifier => 'D',
                _ => '?',
            };
        }
        return shape;
    }

    /// <summary>Whether the first value claims more bytes than there are.</summary>
    public static bool IsTruncated(ReadOnlySpan<byte> der) => der.Length < 4 || ClaimedLength(der) > der.Length;

    /// <summary>The length of the first value with its tag. Null if it does not say.</summary>
    public static long? ClaimedLength(ReadOnlySpan<byte> der) =>
        AsnDecoder.TryDecodeLength(der[1..], AsnEncodingRules.BER, out int? length, out int header)
            ? 1L + header + length
            : null;

    /// <summary>Where the first value's contents start.</summary>
    public static int? HeaderLength(ReadOnlySpan<byte> der) =>
        AsnDecoder.TryDecodeLength(der[1..], AsnEncodingRules.BER, out _, out int header) ? 1 + header : null;

    /// <summary>Refuses a value that a recursive reader, ours or the framework's, could not safely follow.</summary>
    public static void CheckNesting(ReadOnlySpan<byte> value) => CheckNesting(value, depth: 1);

    private static int CheckNesting(ReadOnlySpan<byte> value, int depth)
    {
        if (depth > MaxDepth)
            throw Refuse.TooDeep("key's ASN.1", MaxDepth);
        Asn1Tag tag =
            AsnDecoder.ReadEncodedValue(value, AsnEncodingRules.BER, out int start, out int length, out int whole);
        for (ReadOnlySpan<byte> rest = value.Slice(start, length); tag.IsConstructed && !rest.IsEmpty;)
            rest = rest[CheckNesting(rest, depth + 1)..];
        return whole;
    }
}
