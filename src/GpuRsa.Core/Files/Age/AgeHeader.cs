using System.Buffers;
using System.Security.Cryptography;
using System.Text;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Age;

/// <summary>An age header, read strictly by the specification's grammar.</summary>
/// <remarks>
/// After the version line comes a <see cref="Stanza"/> for each recipient: a line of arguments that starts with an
/// arrow, and then a body in base64, which ends at its first line that is not full. The header's last line is three
/// dashes, a space and a MAC of all the text up to that space. The MAC's key is derived from the file key, so the text
/// is kept as it was read, and can be checked only after a stanza has been opened.
/// </remarks>
internal sealed class AgeHeader : Header
{
    public const int MaxStanzas = 1024, MaxLength = 4 << 20;

    private const int MacLength = 32;

    /// <summary>What follows the dashes, and so is not covered: a space, the MAC in base64 and a line feed.</summary>
    private const int UncoveredLength = 1 + 43 + 1;

    private const int MacLineLength = 3 + UncoveredLength;

    private readonly List<Stanza> _stanzas = [];
    private readonly ArrayBufferWriter<byte> _text = new(1024);
    private readonly byte[] _mac = new byte[MacLength];

    private AgeHeader(Scheme scheme)
    {
        Scheme = scheme;
        _text.Write([.. Version, (byte)'\n']);
    }

    public static ReadOnlySpan<byte> Version => "age-encryption.org/v1"u8;

    public override Scheme Scheme { get; }

    public override IEnumerable<FileRecipient> Recipients => _stanzas.Select(stanza => stanza.Recipient);

    protected override string Audience =>
        HasPassphrase ? "with a passphrase, which the age program opens"
        : _stanzas.Count(stanza => stanza.IsRsa) switch
        {
            0 => "only to keys that are not RSA, which the age program opens",
            1 => "to a different RSA key",
            int count => $"to {count} different RSA keys",
        };

    private bool HasPassphrase => _stanzas.Exists(stanza => stanza.Kind == "scrypt");

    public static async ValueTask<Header> ReadAsync(Scheme scheme, BufferedInput input, Waiting waiting)
    {
        AgeHeader header = new(scheme);
        while (true)
        {
            int length = await input.LookForLineAsync(waiting).ConfigureAwait(false);
            ReadOnlySpan<byte> line = header.Record(input.Take(length));
            if (!line.StartsWith("-> "u8))
            {
                header.ReadMac(line);
                break;
            }
            if (header._stanzas.Count == MaxStanzas)
                throw PastLimit($"{MaxStanzas} recipients");
            string arguments = Arguments(line[3..]);
            header._stanzas.Add(await header.ReadStanzaAsync(arguments, input, waiting).ConfigureAwait(false));
        }
        if (header._stanzas.Count > 1 && header.HasPassphrase)
            throw EncryptedFileException.Damaged(
                "its header has a passphrase beside other recipients, which age forbids");
        return header;
    }

    public static byte[] Encode(IReadOnlyCollection<Stanza> stanzas, ReadOnlySpan<byte> fileKey)
    {
        StringBuilder text = new(Encoding.ASCII.GetString(Version) + "\n");
        foreach (Stanza stanza in stanzas)
            stanza.AppendTo(text);
        if (stanzas.Count > MaxStanzas || text.Length + MacLineLength > MaxLength)
            throw PastLimit($"{MaxStanzas} recipients or {MaxLength >> 20} MiB");
        byte[] covered = Encoding.ASCII.GetBytes(text.Append("---").ToString());
        string mac = CanonicalBase64.EncodeUnpadded(Mac(covered, fileKey));
        return [.. covered, .. Encoding.ASCII.GetBytes($" {mac}\n")];
    }

    /// <summary>
    /// Only the first stanza with the key's tag counts, so no header costs more than one private operation.
    /// </summary>
    public override byte[]? Find(RsaPublicKey key)
    {
        string arguments = Stanza.ArgumentsFor(key);
        Stanza? first = _stanzas.Find(stanza => stanza.Arguments == arguments && stanza.Body.Length == key.BlockSize);
        return first?.Body.ToArray();
    }

    public override async ValueTask DecryptAsync(
        RsaEngine engine, RsaPrivateKey key, FileKey fileKey, BufferedInput input, Sink output, Transfer transfer)
    {
        Authenticate(fileKey.Bytes);
        byte[] nonce = await input.TakeExactlyAsync(AgePayload.NonceLength, transfer.Waiting).ConfigureAwait(false);
        using AgePayload payload = AgePayload.Opening(fileKey.Bytes, nonce, transfer);
        await SegmentPump.RunAsync(payload, input, output, transfer).ConfigureAwait(false);
    }

    public override (long Min, long Max) PlaintextLength(long payloadLength)
    {
        long length = AgePayload.PlaintextLength(payloadLength) ?? throw EncryptedFileException.CutShort();
        return (length, length);
    }

    /// <summary>
    /// Authenticates the header, and encodes it again without the old keys' stanzas and with the new ones.
    /// </summary>
    public byte[] Rewrap(IReadOnlyList<RsaPrivateKey> oldKeys, ReadOnlySpan<byte> fileKey, WrappedKey[] wrapped)
    {
        Authenticate(fileKey);
        Stanza[] added = Array.ConvertAll(wrapped, Stanza.For);

        // A new recipient whom the header names already loses that stanza, so as not to be named twice.
        HashSet<string> replaced = [.. oldKeys.Select(key => Stanza.ArgumentsFor(key.PublicKey))];
        replaced.UnionWith(added.Select(stanza => stanza.Arguments));
        IEnumerable<Stanza> kept = _stanzas.Where(stanza => !replaced.Contains(stanza.Arguments));
        return Encode([.. kept, .. added], fileKey);
    }

    private static string Arguments(ReadOnlySpan<byte> words)
    {
        bool hasEmptyWord = words is [] or [(byte)' ', ..] or [.., (byte)' '] || words.IndexOf("  "u8) >= 0;
        return hasEmptyWord || words.ContainsAnyExceptInRange((byte)' ', (byte)'~')
            ? throw Malformed()
            : Encoding.ASCII.GetString(words);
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

    private static EncryptedFileException PastLimit(string limit) =>
        new(EncryptedFileProblem.PastLimit, $"The age header is past the limit of {limit}.");

    private void Authenticate(ReadOnlySpan<byte> fileKey)
    {
        byte[] expected = Mac(covered: _text.WrittenSpan[..^UncoveredLength], fileKey);
        if (!CryptographicOperations.FixedTimeEquals(expected, _mac))
            throw EncryptedFileException.Damaged("its header does not match its MAC");
    }

    private void ReadMac(ReadOnlySpan<byte> line)
    {
        Span<byte> mac = stackalloc byte[CanonicalBase64.BytesInLine];
        if (_stanzas.Count == 0 || !line.StartsWith("--- "u8))
            throw Malformed();
        if (!CanonicalBase64.TryDecodeLine(line[4..], mac, out int length) || length != MacLength)
            throw Malformed();
        mac[..MacLength].CopyTo(_mac);
    }

    private async ValueTask<Stanza> ReadStanzaAsync(string arguments, BufferedInput input, Waiting waiting)
    {
        ArrayBufferWriter<byte> body = new(512);
        int decoded;
        do
        {
            int length = await input.LookForLineAsync(waiting).ConfigureAwait(false);
            ReadOnlySpan<byte> line = Record(input.Take(length));
            if (!CanonicalBase64.TryDecodeLine(line, body.GetSpan(CanonicalBase64.BytesInLine), out decoded))
                throw Malformed();
            body.Advance(decoded);
        }
        while (decoded == CanonicalBase64.BytesInLine);

        Stanza stanza = new(arguments, body.WrittenMemory);
        bool isKindAndTag = arguments.AsSpan().Count(' ') == 1;
        if (stanza.IsRsa && !isKindAndTag)
            throw Malformed();
        return stanza;
    }

    /// <summary>Adds a line to the text that the MAC covers, and returns it without its line feed.</summary>
    private ReadOnlySpan<byte> Record(ReadOnlySpan<byte> line)
    {
        if (line is not [.., (byte)'\n'])
            throw line.Length < BufferedInput.Capacity
                ? EncryptedFileException.CutShort()
                : PastLimit($"{BufferedInput.Capacity >> 10} KiB for a line");
        if (_text.WrittenCount + line.Length > MaxLength)
            throw PastLimit($"{MaxLength >> 20} MiB");
        _text.Write(line);
        return line[..^1];
    }
}
