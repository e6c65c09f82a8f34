using System.Text.RegularExpressions;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>Finds a key's numbers as names and values outside JSON: in YAML, in TOML, or in source code.</summary>
/// <remarks>
/// Pairs are gathered into a group until a boundary, or a repeated name, shows that the next key starts.
/// </remarks>
internal static partial class MemberEntries
{
    /// <summary>The usual sizes of keys are multiples of this many bytes.</summary>
    private const int UsualStep = 32;

    public static void Cut(Sheet sheet)
    {
        List<Match> group = [];
        KeyMembers members = new();
        foreach (Match match in MemberOrBoundary().Matches(sheet.Text))
        {
            string name = match.Groups["name"].Value;
            bool isBoundary = name == "";
            if (isBoundary || members[name] is not null)
            {
                CutGroup(sheet, group, members);
                (group, members) = ([], new());
            }
            if (!KeyMembers.IsName(name))
                continue;
            group.Add(match);
            members.Add(name, match.Groups["value"].Value);
        }
        CutGroup(sheet, group, members);
    }

    public static void Add(KeyMembers members, KeySearch search)
    {
        if (JsonWebKey.OtherType(members) is { } type)
        {
            KeyEntry other = KeyEntry.Refused(Refuse.NotRsa(type));
            other.Standing = Standing.OtherJwk;
            search.Add(other);
        }
        else
        {
            search.Add(new KeyEntry { Key = JsonWebKey.Read(members), Id = members["kid"] });
        }
    }

    private static void CutGroup(Sheet sheet, List<Match> group, KeyMembers members)
    {
        if (!members.MakeAKey)
            return;
        sheet.Read(group[0].Index, () =>
        {
            // No syntax shows here that the modulus is whole, and half of those that are cut short are valid keys.
            if (JsonWebKey.OtherType(members) is null && JsonWebKey.ModulusLength(members) % UsualStep != 0)
                throw Refuse.Malformed(
                    "The modulus has an unusual length, so it may be truncated: give the key as JSON.");
            Add(members, sheet.Search);
        });
        group.ForEach(sheet.Blank);
    }

    [GeneratedRegex($$"""
          (?<![\w+/-]) (?<name>[A-Za-z]{1,15}) ["']{0,2}
          \x20{0,20} (?: => | [:=] )
          (?: \x20{0,20} [>|][+-]? (?>\s+) | (?>\x20*) )  # YAML's mark for a value on the lines below, or spaces.
          ["']{0,2}
          (?<value>
              (?>[^\s"',;{}]+)
              (?:
                  (?<=\S{40}) (?>\s+)                     # A long value may be wrapped.
                  (?!---) (?>[\w+/=-]+)                   # It goes on with a word that is no PEM line,
                  (?= \x20{0,20} (?:["'\r\n]|\z) )        # and that ends its line or its string.
              )*
          )
        | [{}]                                            # The boundaries: a brace,
        | {{LineStart}} (?>\x20*) (?: -\x20 | \[ )        # an item of YAML's list, or a table of TOML.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex MemberOrBoundary();
}
