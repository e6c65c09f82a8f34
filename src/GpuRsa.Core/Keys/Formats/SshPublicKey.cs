using System.Text.RegularExpressions;

namespace GpuRsa.Keys.Formats;

/// <summary>SSH public keys as text: the lines of a .pub, authorized_keys or known_hosts file, or an RFC 4716 block.</summary>
internal static partial class SshPublicKey
{
    public const string BlockBegin = "---- BEGIN SSH2 PUBLIC KEY ----";
    private const string BlockEnd = "---- END SSH2 PUBLIC KEY ----", Form = "SSH public key";

    /// <summary>Null if no line holds a key of any type.</summary>
    public static ParsedKey? TryReadLines(string text)
    {
        List<ParsedKey> keys = [];
        string? otherType = null;
        string[] lines = [.. text.Split('\n').Where(line => !line.AsSpan().TrimStart().StartsWith('#'))];
        for (int i = 0; i < lines.Length; i++)
        {
            if (KeyLine().Match(QuotedOption().Replace(lines[i], "")) is not { Success: true } line)
                continue;
            string type = line.Groups["type"].Value;
            if (type.StartsWith("ssh-rsa", StringComparison.Ordinal))
                keys.Add(Decode(line.Groups["blob"].Value));
            else
                otherType ??= type;
        }
        return ParsedKey.Only(keys, "SSH key list") ?? (otherType is null ? null : throw Refuse.NotRsa(otherType));
    }

    public static ParsedKey ReadBlock(string text)
    {
        string[] blocks = text.Split(BlockBegin);
        return ParsedKey.Only(blocks.Skip(1).Select(ReadBlockBody), "SSH key list") ?? throw Refuse.NoKey();
    }

    private static ParsedKey ReadBlockBody(string text)
    {
        int end = text.IndexOf(BlockEnd, StringComparison.Ordinal);
        string body = end >= 0 ? text[..end] : throw Refuse.Truncated(Form);
        return Decode(string.Concat(ContinuedLine().Replace(body, "").Split('\n').Where(line => !line.Contains(':'))));
    }

    private static ParsedKey Decode(string base64) => new(SshWire.DecodePublicKey(Base64Text.Decode(base64, Form)), "OpenSSH");

    // An option such as command="..." may itself quote a key.
    [GeneratedRegex("""
        ="(\\.|[^"\\])*"[ \t,]
        """, RegexOptions.NonBacktracking)]
    private static partial Regex QuotedOption();

    [GeneratedRegex("""(?<type>(ssh|ecdsa)-[a-z0-9@.-]+)[ \t]+(?<blob>AAAA[^\s"']*)""", RegexOptions.NonBacktracking)]
    private static partial Regex KeyLine();

    [GeneratedRegex(@"\\[ \t]*\n+")]
    private static partial Regex ContinuedLine();
}
