namespace GpuRsa.Keys.Formats;

/// <summary>SSH public keys as text: the lines of a .pub, authorized_keys or known_hosts file, or an RFC 4716 block.</summary>
internal static class SshPublicKey
{
    public const string BlockBegin = "---- BEGIN SSH2 PUBLIC KEY ----";
    private const string BlockEnd = "---- END SSH2 PUBLIC KEY ----", Form = "SSH public key", List = "SSH key list";

    /// <summary>Null if no line holds a key of any type.</summary>
    public static ParsedKey? TryReadLines(string text)
    {
        ParsedKey? key = null;
        string? otherType = null;
        foreach (string line in text.Split('\n', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries))
        {
            if (line.StartsWith('#') || FindKey(line, out string type) is not { } blob)
                continue;
            if (type.StartsWith("ssh-rsa", StringComparison.Ordinal))
                key = ParsedKey.Same(key, Decode(blob), List);
            else
                otherType ??= type;
        }
        return key ?? (otherType is null ? null : throw Refuse.NotRsa(otherType));
    }

    public static ParsedKey ReadBlock(string text) =>
        text.Split(BlockBegin).Skip(1).Select(ReadBlockBody).Aggregate((first, next) => ParsedKey.Same(first, next, List));

    /// <summary>A type and then base64. One in quotes counts only if there is no other: command="..." may itself name a key.</summary>
    private static string? FindKey(string line, out string type)
    {
        (string? blob, type) = (null, "");
        bool quoted = false;
        for (int at = 0; at < line.Length; at++)
        {
            if (line[at] == '\\')
                at++;
            else if (line[at] == '"')
                quoted = !quoted;
            else if (line[at] is ' ' or '\t' && line.AsSpan(at + 1).StartsWith("AAAA"))
            {
                ReadOnlySpan<char> before = line.AsSpan(0, at).TrimEnd(), after = line.AsSpan(at + 1);
                before = before[(before.LastIndexOfAny(" \t\"'=") + 1)..];
                if (!before.Contains("ssh-", StringComparison.Ordinal) && !before.Contains("ecdsa-", StringComparison.Ordinal))
                    continue;
                (type, blob) = (before.ToString(), (after.IndexOfAny(" \t\"'\\") is >= 0 and var end ? after[..end] : after).ToString());
                if (!quoted)
                    break;
            }
        }
        return blob;
    }

    private static ParsedKey ReadBlockBody(string text)
    {
        int end = text.IndexOf(BlockEnd, StringComparison.Ordinal);
        string[] lines = (end >= 0 ? text[..end] : throw Refuse.Truncated(Form)).Split('\n', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);

        // A header has a colon, and goes on past each line that ends in a backslash.
        return Decode(string.Concat(lines.Where((line, i) => !line.Contains(':') && (i == 0 || !lines[i - 1].EndsWith('\\')))));
    }

    private static ParsedKey Decode(string base64) => new(SshWire.DecodePublicKey(Base64Text.Decode(base64, Form)), "OpenSSH");
}
