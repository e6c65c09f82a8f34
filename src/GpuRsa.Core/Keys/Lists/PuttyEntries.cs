using System.Text.RegularExpressions;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>Finds PuTTY's key files, each of which ends with its MAC.</summary>
internal static partial class PuttyEntries
{
    public static void Cut(Sheet sheet)
    {
        KeySearch search = sheet.Search;
        foreach (Match file in KeyFile().Matches(sheet.Text))
        {
            string text = file.Value.Replace(Sheet.EscapedLineEnd, '\n');
            sheet.Read(
                file.Index, () => search.Add(PuttyKey.Read(text, search.Password, search.Work)), isPrivate: true);
            sheet.Blank(file);
        }
    }

    [GeneratedRegex($$"""
        {{PuttyKey.Begin}} {{Anything}}
        ( Private-MAC: \s* [0-9a-f]{0,64}
        | (?={{PuttyKey.Begin}}) | \z )  # It was cut short.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex KeyFile();
}
