using System.Formats.Asn1;

namespace GpuRsa.Keys.Formats;

/// <summary>A first look at an ASN.1 SEQUENCE. The rules are BER's, which Java and NSS use for PFX files.</summary>
internal static class Asn
{
    private const int LongestShape = 12;

    public static AsnReader Open(ReadOnlyMemory<byte> sequence) => new AsnReader(sequence, AsnEncodingRules.BER).ReadSequence();

    /// <summary>A letter for each of the first fields: Integer, Sequence, Octets, Bits, object iDentifier, or ? for any other.</summary>
    public static string Shape(ReadOnlyMemory<byte> sequence)
    {
        string shape = "";
        for (AsnReader fields = Open(sequence); fields.HasData && shape.Length < LongestShape; fields.ReadEncodedValue())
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
    public static bool IsTruncated(ReadOnlySpan<byte> der) =>
        der.Length < 4
        || AsnDecoder.TryDecodeLength(der[1..], AsnEncodingRules.BER, out int? length, out int header) && length > der.Length - 1 - header;
}
