using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;

namespace GpuRsa.Keys.Formats;

/// <summary>Undoes what editors, shells and configuration files do to a key's text.</summary>
internal static partial class KeyText
{
    /// <summary>Every text form starts in ASCII, so zero bytes show UTF-16 and UTF-32 even with no byte order mark.</summary>
    public static string Decode(ReadOnlySpan<byte> data) => (data switch
    {
        [0xFF, 0xFE, 0, 0, ..] or [not 0, 0, 0, 0, ..] => Encoding.UTF32,
        [0, 0, ..] => new UTF32Encoding(bigEndian: true, byteOrderMark: false),
        [0xFF, 0xFE, ..] or [_, 0, ..] => Encoding.Unicode,
        [0xFE, 0xFF, ..] or [0, ..] => Encoding.BigEndianUnicode,
        _ => Encoding.UTF8,
    }).GetString(data);

    /// <summary>One kind of line end and of space, nothing invisible, and no quotes or Markdown fence round the whole.</summary>
    public static string Clean(ReadOnlySpan<char> raw)
    {
        string text = raw.ToString().Replace("\r\n", "\n", StringComparison.Ordinal).Replace('\r', '\n').Replace('\u00A0', ' ');
        text = string.Concat(text.Split('\uFEFF', '\u200B', '\0', '\x1A')).Trim();
        if (text is ['`', '`', '`', .., '`', '`', '`'] && text.Contains('\n'))
            text = text[text.IndexOf('\n')..^3].Trim();
        return text is ['"', .., '"'] or ['\'', .., '\''] ? Unescape(text[1..^1]).Trim() : text;
    }

    /// <summary>Resolves the backslashes of JSON and of source code, even when they were doubled on the way.</summary>
    public static string Unescape(string text) => !text.Contains('\\') ? text : Escape().Replace(text, escape => escape.ValueSpan.TrimStart('\\') switch
    {
        ['u', .. var hex] => ((char)int.Parse(hex, NumberStyles.HexNumber, CultureInfo.InvariantCulture)).ToString(),
        ['n' or 'r' or '\n'] => "\n",
        ['t'] => " ",
        var itself => itself.ToString(),
    });

    [GeneratedRegex("""\\{1,4}(u[0-9A-Fa-f]{4}|[nrt/"\n])""")]
    private static partial Regex Escape();
}
