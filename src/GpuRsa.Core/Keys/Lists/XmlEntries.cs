using System.Text.RegularExpressions;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>Finds the XML elements that hold a key's numbers.</summary>
internal static partial class XmlEntries
{
    public static void Cut(Sheet sheet)
    {
        string text = sheet.Text;
        if (!Modulus().IsMatch(text) && !text.Contains("RSAKeyValue>", StringComparison.Ordinal))
            return;
        bool hasDtd = text.Contains("<!DOCTYPE", StringComparison.Ordinal);
        foreach (Match element in KeyElement().Matches(text))
            Cut(sheet, element.Index, element.Value, hasDtd);

        // A document may keep one key's numbers under an element of any name.
        string rest = sheet.Text.TrimStart();
        if (rest.StartsWith('<') && Modulus().IsMatch(rest))
            Cut(sheet, text.Length - rest.Length, rest, hasDtd);
    }

    private static void Cut(Sheet sheet, int start, string xml, bool hasDtd)
    {
        // XML that is still escaped, as part of a string, waits until that is undone.
        string plain = xml.Replace(Sheet.MailQuote, ' ');
        if (plain.Contains("\\\"", StringComparison.Ordinal) || plain.Contains(">\\", StringComparison.Ordinal))
            return;
        sheet.Read(start, () => sheet.Search.Add(hasDtd ? throw XmlKey.Refusal() : XmlKey.Read(plain)));
        sheet.Blank(start, xml.Length);
    }

    [GeneratedRegex(@"<(\w{1,32}:)?Modulus[\s>]")]
    private static partial Regex Modulus();

    [GeneratedRegex($$"""
        < (?<name> (\w{1,32}:)? RSA(KeyValue|Parameters|KeyPair) ) [\s>]  # The name may have a prefix.
        {{Anything}}
        ( </ \k<name> \s{0,8} > | \z )                                    # Its closing tag, if it has one.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex KeyElement();
}
