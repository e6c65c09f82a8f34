using System.Text.RegularExpressions;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// Removes the parts of a text in which a key is only mentioned. A part that may or may not be one stays, as doubtful.
/// </summary>
internal static partial class Comments
{
    // A path such as /*.example.com or dir/* opens no comment.
    private const string SlashStar = """(?<![^\s;,"')]) /\* (?![./])""";

    // Base64 may start with two slashes too. It shows by 16 digits, or by having only digits up to its end.
    private const string Slashes =
        $$"""// (?! {{Base64Digit}}{16} | {{DigitOrPadding}}* (?:[\r\n"'\\<&]|\z) )""";

    // SQL's comment, but not the dashes of a PEM line.
    private const string Dashes = @"-- (?: \x20 (?!-|BEGIN|END) | ssh- )";

    private const string LineComment = $$"""
          {{LineStart}} (?>[ \v]*) (?: \# | ; | {{Dashes}} | (?i:rem) \x20 | {{Slashes}} ) {{RestOfLine}}
        | (?<=\x20) (?: \# (?![0-9]) | // \x20 ) {{RestOfLine}}  (?# After an entry, but not as in "Key #2".)
        | (?<=[;,)]\x20{0,80}) {{Slashes}} {{RestOfLine}}        (?# After a statement.)
        """;

    // A block that meets its own opening mark again was not closed. Stopping there also keeps the search linear.
    private const string BlockComment = $$"""
          {{SlashStar}} (?> {{Anything}} (?= \*/ | {{SlashStar}} | \z ) ) \*/
        | <!--          (?> {{Anything}} (?= --> | <!--          | \z ) ) -->
        | <\#           (?> {{Anything}} (?= \#> | <\#           | \z ) ) \#>
        """;

    private const string InsideString = """(?>[^"\\\r\n]+|\\.)*""";

    // These options of an authorized_keys line may mention another key than the line's own.
    private const string SshOption =
        $$"""(?<=^|[\r\n\x20,]) (?:command|environment) = " {{InsideString}} " (?=,|\x20)""";

    // What follows one of these on its line may be a comment.
    private const string UnclearMark = $$"""
          (?<!\S) (?: ; | // | --(?!-) )
        | (?<! [\w&/] | (?<!\S) [A-Za-z]{1,20} \x20 ) \#  (?# But not inside a word, nor as in "Key #2".)
        | (?<![^\s=]) ssh-[\w@.-]{3,40} \x20{1,40} AAAA (?>{{DigitOrPadding}}+) (?=\x20)  (?# An SSH key.)
        """;

    public static void Remove(Sheet sheet)
    {
        sheet.Text = MailQuotes().Replace(sheet.Text, quotes => new string(Sheet.MailQuote, quotes.Length));
        foreach (Match match in CommentOrString().Matches(sheet.Text))
        {
            if (match.Groups["unclosed"].Success)
                sheet.DoubtRestOfText(match.Index);
            if (match.Groups["possible"].Success)
                sheet.DoubtRestOfLine(match.Index + match.Length);
            if (!match.Groups["comment"].Success)
                continue;
            sheet.Blank(match);
            if (match.ValueSpan.Contains("BEGIN ", StringComparison.Ordinal) || match.Value.Contains(" AAAA"))
                sheet.Search.Remark = "the only one is in a comment";
        }
    }

    [GeneratedRegex($"{LineStart}(?>[ ]*>)+")]
    private static partial Regex MailQuotes();

    [GeneratedRegex($$"""
          (?<comment>  {{LineComment}} | {{BlockComment}} | {{SshOption}} )
        | (?<unclosed> {{SlashStar}} | <!-- | <\# )
        | (?<possible> {{UnclearMark}} )
        | " {{InsideString}} "?  # A string is stepped over, since a '#' in one starts no comment.
        | \\.                    # So is an escaped character, which starts no string.
        """, RegexOptions.IgnorePatternWhitespace | RegexOptions.ExplicitCapture)]
    private static partial Regex CommentOrString();
}
