using System.Buffers.Binary;
using System.Text;

namespace GpuRsa.Files.Signatures;

/// <summary>A signature as its file holds it: in binary, hex or base64, and as a block or as a number.</summary>
/// <remarks>
/// The file does not say which of these it is. So it is read in every way that makes sense, and the readings that are
/// about as long as a key are all verified. That accepts nothing false, since a wrong reading does not verify.
/// </remarks>
internal sealed class Signature
{
    /// <summary>The longest signature takes an eighth of this, as a hex dump.</summary>
    private const int MaxFileLength = 64 << 10;

    /// <summary>
    /// A program that takes a signature for a number drops its leading zeros. One in 2^32 has more than these.
    /// </summary>
    private const int MostZerosLost = 3;

    private const int MostReadings = 4;

    private readonly byte[] _bytes;
    private readonly string? _textForm;

    private Signature(byte[] bytes, string? textForm) => (_bytes, _textForm) = (bytes, textForm);

    /// <summary>
    /// Each reading of the stream that is about as long as one of the keys. Nearly always there is just one.
    /// </summary>
    /// <exception cref="FileSignatureException">The stream holds none.</exception>
    public static Signature[] Read(Stream stream, RsaPublicKey[] keys)
    {
        Span<byte> room = stackalloc byte[MaxFileLength + 1];
        int length = stream.ReadAtLeast(room, room.Length, throwOnEndOfStream: false);
        byte[] file = room[..length].ToArray();
        if (file.Length > MaxFileLength)
            throw FileSignatureException.Malformed(
                $"The signature's file is past the limit of {MaxFileLength >> 10} KiB.");

        // Text comes first, since one key's signature in hex is as long as another's in binary.
        string? text = AsText(file);
        Signature[] readings = text is null
            ? [.. WithAndWithoutLineEnd(file).Select(bytes => new Signature(bytes, null))]
            : [.. SignatureText.Readings(text).SelectMany(DecodedAgainIfText).Select(From)];
        Signature[] fitting = [.. readings.Where(reading => keys.Any(reading.Fits)).Take(MostReadings)];
        if (fitting.Length > 0 && OtherFormat(file, text) is null)
            return fitting;
        Signature? longest = readings.MaxBy(reading => reading._bytes.Length);
        throw FileSignatureException.Malformed(WhyUnfit(file, text, longest, keys));
    }

    /// <summary>Java gives a number whose top bit is set one zero more, as its sign.</summary>
    public bool Fits(RsaPublicKey key) =>
        _bytes.Length > key.BlockSize
            ? _bytes.Length == key.BlockSize + 1 && _bytes is [0, >= 0x80, ..]
            : _bytes.Length >= key.BlockSize - MostZerosLost;

    /// <summary>For a key that it <see cref="Fits"/>.</summary>
    public byte[] BlockFor(RsaPublicKey key) =>
        _bytes.Length >= key.BlockSize
            ? _bytes[^key.BlockSize..]
            : [.. new byte[key.BlockSize - _bytes.Length], .. _bytes];

    /// <summary>Why a signature that is by none of the keys is not, as far as its length tells.</summary>
    public static FileSignatureException ByNoneOf(RsaPublicKey[] keys, Signature[] readings)
    {
        if (!readings.Any(reading => keys.Any(key => key.BlockSize == reading._bytes.Length)))
            return FileSignatureException.Malformed(readings[0].WrongLength(keys));
        string notBy = keys.Length == 1 ? "not by this key" : $"by none of these {keys.Length} keys";
        return new(FileSignatureProblem.OtherKey, $"The signature does not match: it is {notBy}, or was changed.");
    }

    /// <summary>
    /// Null for a binary file. A signature's bytes are as good as random, so about half of them lie outside ASCII,
    /// where text has at most an eighth.
    /// </summary>
    private static string? AsText(byte[] file)
    {
        using StreamReader reader = new(new MemoryStream(file), Encoding.UTF8, detectEncodingFromByteOrderMarks: true);
        string text = reader.ReadToEnd();
        if (text.AsSpan().Count('\0') == text.Length / 2) // It is UTF-16 with no byte order mark.
            text = text.Replace("\0", "", StringComparison.Ordinal);
        int unusual = text.Count(character => character is '\0' or > '\x7F' && !char.IsWhiteSpace(character));
        return unusual <= text.Length / 8 ? text : null;
    }

    private static Signature From((byte[] Bytes, string Form) reading) => new(reading.Bytes, reading.Form);

    // A store of secrets encodes whatever it is given, though that be base64 already.
    private static IEnumerable<(byte[] Bytes, string Form)> DecodedAgainIfText((byte[] Bytes, string Form) reading) =>
        AsText(reading.Bytes) is { Length: > 0 } text
            ? SignatureText.Readings(text).DefaultIfEmpty(reading)
            : [reading];

    // An editor or a shell may have added one.
    private static byte[][] WithAndWithoutLineEnd(byte[] file) => file switch
    {
        [.., (byte)'\r', (byte)'\n'] => [file, file[..^1], file[..^2]],
        [.., (byte)'\n'] => [file, file[..^1]],
        _ => [file],
    };

    /// <summary>The program that checks the file, if it is another program's kind of signature.</summary>
    private static string? OtherFormat(ReadOnlySpan<byte> file, string? text)
    {
        const string Pgp = "an OpenPGP signature, which gpg checks";
        const string Cms = "a CMS signature, which 'openssl cms' checks";
        if (text is null)
        {
            // An OpenPGP packet starts with its tag and its length, and a signature's goes on with a version and a
            // type. CMS is a long sequence in DER, which starts with an object identifier of 9 bytes.
            return file switch
            {
                [0x89, _, _, 4, 0 or 1, ..] when BinaryPrimitives.ReadUInt16BigEndian(file[1..]) == file.Length - 3 =>
                    Pgp,
                [0x88 or 0xC2, _, 4 or 6, 0 or 1, ..] when file[1] == file.Length - 2 => Pgp,
                [0x30, 0x82, _, _, 0x06, 0x09, 0x2A, 0x86, ..] => Cms,
                _ => null,
            };
        }
        (string Mark, string Name)[] marks =
        [
            ("-----BEGIN PGP", Pgp), ("-----BEGIN PKCS7", Cms), ("-----BEGIN CMS", Cms),
            ("-----BEGIN SSH SIGNATURE", "an SSH signature, which 'ssh-keygen -Y verify' checks"),
            ("untrusted comment:", "a signature that minisign or signify checks"),
        ];
        return Array.Find(marks, entry => text.Contains(entry.Mark, StringComparison.Ordinal)).Name;
    }

    private static string WhyUnfit(byte[] file, string? text, Signature? longest, RsaPublicKey[] keys)
    {
        if (OtherFormat(file, text) is { } format)
            return $"The signature is not bare RSA, but {format}.";
        if (text is not null && string.IsNullOrWhiteSpace(text))
            return "The signature's file is empty.";
        if (text is null && file is [0xFF, 0xFE, ..] or [0xEF, 0xBB, 0xBF, ..])
            return "The signature was saved as text, as PowerShell's > does, which destroys a binary one.";
        return longest?.WrongLength(keys) ?? "The signature's file is text, but neither plain hex nor base64.";
    }

    private string WrongLength(RsaPublicKey[] keys)
    {
        string wanted = string.Join(" or ", keys.Select(key => key.BlockSize).Distinct().Order());
        string form = _textForm is null ? "" : $" in {_textForm}";
        string start = $"The signature has {_bytes.Length} bytes{form}, and should have {wanted}";
        if (_bytes.Length is 128 or 256 or 384 or 512 or 1024)
            return $"{start}: it is as long as one of {8 * _bytes.Length}-bit RSA.";
        bool isTooLong = keys.All(key => key.BlockSize < _bytes.Length);
        return $"{start}: {(isTooLong ? "something was added to it" : "a part of it is missing")}.";
    }
}
