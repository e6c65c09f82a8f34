using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Formats;

/// <summary>Finds a key's form from its content, and hands it to that form's reader.</summary>
internal static class KeyReader
{
    public const int MaxLength = 1 << 20;

    public static ParsedKey ReadFile(string path, ReadOnlySpan<char> password)
    {
        // Pipes and devices have no length, so the limit is found by reading one byte past it.
        using FileStream file = new(path, FileMode.Open, FileAccess.Read, FileShare.Read, bufferSize: 0);
        using WipedBytes buffer = new(new byte[(file.CanSeek && file.Length is > 0 and < MaxLength ? file.Length : MaxLength) + 1]);
        return Read(buffer.Bytes.AsSpan(0, file.ReadAtLeast(buffer.Bytes, buffer.Bytes.Length, throwOnEndOfStream: false)), password);
    }

    public static ParsedKey Read(ReadOnlySpan<byte> data, ReadOnlySpan<char> password)
    {
        CheckLength(data.Length);
        return TryBinary(data, password) ?? FromText(KeyText.Decode(data), password);
    }

    public static ParsedKey Read(ReadOnlySpan<char> text, ReadOnlySpan<char> password)
    {
        CheckLength(text.Length);
        return FromText(text, password);
    }

    private static void CheckLength(int length)
    {
        if (length > MaxLength)
            throw Refuse.PastLimit("The input is too large to be a key: the limit is 1 MB.");
    }

    private static ParsedKey FromText(ReadOnlySpan<char> raw, ReadOnlySpan<char> password)
    {
        string text = KeyText.Clean(raw);
        if (text.Length == 0)
            throw Refuse.Malformed("The input is empty.");
        return TryMarkedText(text, password) ?? TryBareBase64(text, password) ?? throw Refuse.NoKey();
    }

    private static ParsedKey? TryMarkedText(string text, ReadOnlySpan<char> password)
    {
        bool Has(string mark) => text.Contains(mark, StringComparison.Ordinal);

        // A JWK may carry a certificate, and a service account's JSON a PEM key: hence the order.
        if (text is ['{' or '[' or '/', ..] && Has("\"kty\""))
            return JsonWebKey.Read(text);
        if (text.StartsWith(PuttyKey.Begin, StringComparison.Ordinal))
            return PuttyKey.Read(text, password);
        if (Has(PemBlock.Begin))
            return FromPem(PemBlock.Choose(KeyText.Unescape(text)), password);
        if (Has(SshPublicKey.BlockBegin))
            return SshPublicKey.ReadBlock(text);
        if (text is ['<', ..])
            return XmlKey.Read(text);
        return SshPublicKey.TryReadLines(text);
    }

    /// <summary>Base64 of a binary form, or of a whole text file, as secret stores hold them.</summary>
    private static ParsedKey? TryBareBase64(string text, ReadOnlySpan<char> password)
    {
        if (Base64Text.TryDecode(KeyText.Unescape(text)) is not { } bytes)
            return null;
        using WipedBytes decoded = new(bytes);
        return TryBinary(bytes, password) ?? TryMarkedText(KeyText.Clean(KeyText.Decode(bytes)), password);
    }

    private static ParsedKey FromPem(PemBlock block, ReadOnlySpan<char> password)
    {
        using WipedBytes body = new(EncryptedPem.TryDecrypt(block.Body, password) ?? Base64Text.Decode(block.Body, "PEM"));
        return TryBinary(body.Bytes, password) ?? throw Refuse.Malformed("The PEM is damaged or truncated: its body is not a key.");
    }

    private static ParsedKey? TryBinary(ReadOnlySpan<byte> data, ReadOnlySpan<char> password) => data switch
    {
        [0x30, >= 0x80, ..] or [0x30, _, 0x02, ..] or [0x30, _, 0x30, _, 0x06, ..] => FromAsn(data, password),
        [6 or 7, 2, 0, 0, ..] => CapiKey.Read(data),
        [0, 0, 0, _, (byte)'s', (byte)'s', (byte)'h', ..] => new(SshWire.DecodePublicKey(data), "OpenSSH"),
        _ when data.StartsWith(OpenSshKey.Magic) => OpenSshKey.Read(data, password),
        _ => null,
    };

    private static ParsedKey FromAsn(ReadOnlySpan<byte> data, ReadOnlySpan<char> password)
    {
        if (Asn.IsTruncated(data))
            throw Refuse.Truncated("DER");
        using WipedBytes der = new(data.ToArray());
        try
        {
            return Asn.Shape(der.Bytes) switch
            {
                "SO" => EncryptedPkcs8.Decrypt(der.Bytes, password, new()),
                "IS" or "ISS" => PfxKey.Read(der.Bytes, password),
                _ => DerKey.Read(der.Bytes),
            };
        }
        catch (Exception error) when (error is AsnContentException or (CryptographicException and not RsaKeyException))
        {
            throw Refuse.Damaged("key's DER");
        }
    }
}
