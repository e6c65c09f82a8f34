namespace GpuRsa.Disk;

/// <summary>Tells when what was given as a name may be a secret itself, which no message may then repeat.</summary>
/// <remarks>The command line compiles this file too.</remarks>
internal static class SecretText
{
    // No file system takes a longer name. The shortest secret that is looked for is 32 bytes in base64.
    private const int LongestName = 255, Window = 40;
    private const int LongestHashInHex = 128;
    private const string Unknown = "a key or another secret";

    /// <summary>Whether the text is a key's beyond doubt, and so no name that anyone chose.</summary>
    public static bool IsKey(string text)
    {
        if (text.Length <= 2 * Window)
            return false;
        string joined = string.Concat(text.Replace(@"\n", "", StringComparison.Ordinal).Split());
        bool hasKeysMark = Describe(text) != Unknown;
        bool IsMostlyRandom() => joined.Length > 2 * LongestName && RandomWindows(joined) > joined.Length * 2 / 3;
        bool HasRandomOverlongName() =>
            HasOverlongName(text) && RandomWindows(joined.Replace(":", "", StringComparison.Ordinal)) > 0;
        if (!hasKeysMark && !IsMostlyRandom() && !HasRandomOverlongName())
            return false;

        // However it looks, it is a name if the file or its folder exists.
        return !Path.Exists(text) && !Directory.Exists(Path.GetDirectoryName(text));
    }

    /// <summary>Whether the text may be a key or a part of one, in any form. Some real names look so too.</summary>
    public static bool MayBe(string text) =>
        Describe(text) != Unknown
        || RandomWindows(text) > 0
        || (text.Length >= Window && text.AsSpan().ContainsAny('\n', '\r'))
        || (text.Length >= Window && text.All(c => char.IsAsciiHexDigit(c) || c is ':' or ' ' or ',' or 'x'))
        || HasOverlongName(text);

    /// <summary>A noun phrase that repeats nothing of the text.</summary>
    public static string Describe(string text)
    {
        bool Has(string mark) => text.Contains(mark, StringComparison.Ordinal);

        if ((Has("PRIVATE KEY") && Has("--")) || Has("PuTTY-User-Key-File") || Has("AGE-SECRET-KEY-"))
            return "a private key's text";
        bool isKey = Has("--BEGIN") || Has("ssh-rsa AAAA") || Has("<Modulus>") || Has("\"kty");
        return isKey ? "a key's text" : Unknown;
    }

    /// <summary>
    /// Refuses a key's text as a path, before the framework can quote it or make a file of that name.
    /// </summary>
    public static void ThrowIfKey(string path)
    {
        if (IsKey(path))
            throw new IOException(
                $"The path looks like {Describe(path)}, so it is not repeated: give the path of a file.");
    }

    private static bool HasOverlongName(string text) => text.Split('/', '\\').Any(name => name.Length > LongestName);

    /// <summary>
    /// Slides a window over the text, and counts the places where it shows encoded bytes. Base64 changes between
    /// capitals, small letters and digits at about every other character, which the words of a path seldom do. Hex
    /// counts only once it has gone on for longer than a hash does, since files are named by hashes.
    /// </summary>
    private static int RandomWindows(string text)
    {
        static int Class(char c) => char.IsAsciiLetterUpper(c) ? 0 : char.IsAsciiLetterLower(c) ? 1 : 2;

        int count = 0, hexRun = 0, base64Run = 0;
        for (int end = 0; end < text.Length; end++)
        {
            hexRun = char.IsAsciiHexDigit(text[end]) ? hexRun + 1 : 0;
            base64Run = char.IsAsciiLetterOrDigit(text[end]) || text[end] is '+' or '/' or '-' or '_' or '%'
                ? base64Run + 1
                : 0;
            if (base64Run < Window)
                continue;
            int changes = 0, capitals = 0, small = 0;
            for (int i = end - Window + 2; i <= end; i++)
            {
                changes += Class(text[i]) != Class(text[i - 1]) ? 1 : 0;
                capitals += Class(text[i]) == 0 ? 1 : 0;
                small += Class(text[i]) == 1 ? 1 : 0;
            }
            bool isLikeBase64 = changes >= 16 && capitals >= 8 && small >= 6;
            if (isLikeBase64 || hexRun > LongestHashInHex)
                count++;
        }
        return count;
    }
}
