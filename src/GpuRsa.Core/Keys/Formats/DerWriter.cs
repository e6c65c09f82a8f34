using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Formats;

/// <summary>The DER structures of RFC 8017, RFC 5208 and RFC 5280.</summary>
internal static class DerWriter
{
    /// <summary>RSAPrivateKey if there is a private exponent, and otherwise RSAPublicKey.</summary>
    public static byte[] Pkcs1(RSAParameters key) => Sequence(writer =>
    {
        byte[] version = [0];
        byte[]?[] numbers = key.D is null
            ? [key.Modulus, key.Exponent]
            : [version, key.Modulus, key.Exponent, .. key.Secrets()];
        foreach (byte[]? number in numbers)
            writer.WriteIntegerUnsigned(number.Digits() is { IsEmpty: false } digits ? digits : [0]);
    });

    public static byte[] Pkcs8(RSAParameters key) => Sequence(writer =>
    {
        using WipedBytes inner = new(Pkcs1(key));
        writer.WriteInteger(0);
        WriteAlgorithm(writer);
        writer.WriteOctetString(inner.Bytes);
    });

    public static byte[] Spki(RSAParameters key) => Sequence(writer =>
    {
        WriteAlgorithm(writer);
        writer.WriteBitString(Pkcs1(key));
    });

    /// <summary>
    /// RFC 9578, section 6.5. A key is named by the hash of these bytes, so the hash's parameters must be absent.
    /// </summary>
    public static byte[] PssSha384Spki(RSAParameters key) => Sequence(writer =>
    {
        byte[] hash = Sequence(algorithm => algorithm.WriteObjectIdentifier(Oids.Sha384));
        using (writer.PushSequence())
        {
            writer.WriteObjectIdentifier(Oids.RsaPss);
            using (writer.PushSequence())
            {
                using (writer.PushSequence(new(TagClass.ContextSpecific, 0)))
                    writer.WriteEncodedValue(hash);
                using (writer.PushSequence(new(TagClass.ContextSpecific, 1)))
                using (writer.PushSequence())
                {
                    writer.WriteObjectIdentifier(Oids.Mgf1);
                    writer.WriteEncodedValue(hash);
                }
                using (writer.PushSequence(new(TagClass.ContextSpecific, 2)))
                    writer.WriteInteger(SHA384.HashSizeInBytes);
            }
        }
        writer.WriteBitString(Pkcs1(key));
    });

    private static void WriteAlgorithm(AsnWriter writer)
    {
        using (writer.PushSequence())
        {
            writer.WriteObjectIdentifier(Oids.Rsa);
            writer.WriteNull();
        }
    }

    private static byte[] Sequence(Action<AsnWriter> writeContents)
    {
        AsnWriter writer = new(AsnEncodingRules.DER, initialCapacity: 16 * 1024); // Growing would leave copies.
        using (writer.PushSequence())
            writeContents(writer);
        byte[] der = writer.Encode();
        writer.Reset(); // Wipes its buffer.
        return der;
    }
}
