using System.Text.RegularExpressions;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>Finds the keys that SSH and age list: the lines of their files, and the blocks of RFC 4716.</summary>
internal static partial class SshEntries
{
    private const string Form = "SSH public key", TwoOnALine = "There is more than one key on this line";

    // No mail program wraps wider, or breaks even the longest key more often.
    private const int WidestWrap = 200, MostPieces = 80;

    public static void CutBlocks(Sheet sheet)
    {
        foreach (Match block in Block().Matches(sheet.Text))
        {
            // Headers come first, and every key's base64 starts with a length whose top bytes are zero.
            Match body = BlockBody().Match(block.Groups["body"].Value);
            bool isWhole = block.Groups["end"].Success && body.Success;
            sheet.Read(block.Index, () => Add(isWhole ? body.Value : throw Refuse.Truncated(Form), sheet.Search));
            sheet.Blank(block);
        }
    }

    /// <summary>Returns the number of keys, of any type.</summary>
    public static int CutLines(Sheet sheet)
    {
        string text = sheet.Text;
        int count = 0, end = 0;
        for (Match key = Key().Match(text); key.Success; key = Key().Match(text, end))
        {
            bool sharesLine = count > 0 && !text.AsSpan(end..key.Index).ContainsAny('\n', Sheet.EscapedLineEnd);
            count++;
            Group blob = key.Groups["blob"];
            (string base64, end) = blob.Success ? Unwrap(text, blob) : ("", key.Index + key.Length);

            if (sharesLine && !MayPrecedeNextKey(text[key.Index - 1]))
                sheet.Add(key.Index, new KeyEntry().SetAside(Refuse.Doubtful(TwoOnALine)));
            else
                sheet.Read(key.Index, () => Add(blob.Success ? base64 : throw Refuse.NotRsa("age"), sheet.Search));
            sheet.Blank(key.Index, end - key.Index);
            if (text.AsSpan(key.Index..end).Contains('\n'))
                sheet.EntryLines.Add(sheet.LineAt(end)); // Its comment is there.
        }
        return count;
    }

    /// <summary>
    /// Files joined with no line end leave the next key hard against a comment, and arrays quote each key.
    /// </summary>
    private static bool MayPrecedeNextKey(char c) => char.IsLetterOrDigit(c) || c is '"' or '\'' or '=';

    private static void Add(string base64, KeySearch search)
    {
        byte[] blob = Base64Text.Decode(base64, Form);
        search.Add(new ParsedKey(SshWire.DecodePublicKey(blob), "OpenSSH"));
    }

    /// <summary>
    /// A key's fields give their own lengths, so the pieces of one that was wrapped are those that make it exactly
    /// whole. A long first piece was cut and not wrapped, and the word after it might complete it by chance.
    /// </summary>
    private static (string Base64, int End) Unwrap(string text, Group first)
    {
        string joined = first.Value;
        Group piece = first;
        for (int pieces = 0; piece.Success && piece.Length <= WidestWrap && pieces < MostPieces; pieces++)
        {
            int end = piece.Index + piece.Length;
            if (Base64Text.TryDecode(joined) is { } blob && SshWire.IsWholeRsaKey(blob))
                return (joined, end);
            piece = NextPiece().Match(text, end).Groups["piece"];
            joined = joined.TrimEnd('=') + piece.Value; // Quoted-printable ends a broken line with '='.
        }
        return (first.Value, first.Index + first.Length);
    }

    [GeneratedRegex($$"""
        -{0,5} \x20? BEGIN\x20SSH2\x20PUBLIC\x20KEY \x20? -+
        (?<body>{{Anything}})
        ( (?<end> -{1,5} \x20? END\x20SSH2\x20PUBLIC\x20KEY \x20? -* )
        | (?=BEGIN\x20SSH2) | \z )  # It was cut short.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex Block();

    [GeneratedRegex($$"""(?<=\s)AAAA{{Base64Digit}}{12}(?s:.*)""")]
    private static partial Regex BlockBody();

    [GeneratedRegex($$"""
          (?: sk- )? (?: ssh-(?:rsa|dss|ed25519|ed448|xmss) | ecdsa-sha2-nistp[0-9]{3} | rsa-sha2-[0-9]{3} )
          (?:-cert-v01)? (?:@openssh\.com)?                         # That was the type.
          [\s+]{0,40}
          (?<blob>
              (?= AAAA | {{Base64Digit}}{40} )                      # It starts as a key does, or is long.
              (?>
                  (?! ssh-[a-z]{2} | ecdsa- | sk-ssh- | sk-ecdsa- | ----- )  # It stops where the next key starts.
                  {{AnyBase64Digit}}
              )+ ={0,2}
          )
        | age1[a-z0-9]{50,} | AGE-(?:SECRET-KEY|PLUGIN)-[A-Z0-9-]{20,}  # The keys of age, which have no blob.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex Key();

    [GeneratedRegex($$"""
        \G {{EncodedEntries.Joint}}
        (?<piece> (?> {{Base64Digit}}+ ={0,2} ) )
        (?!-)  # Not the "ssh" of the next key.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex NextPiece();
}
