using System.Text.RegularExpressions;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// A text from which entries are cut out, one form after another. What is cut becomes spaces, so that no later form
/// finds it again, and every entry keeps its line.
/// </summary>
internal sealed class Sheet(string text, KeySearch search)
{
    /// <summary>
    /// Stands for a line end that was escaped. It ends a line of the list, but not a line of the file.
    /// </summary>
    public const char EscapedLineEnd = '\r';

    /// <summary>Stands for the '>' that quotes a line of mail. Readers take it for white space.</summary>
    public const char MailQuote = '\v';

    private char[] _chars = text.ToCharArray();
    private string? _text = text;
    private Position _reached = Position.Start;

    // Which characters may belong to a comment, and where one starts that has no end.
    private bool[]? _mayBeComment;
    private int? _unclosed;

    public KeySearch Search => search;

    /// <summary>What is left. A new text must have the same lines, and starts with no doubts.</summary>
    public string Text
    {
        get => _text ??= new(_chars);
        set
        {
            (_text, _chars, _reached) = (value, value.ToCharArray(), Position.Start);
            (_mayBeComment, _unclosed) = (null, null);
        }
    }

    /// <summary>The lines that are known to belong to an entry.</summary>
    public HashSet<int> EntryLines { get; } = [];

    public void Blank(Capture part) => Blank(part.Index, part.Length);

    public void Blank(int start, int length)
    {
        _text = null;
        foreach (ref char c in _chars.AsSpan(start, length))
            c = c is '\n' or EscapedLineEnd or MailQuote ? c : ' ';
    }

    public void DoubtRestOfText(int start) => _unclosed ??= start;

    public void DoubtRestOfLine(int start)
    {
        _mayBeComment ??= new bool[_chars.Length];
        for (int at = start; at < _chars.Length && _chars[at] is not ('\n' or EscapedLineEnd); at++)
        {
            if (_mayBeComment[at])
                return; // So is the rest of the line.
            _mayBeComment[at] = true;
        }
    }

    public int LineAt(int offset) => MoveTo(offset).Line;

    public void Add(int offset, KeyEntry entry) => Read(offset, () => search.Add(entry));

    /// <summary>
    /// Runs a reader, and files the entries that it adds, or its refusal, under the line of an offset.
    /// </summary>
    /// <returns>Whether there are any.</returns>
    public bool Read(int offset, Action read, bool isPrivate = false)
    {
        int before = search.Count;
        try
        {
            read();
        }
        catch (RsaKeyException refusal) when (refusal.Problem != RsaKeyProblem.PastLimit)
        {
            search.Add(KeyEntry.Refused(refusal));
        }
        if (search.Count == before)
            return false;

        Position position = offset == 0 ? Position.Start : MoveTo(offset);
        EntryLines.Add(position.Line);
        foreach (KeyEntry entry in search.Since(before))
        {
            (entry.Line, entry.Offset) = (position.Line, offset);
            entry.IsMarkedPrivate |= isPrivate;
            entry.Distinction ??= DoubtAt(offset) ?? position.Distinction;
            if (position.IsRevoked)
                entry.Standing = Standing.Revoked;
        }
        return true;
    }

    /// <summary>
    /// How a comment casts doubt on an entry, if it does. One that directly follows a letter or a digit is not in the
    /// line's comment: it starts another file, which was joined on with no line end.
    /// </summary>
    private string? DoubtAt(int offset) =>
        offset > _unclosed ? KeyEntry.AfterUnclosedComment
        : _mayBeComment?[offset] == true && !char.IsLetterOrDigit(_chars[offset - 1]) ? "in what may be a comment"
        : null;

    /// <summary>Each step asks for offsets in order, so going on from the last keeps its work linear.</summary>
    private Position MoveTo(int offset)
    {
        Position from = offset >= _reached.Offset ? _reached : Position.Start;
        ReadOnlySpan<char> passed = _chars.AsSpan(from.Offset..offset);
        int line = from.Line + passed.Count('\n');
        if (passed.LastIndexOfAny('\n', EscapedLineEnd) is >= 0 and int lineEnd)
        {
            passed = passed[(lineEnd + 1)..];
            from = Position.Start;
        }

        bool isRevoked = from.IsRevoked || passed.Contains("@revoked ", StringComparison.OrdinalIgnoreCase);
        string? distinction = passed.Contains(MailQuote) ? "quoted with '>'"
            : passed.Contains("cert-authority", StringComparison.Ordinal) ? "marked as a certificate authority"
            : from.Distinction;
        return _reached = new(offset, line, isRevoked, distinction);
    }

    /// <summary>A place in the text, and what stands before it on its line.</summary>
    private readonly record struct Position(int Offset, int Line, bool IsRevoked, string? Distinction)
    {
        public static Position Start => new(0, 1, false, null);
    }
}
