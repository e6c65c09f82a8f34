using System.Text.Json;
using System.Text.RegularExpressions;
using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// The ways in which a file says "revoked". Where it is not certain of which key it says so, no key can be trusted.
/// </summary>
internal static partial class Revocations
{
    // A value that says "not revoked".
    private const string Nothing = """(?: ["']? (?:false|no|null|none|~|0) ["']? | \[\s*\] | \{\s*\} | "" | '' )""";

    public static KeyEntry Unclear() =>
        KeyEntry.Refused(Refuse.Doubtful("Something is revoked here, in a way that is not read"));

    /// <summary>The offset of a revocation in YAML, settings, XML or broken JSON, whose structure is unknown.</summary>
    public static int? FindUnread(string text) => Unread().Match(text) is { Success: true } found ? found.Index : null;

    /// <summary>Whether a member speaks of revocation, in its name or as a status, and does not deny it.</summary>
    public static bool IsOne(JsonProperty member) =>
        member.Name.Contains("revoked", StringComparison.OrdinalIgnoreCase)
            ? !Denial().IsMatch(member.Value.GetRawText())
            : member.Value.ValueKind == JsonValueKind.String
                && "revoked".Equals(member.Value.GetString(), StringComparison.OrdinalIgnoreCase);

    /// <summary>Such as revoked, revoked_at and isRevoked, but not unrevoked.</summary>
    [GeneratedRegex("^(is_?)?revoked", RegexOptions.IgnoreCase)]
    public static partial Regex PlainName();

    [GeneratedRegex($@"^{Nothing}\z", RegexOptions.IgnorePatternWhitespace | RegexOptions.IgnoreCase)]
    private static partial Regex Denial();

    // The word comes first, so that the search for it is quick. Each case then looks back at what stands before it.
    [GeneratedRegex($$"""
        revoked (?:
            # A name, as in "revoked_at: 2026". Not a line of known_hosts, a closing tag or a sentence.
            (?<! (?:@|</|[a-z]\x20) revoked (?!=) )
            (?>[\w-]{0,32}) (?:\x20keys?)? ["']? \x20{0,80} [:=>]
            (?! (?>\s*) (?:
                {{Nothing}} \x20{0,80} (?:[,;}\]<\r\n]|\z)  # Unless its value denies it,
              | (?<=\n) [\w-]{1,64} : \x20{0,80} \n         # or the next section starts,
              | \z ) )                                      # or the text ends.

            # A section's heading, as in "[revoked keys]".
          | (?<=\[revoked) [\w\x20-]{0,32} \]

            # A value, as in "status: revoked".
          | (?<= [:=] \x20{0,80} ["']? revoked ) ["']? \x20{0,80} (?:[,}\r\n]|\z) )
        """, RegexOptions.IgnorePatternWhitespace | RegexOptions.IgnoreCase)]
    private static partial Regex Unread();
}
