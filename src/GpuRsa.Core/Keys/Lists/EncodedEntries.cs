using System.Text.RegularExpressions;
using GpuRsa.Buffers;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// Finds bare base64 or hex, of a binary form or of a whole text file, as services and secret stores give it.
/// </summary>
/// <remarks>
/// No marks show where such data starts or ends. A piece is an unbroken run of digits, and its head is what its first
/// characters decode to. If the head starts a key or a text, the pieces after it are gathered, since it may have been
/// wrapped, and the bytes of them all are searched as an input of their own.
/// </remarks>
internal static partial class EncodedEntries
{
    /// <summary>
    /// What may stand between two pieces: white space, a backslash, or the end of one string and the start of the
    /// next, as in <c>" + "</c>.
    /// </summary>
    public const string Joint = """(?> (?: [\s\\] | ["'] [\s+,.&]{0,80} ["'] ){1,200} )""";

    // The first characters tell a key from other data. A piece longer than one of a DNS record was not wrapped.
    private const int HeadLength = 16, WidestPiece = 255;

    public static void Cut(Sheet sheet)
    {
        string text = sheet.Text;
        bool triedAny = false;
        for (Match first = Piece().Match(text); first.Success;)
        {
            int end = first.Index + first.Length;
            byte[] head = Head(first.ValueSpan);
            if (BinaryEntries.StartsClearly(head) || IsText(head))
            {
                triedAny = true;
                List<Group> pieces = Gather(text, first, head);
                end = pieces[^1].Index + pieces[^1].Length;
                if (sheet.Read(first.Index, () => Read(pieces, head, sheet.Search)))
                    sheet.Blank(first.Index, end - first.Index);
            }
            first = Piece().Match(text, end);
        }

        // A text that is nothing else may be spaced in any way.
        if (!triedAny && sheet.EntryLines.Count == 0)
            CutWhole(sheet, text);
    }

    private static void CutWhole(Sheet sheet, string text)
    {
        if (Decode(string.Concat(text.Split())) is not { Length: > 0 } whole)
            return;
        using WipedBytes bytes = new(whole);
        bool isPromising = BinaryEntries.StartsClearly(whole) || IsText(Head(whole));
        if (isPromising && sheet.Read(0, () => sheet.Search.InBytes(whole)))
            sheet.Blank(0, text.Length);
    }

    private static List<Group> Gather(string text, Group first, byte[] head)
    {
        // DER gives its own length. Any other form goes on to its padding, or to what is clearly something else.
        long? bytes = head is [0x30, ..] && !IsText(head) ? Asn.ClaimedLength(head) : null;
        long? needed = IsHex(first.ValueSpan) ? 2 * bytes : (4 * bytes + 2) / 3;
        List<Group> pieces = [first];
        for (long length = first.Length; needed is null || length < needed;)
        {
            Group last = pieces[^1];
            if (last.ValueSpan[^1] == '=')
                break;
            Group next = NextPiece().Match(text, last.Index + last.Length).Groups["piece"];
            bool standsAlone = next.Length > WidestPiece || last.Length > WidestPiece
                || BinaryEntries.StartsClearly(Head(next.ValueSpan));
            if (!next.Success || (needed is null && standsAlone))
                break;
            pieces.Add(next);
            length += next.Length;
        }
        return pieces;
    }

    private static void Read(List<Group> pieces, byte[] head, KeySearch search)
    {
        // The last piece may be a word that only follows the data.
        byte[]? decoded = Decode(string.Concat(pieces))
            ?? (pieces.Count > 1 ? Decode(string.Concat(pieces[..^1])) : null);
        bool startsAsKey = BinaryEntries.StartsClearly(head) || head.StartsWith("-----"u8) || head.StartsWith("ssh-"u8);
        if (decoded is null && startsAsKey)
            throw Refuse.Malformed("The key is damaged or truncated: its base64 or hex is not valid.");
        using WipedBytes bytes = new(decoded ?? []);
        if (bytes.Bytes.Length >= TextEntries.ShortestKey || BinaryEntries.StartsClearly(head))
            search.InBytes(bytes.Bytes);
    }

    /// <summary>No key's base64 has only the digits of hex.</summary>
    private static byte[]? Decode(ReadOnlySpan<char> digits)
    {
        if (!IsHex(digits))
            return Base64Text.TryDecode(digits);
        digits = WithoutPrefix(digits);
        return digits.Length % 2 == 0 ? Convert.FromHexString(digits) : null;
    }

    private static byte[] Head(ReadOnlySpan<char> piece)
    {
        int length = IsHex(piece) ? Math.Min(piece.Length & ~1, 2 * HeadLength) : HeadLength;
        return piece.Length < HeadLength ? [] : Decode(piece[..length]) ?? [];
    }

    private static byte[] Head(byte[] bytes) => bytes[..Math.Min(bytes.Length, HeadLength)];

    private static bool IsHex(ReadOnlySpan<char> digits) =>
        !WithoutPrefix(digits).ContainsAnyExcept(KeyNumbers.HexDigits);

    private static ReadOnlySpan<char> WithoutPrefix(ReadOnlySpan<char> hex) => hex is ['0', 'x', ..] ? hex[2..] : hex;

    /// <summary>
    /// Whether the data is worth searching as text: ASCII, but for the few bytes of a byte order mark or an accent, and
    /// the zeros of UTF-16. Which encoding it has is left to <see cref="KeyText.Decode"/>.
    /// </summary>
    private static bool IsText(byte[] head) =>
        head.Length > 0
        && head.Count(b => b >= 0x80) <= 4
        && head.All(b => b is 0 or (byte)'\t' or (byte)'\n' or (byte)'\r' or >= (byte)' ')
        && head is [< 0x80 or 0xEF or 0xFE or 0xFF, ..];

    // The parts of a JSON Web Token are joined by dots, and a key in one is only its signer's claim.
    [GeneratedRegex($$"""
        (?<! [\w+/-] | [\w-]{16}\. )        # Not inside a word, nor after a part of a token,
        (?> {{AnyBase64Digit}}{16,} ={0,2} )
        (?! \.[\w-]{16} )                   # nor before one.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex Piece();

    [GeneratedRegex($$"""
        \G {{Joint}}
        (?!---)       # Not a PEM line,
        (?<piece> (?> {{AnyBase64Digit}}+ ={0,2} ) )
        (?![:.@\w])   # nor the start of a setting, a name or an address.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex NextPiece();
}
