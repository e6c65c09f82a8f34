using System.Text.RegularExpressions;
using GpuRsa.Buffers;
using GpuRsa.Keys.Formats;
using static GpuRsa.Keys.Lists.Patterns;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// Finds PEM blocks. The framework's reader follows RFC 7468 strictly, and pasted keys do not: their line ends are
/// lost, doubled or indented, and their dashes miscounted.
/// </summary>
internal static partial class PemEntries
{
    public static void Cut(Sheet sheet)
    {
        string text = sheet.Text;
        for (Match mark = Mark().Match(text); mark.Success; mark = mark.NextMatch())
        {
            string label = mark.Groups["label"].Value;
            bool isPrivate = label.Contains("PRIVATE", StringComparison.Ordinal);
            Match begin = mark, next = mark.NextMatch();
            int bodyStart = begin.Index + begin.Length;
            if (!MayHoldKey(label) && !HoldsSomethingElse(label))
                continue; // Later steps judge its body as bare base64.
            if (IsBegin(begin) && next.Success && !IsBegin(next))
            {
                string body = Unwrap(text[bodyStart..next.Index]);
                sheet.Read(begin.Index, () => ReadBlock(label, body, sheet.Search), isPrivate);
                sheet.Blank(begin.Index, next.Index + next.Length - begin.Index);
                mark = next;
            }
            else if (MayHoldKey(label))
            {
                string cause = IsBegin(mark)
                    ? "it has no END line"
                    : "it has no BEGIN line, or that line is in a comment";
                sheet.Read(mark.Index, () => throw Refuse.Malformed($"The PEM is truncated: {cause}."), isPrivate);
                int bodyLength = IsBegin(mark) ? Body().Match(text, bodyStart).Length : 0;
                sheet.Blank(mark.Index, mark.Length + bodyLength);
            }
        }
    }

    public static void ReadBlock(string label, string body, KeySearch search)
    {
        if (label.StartsWith("PGP", StringComparison.Ordinal) && MayHoldKey(label))
            throw Refuse.Unsupported(
                "This is an OpenPGP key, which is not read: gpg --export-ssh-key gives a form that is.");
        if (!MayHoldKey(label))
        {
            search.Remark ??= label.Contains("ENCRYPTED FILE", StringComparison.Ordinal)
                ? NoKeyCause.EncryptedFile
                : "the PEM holds neither a key nor a certificate";
            return;
        }

        using WipedBytes bytes = new(EncryptedPem.TryDecrypt(body, search.Password) ?? Base64Text.Decode(body, "PEM"));
        int length = BinaryEntries.Read(bytes.Bytes, search);
        if (length == 0)
        {
            throw Refuse.Malformed(BinaryEntries.StartsClearly(bytes.Bytes)
                ? "No key was recognized: the PEM holds neither a key nor a certificate."
                : "The PEM is damaged or truncated: its body is not a key.");
        }
        ReadRest(bytes.Bytes.AsSpan(length), search);
    }

    /// <summary>
    /// Blocks run together when the lines between them are lost. Only one last value may be something else than a key,
    /// as the trust settings of OpenSSL's TRUSTED CERTIFICATE are.
    /// </summary>
    private static void ReadRest(ReadOnlySpan<byte> rest, KeySearch search)
    {
        while (rest.Length >= TextEntries.ShortestKey && BinaryEntries.Read(rest, search) is > 0 and int length)
            rest = rest[length..];
        if (rest.Length < TextEntries.ShortestKey)
            return;
        bool isOneValue = rest is [0x30, ..] && Asn.ClaimedLength(rest) == rest.Length;
        if (!isOneValue)
            search.Add(new KeyEntry().SetAside(Refuse.Malformed("The PEM goes on after its key, with damaged data.")));
    }

    private static bool IsBegin(Match mark) => mark.Groups["begin"].Success;

    /// <summary>The body's content decides its form, since labels are often wrong.</summary>
    private static bool MayHoldKey(string label) =>
        Array.Exists(["KEY", "CERTIFICATE", "PKCS", "CMS"], label.Contains);

    private static bool HoldsSomethingElse(string label) =>
        Array.Exists(["PARAMETERS", "CRL", "SIGNATURE", "MESSAGE", "FILE"], label.Contains);

    /// <summary>Removes what stands between the lines, and the headers, unless decrypting needs them.</summary>
    private static string Unwrap(string body) =>
        body.Contains("DEK-Info:", StringComparison.Ordinal)
            ? Joint().Replace(body, "\n")
            : Header().Replace(Joint().Replace(body, "\n"), "");

    // A BEGIN or an END line. Its words may be parted by '+', which is a space in a URL.
    [GeneratedRegex("""
          -{0,5} \x20? (?<begin>BEGIN) [\s+]{1,40}
          (?<label> [A-Z] [A-Z0-9\#.+\s]{2,80}? ) (?>-+)            # It needs only its closing dashes.
        | -{1,8} \x20? END (?=[\s+])                                # This needs only its opening ones,
          (?<label> (?> [\s+]{1,40} [A-Z0-9\#.]{1,16} \b ){0,6} )   # so its label is up to six words.
          \x20? -{0,5}
        """, RegexOptions.IgnorePatternWhitespace | RegexOptions.ExplicitCapture)]
    private static partial Regex Mark();

    // A body that starts inside one string of source code goes on in the next.
    [GeneratedRegex("""
          (["'`]) [^"'`]{0,200} \1  # A closing quote, whatever the language puts there, and an opening one.
        | \\ (?=\s)                 # A backslash that continues a line.
        """, RegexOptions.IgnorePatternWhitespace)]
    private static partial Regex Joint();

    // A line such as "Comment: for Bob".
    [GeneratedRegex($$"""{{LineStart}}(?>[ \v]*)[A-Za-z-]{1,32}: [^\r\n]{0,200}[\r\n]""")]
    private static partial Regex Header();

    // As much base64 as follows a BEGIN line that has no END.
    [GeneratedRegex($$"""\G(?>\s*{{DigitOrPadding}}{16,})*""")]
    private static partial Regex Body();
}
