using System.Buffers;
using System.Security.Cryptography;
using System.Text;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Age;

/// <summary>An age header, read strictly by the specification's grammar.</summary>
internal sealed class AgeHeader : Header
{
    public const int MaxStanzas = 1024, MaxLength = 4 << 20;

    private const int MacLength = 32, MacLineLength = 48;

    private readonly List<Stanza> _stanzas = [];
    private readonly ArrayBufferWriter<byte> _text = new(1024);
    private readonly byte[] _mac;

    public AgeHeader(Scheme scheme, BufferedInput input)
    {
        Scheme = scheme;
        _text.Write([.. Version, (byte)'\n']);
        ReadOnlySpan<byte> line;
        while ((line = TakeLine(input)).StartsWith("-> "u8))
            _stanzas.Add(_stanzas.Count < MaxStanzas ? ReadStanza(line[3..], input) : throw PastLimit($"{MaxStanzas} recipients"));

        Span<byte> mac = stackalloc byte[CanonicalBase64.BytesInLine];
        if (_stanzas.Count == 0 || !line.StartsWith("--- "u8) || !CanonicalBase64.TryDecodeLine(line[4..], padded: false, mac, out int length) || length != MacLength)
            throw Malformed();
        _mac = mac[..MacLength].ToArray();
        if (_stanzas.Count > 1 && HasPassphrase)
            throw EncryptedFileException.Damaged("its header has a passphrase beside other recipients, which age forbids");
    }

    public static ReadOnlySpan<byte> Version => "age-encryption.org/v1"u8;

    public override Scheme Scheme { get; }

    protected override string Audience =>
        HasPassphrase ? "with a passphrase, which the age program opens"
        : _stanzas.Count(stanza => stanza.Kind == Stanza.RsaKind) switch
        {
            0 => "only to keys that are not RSA, which the age program opens",
            1 => "to a different RSA key",
            int count => $"to {count} different RSA keys",
        };

    private bool HasPassphrase => _stanzas.Exists(stanza => stanza.Kind == "scrypt");

    public static byte[] Encode(IReadOnlyCollection<Stanza> stanzas, ReadOnlySpan<byte> fileKey)
    {
        StringBuilder text = new(Encoding.ASCII.GetString(Version) + "\n");
        foreach (Stanza stanza in stanzas)
            stanza.AppendTo(text);
        if (stanzas.Count > MaxStanzas || text.Length + MacLineLength > MaxLength)
            throw PastLimit($"{MaxStanzas} recipients or {MaxLength >> 20} MiB");
        byte[] covered = Encoding.ASCII.GetBytes(text.Append("---").ToString());
        return [.. covered, .. Encoding.ASCII.GetBytes($" {CanonicalBase64.EncodeUnpadded(Mac(covered, fileKey))}\n")];
    }

    /// <summary>Only the first stanza with the key's tag counts, so no header costs more than one private operation.</summary>
    public override byte[]? Find(RsaPublicKey key)
    {
        string arguments = Stanza.ArgumentsFor(key);
        return _stanzas.Find(stanza => stanza.Arguments == arguments && stanza.Body.Length == key.BlockSize)?.Body.ToArray();
    }

    public override void Decrypt(RsaEngine engine, RsaPrivateKey key, ReadOnlySpan<byte> fileKey, Transfer transfer)
    {
        Authenticate(fileKey);
        Span<byte> nonce = stackalloc byte[AgePayload.NonceLength];
        if (transfer.Input.ReadAtLeast(nonce, nonce.Length, throwOnEndOfStream: false) < nonce.Length)
            throw EncryptedFileException.CutShort();
        using AgePayload payload = AgePayload.Opening(fileKey, nonce, transfer);
        SegmentPump.Run(payload, transfer);
    }

    /// <summary>Writes the file again without the old keys' stanzas and with the new ones. The payload is copied unread.</summary>
    public void Rewrap(IReadOnlyList<RsaPrivateKey> oldKeys, ReadOnlySpan<byte> fileKey, WrappedKey[] wrapped, Transfer transfer)
    {
        Authenticate(fileKey);
        Stanza[] added = Array.ConvertAll(wrapped, Stanza.For);
        HashSet<string> replaced = [.. oldKeys.Select(key => Stanza.ArgumentsFor(key.PublicKey)), .. added.Select(stanza => stanza.Arguments)];
        transfer.Output.Write(Encode([.. _stanzas.Where(stanza => !replaced.Contains(stanza.Arguments)), .. added], fileKey));
        transfer.ReadAll(transfer.Output.Write);
    }

    private static byte[] Mac(ReadOnlySpan<byte> covered, ReadOnlySpan<byte> fileKey)
    {
        Span<byte> key = stackalloc byte[32];
        HKDF.DeriveKey(HashAlgorithmName.SHA256, fileKey, key, salt: [], info: "header"u8);
        byte[] mac = HMACSHA256.HashData(key, covered);
        CryptographicOperations.ZeroMemory(key);
        return mac;
    }

    private static EncryptedFileException Malformed() => EncryptedFileException.Damaged("its age header is malformed");

    private static EncryptedFileException PastLimit(string limit) => new(EncryptedFileProblem.PastLimit, $"The age header is past the limit of {limit}.");

    // The MAC covers the header up to the three dashes of its last line.
    private void Authenticate(ReadOnlySpan<byte> fileKey)
    {
        if (!CryptographicOperations.FixedTimeEquals(Mac(_text.WrittenSpan[..^(MacLineLength - 3)], fileKey), _mac))
            throw EncryptedFileException.Damaged("its header does not match its MAC");
    }

    private Stanza ReadStanza(ReadOnlySpan<byte> words, BufferedInput input)
    {
        if (words is [] or [(byte)' ', ..] or [.., (byte)' '] || words.ContainsAnyExceptInRange((byte)' ', (byte)'~') || words.IndexOf("  "u8) >= 0)
            throw Malformed();
        string arguments = Encoding.ASCII.GetString(words);
        ArrayBufferWriter<byte> body = new(512);
        ReadOnlySpan<byte> line;
        do
        {
            line = TakeLine(input);
            if (!CanonicalBase64.TryDecodeLine(line, padded: false, body.GetSpan(CanonicalBase64.BytesInLine), out int length))
                throw Malformed();
            body.Advance(length);
        }
        while (line.Length == CanonicalBase64.LineLength);

        Stanza stanza = new(arguments, body.WrittenMemory);
        return stanza.Kind != Stanza.RsaKind || arguments.AsSpan().Count(' ') == 1 ? stanza : throw Malformed();
    }

    private ReadOnlySpan<byte> TakeLine(BufferedInput input)
    {
        ReadOnlySpan<byte> line = input.TakeLine();
        if (line is not [.., (byte)'\n'])
            throw line.Length < BufferedInput.Capacity ? EncryptedFileException.CutShort() : PastLimit($"{BufferedInput.Capacity >> 10} KiB for a line");
        if (_text.WrittenCount + line.Length > MaxLength)
            throw PastLimit($"{MaxLength >> 20} MiB");
        _text.Write(line);
        return line[..^1];
    }
}
