using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// The steps that find every entry of a text, in their order. Each takes time in proportion to the text.
/// </summary>
internal static class TextEntries
{
    /// <summary>No entry of any algorithm has fewer characters.</summary>
    public const int ShortestKey = 40;

    /// <param name="text">As <see cref="KeyText.Clean"/> leaves it.</param>
    /// <param name="search">Takes the entries.</param>
    public static void Read(string text, KeySearch search)
    {
        Sheet sheet = new(text, search);
        if (!TryReadPlain(sheet))
            ReadAll(sheet);
    }

    /// <summary>
    /// Most files are one key as its maker wrote it. This reads those with no regular expression, since compiling the
    /// general steps would slow a short command.
    /// </summary>
    private static bool TryReadPlain(Sheet sheet)
    {
        string text = sheet.Text.TrimEnd();
        if (text.Split("-----", 6) is ["", var begin, var body, var end, ""]
            && begin.StartsWith("BEGIN ", StringComparison.Ordinal)
            && begin["BEGIN ".Length..] is var label
            && end == $"END {label}"
            && IsPlain(label, " ")
            && IsPlain(body, "+/=\n"))
            return sheet.Read(0, () => PemEntries.ReadBlock(label, body, sheet.Search));

        // One line of a .pub file, with a comment too short to hide a second key.
        return text.Split(' ', 3) is ["ssh-rsa", var blob, .. var comment]
            && comment is [] or [{ Length: < ShortestKey }]
            && !text.Contains('\n')
            && Base64Text.TryDecode(blob) is { } bytes
            && SshWire.IsWholeRsaKey(bytes)
            && sheet.Read(0, () => BinaryEntries.Read(bytes, sheet.Search));
    }

    /// <summary>A loop, since the framework's search for a set of characters is compiled at first use.</summary>
    private static bool IsPlain(string text, string punctuation)
    {
        foreach (char c in text)
        {
            if (!char.IsAsciiLetterOrDigit(c) && !punctuation.Contains(c))
                return false;
        }
        return true;
    }

    private static void ReadAll(Sheet sheet)
    {
        int before = sheet.Search.Count;

        // Comments go before escapes are undone, or the second line of a key in one would come to life. JSON and XML
        // have escapes of their own. Undoing one level may bring more of all three to light.
        for (int level = 0; ; level++)
        {
            Comments.Remove(sheet);
            JsonEntries.Cut(sheet);
            XmlEntries.Cut(sheet);
            string plainer = Escapes.Undo(sheet.Text);
            if (plainer == sheet.Text)
                break;
            sheet.Text = level < KeySearch.MaxWrappers
                ? plainer
                : throw Refuse.TooDeep("key's escaping", KeySearch.MaxWrappers);
        }

        int? revocation = Revocations.FindUnread(sheet.Text);

        // The forms with marks of their own go first, since any of them may contain what the later steps look for.
        PuttyEntries.Cut(sheet);
        SshEntries.CutBlocks(sheet);
        PemEntries.Cut(sheet);
        int sshLines = SshEntries.CutLines(sheet);
        MemberEntries.Cut(sheet);
        EncodedEntries.Cut(sheet);
        if (sheet.Search.Count == before)
        {
            if (sheet.Search.IsInWrapper)
                Leftovers.CheckForPartOfKey(sheet);
            return;
        }
        if (revocation is { } offset)
            sheet.Add(offset, Revocations.Unclear());
        Leftovers.Check(sheet, sshLines, sheet.Search.Since(before));
    }
}
