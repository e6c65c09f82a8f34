using System.Formats.Asn1;
using System.Text;

namespace GpuRsa.Keys.Formats;

/// <summary>Finds a key's form from its content, and hands it to that form's reader.</summary>
internal static class KeyReader
{
    public const int MaxLength = 1 << 20;

    public static ParsedKey ReadFile(string path, ReadOnlySpan<char> password) => Read(File.ReadAllBytes(path), password);

    public static ParsedKey Read(ReadOnlySpan<byte> data, ReadOnlySpan<char> password) =>
        data is [0x30, >= 0x80, ..] ? Der(data.ToArray(), password) : Read(Encoding.UTF8.GetString(data), password);

    public static ParsedKey Read(ReadOnlySpan<char> chars, ReadOnlySpan<char> password)
    {
        string text = chars.ToString();
        return text.Contains(PemBlock.Begin, StringComparison.Ordinal)
            ? Der(Base64Text.Decode(PemBlock.Choose(text).Body, "PEM"), password)
            : SshPublicKey.TryReadLines(text) ?? throw Refuse.NoKey();
    }

    private static ParsedKey Der(byte[] der, ReadOnlySpan<char> password)
    {
        try
        {
            if (Asn.Shape(der) != "SO")
                return DerKey.Read(der);
            new PasswordWork().AddCipher(Asn.Open(der).ReadSequence());
            return EncryptedPkcs8.Decrypt(der, password);
        }
        catch (AsnContentException)
        {
            throw Refuse.Damaged("key");
        }
    }
}
