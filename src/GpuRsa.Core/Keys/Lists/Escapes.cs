using System.Globalization;
using System.Net;
using System.Text.RegularExpressions;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// Undoes one level of what source code, URLs, web pages and mail do to text. No key's own alphabet has the
/// characters that start an escape, so there is no need to know which of them the text went through.
/// </summary>
internal static partial class Escapes
{
    public static string Undo(string text)
    {
        string plainer = Escape().Replace(text, escape => Meaning(escape.Value).Replace('\n', Sheet.EscapedLineEnd));
        plainer = SpacedHex().Replace(plainer, Compact);
        return plainer == text ? text : CommentInString().Replace(plainer, "");
    }

    private static string Meaning(string escape) => escape switch
    {
        ['\\', 'u', .. var hex] => Character(hex),
        ['%' or '=', .. var hex] => Character(hex),
        ['\\' or '`', 'n' or 'r'] or ['<', ..] => "\n",
        ['\\', 't'] => " ",
        ['\\', var itself] => itself.ToString(),
        "- " => "",
        ['&', ..] => KeyText.Clean(WebUtility.HtmlDecode(escape)),
        "\u2018" or "\u2019" => "'",
        "\u201C" or "\u201D" => "\"",
        _ => "-",
    };

    private static string Character(string hex) =>
        KeyText.Clean(((char)int.Parse(hex, NumberStyles.HexNumber, CultureInfo.InvariantCulture)).ToString());

    /// <summary>The digits alone, and then the line ends that stood between them.</summary>
    private static string Compact(Match hex) =>
        string.Concat(hex.Groups["byte"].Captures.Select(digits => digits.Value))
        + new string('\n', hex.ValueSpan.Count('\n'));

    [GeneratedRegex("""
          \\ (?: u[0-9A-Fa-f]{4} | [nrt/"'\\=:+] )                      # Source code, JSON and shells.
        | `[nr]                                                         # PowerShell.
        | %[0-9A-Fa-f]{2}                                               # A URL.
        | & (?: \#[0-9]{1,7} | \#[xX][0-9A-Fa-f]{1,6} | [a-z]{2,6} ) ;  # XML and HTML.
        | </? (?i:br|p|div|span|pre|code) (?:\x20[^<>\n]{0,200})? /?>   # A tag, taken for a line end.
        | =3D (?= =3D | [\s"'] | \z ) | =20 (?=[\r\n])                  # Quoted-printable mail.
        | -\x20 (?=----) (?<= (?:^|[\r\n]|\v\x20?) -\x20 )              # Mail signed with OpenPGP.
        | [\u2010-\u2015\u2212\u2018\u2019\u201C\u201D]                 # A word processor's dashes and quotes.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex Escape();

    // DER as 30:82:01, as 30 82 01, as 0x30, 0x82 or as \x30\x82.
    [GeneratedRegex("""
        (?<! \w | (?:\b|x)[0-9a-f]{2} [:,-]? \s{0,40} )  # Not the middle of some other number.
        (?:0x|\\x)? (?<byte>30)                          # The tag of a SEQUENCE,
        (?= [\s:,\\x0-]{1,40} 8[0-3] )                   # and the start of a long length.
        (?>
            (?: [\s:,-]{1,40} (?:0x)? | \s{0,40}\\x )    # What stands between two bytes.
            (?<byte>[0-9a-f]{2}) \b
        ){40,}
        """, RegexOptions.IgnorePatternWhitespace | RegexOptions.IgnoreCase)]
    private static partial Regex SpacedHex();

    // A string that held a whole file may have a comment as its first line.
    [GeneratedRegex("""
        (?<= (?:^|[=:(]\s?) ["'] )  # After the opening quote,
        \# [^\r\n]* (?=\r)          # up to an escaped line end.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex CommentInString();
}
