using System.Buffers;
using System.Security.Cryptography;
using System.Text;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Formats;

/// <summary>Writes a key in a chosen form. Text is ASCII, and ends with a line feed.</summary>
internal static class KeyWriter
{
    public static byte[] Write(RSAParameters key, PublicKeyFormat format) => format switch
    {
        PublicKeyFormat.SpkiPem => Pem("PUBLIC KEY"u8, DerWriter.Spki(key)),
        PublicKeyFormat.SpkiDer => DerWriter.Spki(key),
        PublicKeyFormat.PssSha384Pem => Pem("PUBLIC KEY"u8, DerWriter.PssSha384Spki(key)),
        PublicKeyFormat.PssSha384Der => DerWriter.PssSha384Spki(key),
        PublicKeyFormat.Pkcs1Pem => Pem("RSA PUBLIC KEY"u8, DerWriter.Pkcs1(key)),
        PublicKeyFormat.Pkcs1Der => DerWriter.Pkcs1(key),
        PublicKeyFormat.Jwk => Line(JsonWebKey.Write(key)),
        PublicKeyFormat.Xml => Line(XmlKey.Write(key)),
        PublicKeyFormat.OpenSsh => Line($"ssh-rsa {SshBase64(key)}"),
        _ => throw new ArgumentOutOfRangeException(nameof(format)),
    };

    public static byte[] Write(RSAParameters key, PrivateKeyFormat format, ReadOnlySpan<char> password) => format switch
    {
        PrivateKeyFormat.Pkcs8Pem when password.IsEmpty => Pem("PRIVATE KEY"u8, DerWriter.Pkcs8(key)),
        PrivateKeyFormat.Pkcs8Pem => Pem("ENCRYPTED PRIVATE KEY"u8, Pkcs8(key, password)),
        PrivateKeyFormat.Pkcs8Der => Pkcs8(key, password),
        _ when !password.IsEmpty =>
            throw new ArgumentException("Only PKCS #8 can be written with a password.", nameof(password)),
        PrivateKeyFormat.Pkcs1Pem => Pem("RSA PRIVATE KEY"u8, DerWriter.Pkcs1(key)),
        PrivateKeyFormat.Pkcs1Der => DerWriter.Pkcs1(key),
        PrivateKeyFormat.Jwk => Line(JsonWebKey.Write(key)),
        PrivateKeyFormat.Xml => Line(XmlKey.Write(key)),
        _ => throw new ArgumentOutOfRangeException(nameof(format)),
    };

    public static ArgumentException NotText(string paramName) => new("DER is binary; use Export.", paramName);

    private static byte[] Pkcs8(RSAParameters key, ReadOnlySpan<char> password)
    {
        if (password.IsEmpty)
            return DerWriter.Pkcs8(key);

        // UTF-8 would write U+FFFD for each lone surrogate, so that other passwords would open the key.
        if (HasLoneSurrogate(password))
            throw new ArgumentException(
                "The password is not valid Unicode: it has half of a surrogate pair.", nameof(password));
        using WipedBytes plain = new(DerWriter.Pkcs8(key));
        return EncryptedPkcs8.Encrypt(plain.Bytes, password);
    }

    private static bool HasLoneSurrogate(ReadOnlySpan<char> text)
    {
        for (int length; !text.IsEmpty; text = text[length..])
        {
            if (Rune.DecodeFromUtf16(text, out _, out length) != OperationStatus.Done)
                return true;
        }
        return false;
    }

    private static byte[] Pem(ReadOnlySpan<byte> label, byte[] der)
    {
        using WipedBytes spent = new(der);
        byte[] text = new byte[PemEncoding.GetEncodedSize(label.Length, der.Length) + 1];
        PemEncoding.TryWriteUtf8(label, der, text, out int length);
        text[length] = (byte)'\n';
        return text;
    }

    private static string SshBase64(RSAParameters key) =>
        Convert.ToBase64String(SshWire.EncodePublicKey(key.Modulus, key.Exponent));

    private static byte[] Line(string text) => Encoding.ASCII.GetBytes(text + "\n");
}
