using System.Buffers.Text;
using System.Text.RegularExpressions;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// Looks at what no step took for an entry. Titles and notes may stay, but nothing that may be meant as a key.
/// </summary>
internal static partial class Leftovers
{
    private const string LostStart = "This looks like part of a key whose start is lost.";
    private const string UnknownForm = "This looks like a key, but it is damaged or in no known form.";
    private const string NoKey = "No key was recognized here: start a comment with '#'.";

    /// <param name="sheet">What the steps have left.</param>
    /// <param name="sshLines">How many keys were found on lines such as <c>ssh-rsa AAAA…</c>.</param>
    /// <param name="found">The sheet's entries.</param>
    public static void Check(Sheet sheet, int sshLines, List<KeyEntry> found)
    {
        BlankSignatures(sheet, found);

        // A file's name is a title if an entry comes next. Otherwise it stands for a key that is not here.
        int? lastName = null;
        int start = 0, number = 0;
        foreach (string whole in sheet.Text.Split('\n'))
        {
            string line = whole.Trim();
            number++;
            bool hasEntry = sheet.EntryLines.Contains(number);
            if (Doubt(line, hasEntry, sshLines) is { } cause)
            {
                sheet.Add(start, Aside(cause));
                return;
            }
            if (hasEntry)
            {
                lastName = null;
            }
            else if (Reference().IsMatch(line) && !Setting().IsMatch(line))
            {
                if (lastName is not null)
                    break;
                lastName = start;
            }
            start += whole.Length + 1;
        }
        if (lastName is { } offset)
            sheet.Add(offset, Aside(NoKey));
    }

    /// <summary>For a string with no entry, which may be any data but for what only a key has.</summary>
    public static void CheckForPartOfKey(Sheet sheet)
    {
        if (PartOfKey().Match(sheet.Text) is { Success: true } part)
            sheet.Add(part.Index, Aside(LostStart));
    }

    public static bool IsBareData(string text) => Base64Line().IsMatch(text);

    public static KeyEntry Damaged() => Aside(UnknownForm);

    private static KeyEntry Aside(string cause) => new KeyEntry().SetAside(Refuse.Malformed(cause));

    /// <summary>A signature is exactly as long as its key's modulus.</summary>
    private static void BlankSignatures(Sheet sheet, List<KeyEntry> found)
    {
        HashSet<int> lengths = [.. found.Select(entry => entry.Key.Numbers.Modulus.Digits().Length)];
        foreach (Match block in Base64Lines().Matches(sheet.Text))
        {
            if (Base64.IsValid(block.ValueSpan, out int length) && lengths.Contains(length)
                && !PartOfKey().IsMatch(block.ValueSpan))
                sheet.Blank(block);
        }
    }

    /// <summary>Why what is left of a line may be meant as a key. Null if it is harmless.</summary>
    private static string? Doubt(string line, bool hasEntry, int sshLines)
    {
        if (line.Length == 0)
            return null;
        if (OtherEncoding().IsMatch(line))
            return "This part is binary, or in another encoding than the rest: save the whole file as UTF-8 text.";
        if (PartOfKey().IsMatch(line) || Base64Line().IsMatch(line))
            return LostStart;
        if (LongRun().Matches(line).Any(run => !Digest().IsMatch(run.ValueSpan)) && !Setting().IsMatch(line))
            return UnknownForm;
        if (hasEntry)
            return null;

        // In a list such as age takes, each line names someone, who could not open a file if it were passed over.
        bool namesSomeone = Reference().IsMatch(line)
            ? sshLines > 0
            : sshLines > 1 && !Structure().IsMatch(line) && !Setting().IsMatch(line);
        return namesSomeone || KeyWord().IsMatch(line) ? NoKey : null;
    }

    // The sheet has lost its zero bytes, so DER's 02 03 01 00 01 stands here as 02 03 01 01.
    [GeneratedRegex("""
          [^\x00-\x7F]{150}  # ASCII that was read as UTF-16.
        | \x02\x03\x01\x01   # The exponent 65537 in DER.
        | \x01\x01\x01\x05   # The end of RSA's identifier in DER.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex OtherEncoding();

    // The way that base64 spells the end of a public key, or the type and the exponent of an SSH key.
    [GeneratedRegex("IDAQAB|NzaC1yc2E|AAAADAQAB")]
    private static partial Regex PartOfKey();

    // It has a small letter and a capital past F, so it is not hex.
    [GeneratedRegex($$"""^(?=.*[a-z])(?=.*[G-Z]){{Base64Digit}}{60,}=*$""")]
    private static partial Regex Base64Line();

    [GeneratedRegex($$"""
        ^ (?> (?: \x20* {{Base64Digit}}{60,} =* \x20* $ \n? )+ )  # Long lines,
        (?: \x20* {{Base64Digit}}+ =* \x20* $ )?                  # and perhaps a short last one.
        """, RegexOptions.IgnorePatternWhitespace | RegexOptions.Multiline)]
    private static partial Regex Base64Lines();

    [GeneratedRegex(@"[\w+/-]{120,}")]
    private static partial Regex LongRun();

    [GeneratedRegex("""
        ^ (?! 308[12] | .*0203010001 )  # With neither DER's start nor its spelling of 65537,
        (?> ([0-9A-Fa-f]{2})+ ) $       # whole bytes in hex are taken for a checksum.
        """, RegexOptions.IgnorePatternWhitespace | RegexOptions.ExplicitCapture)]
    private static partial Regex Digest();

    // A name shows that a long value may be something else, such as a token or a signature.
    [GeneratedRegex("""
        ^ (-\x20)? (export\x20)?      # In a list of YAML, or in a shell.
        ["']? [\w.-]{1,64} ["']?      # The name.
        \x20* ( = | : (\x20|$) )
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex Setting();

    // The start of a key's line, with at most one word where the key should be.
    [GeneratedRegex(@"^(ssh-(rsa|ed25519)|age1\w*|@revoked)( \S+)?$")]
    private static partial Regex KeyWord();

    // Such as bob.pub or github:bob.
    [GeneratedRegex(@"^(\S*\.(pub|pem|crt|cer|keys)|github:\S+)$")]
    private static partial Regex Reference();

    // Punctuation, a Markdown fence or a tag, or a section's heading.
    [GeneratedRegex(@"^(\W*$|```|<|\[)")]
    private static partial Regex Structure();
}
