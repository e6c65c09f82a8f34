using System.Runtime.InteropServices;
using System.Text;
using System.Text.Json;
using System.Text.RegularExpressions;
using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// Finds keys at any depth of a JSON value: objects that hold a key's numbers, and strings that hold its text.
/// </summary>
internal sealed partial class JsonEntries(Sheet sheet, int start, byte[] json)
{
    private const int MaxDepth = 64;

    private static readonly JsonDocumentOptions Lenient =
        new() { AllowTrailingCommas = true, CommentHandling = JsonCommentHandling.Skip, MaxDepth = MaxDepth };

    // How far the walk has come, in the bytes that the parser reads and in the sheet's characters.
    private int _bytes, _chars = start;

    public static void Cut(Sheet sheet)
    {
        string text = sheet.Text;
        for (Match match = Start().Match(text); match.Success;)
        {
            int start = match.Index;
            (string value, bool isClosed) = Extent(text, start);
            bool isJwk = value.Contains("\"kty\"", StringComparison.Ordinal);
            if (isClosed && (isJwk || value.Length >= TextEntries.ShortestKey) && TryWalk(sheet, start, value))
            {
                sheet.Blank(start, value.Length);
            }
            else if (!isClosed && isJwk)
            {
                sheet.Add(start, KeyEntry.Refused(Refuse.Malformed("The JWK is truncated: its JSON is not closed.")));
                sheet.Blank(start, value.Length);
            }
            match = Start().Match(text, start + value.Length);
        }
    }

    /// <summary>
    /// The text up to the bracket that closes the first, with the line breaks that mail put in strings as spaces.
    /// </summary>
    private static (string Value, bool IsClosed) Extent(string text, int start)
    {
        StringBuilder value = new();
        int depth = 0;
        bool inString = false, isEscaped = false;
        foreach (char c in text.AsSpan(start))
        {
            value.Append(c == Sheet.MailQuote || (inString && char.IsControl(c)) ? ' ' : c);
            if (c == '"' && !isEscaped)
                inString = !inString;
            else if (!inString && c is '{' or '[')
                depth++;
            else if (!inString && c is '}' or ']')
                depth--;
            if (depth > MaxDepth)
                throw Refuse.TooDeep("JSON", MaxDepth);
            if (depth == 0)
                return (value.ToString(), true);
            isEscaped = c == '\\' && !isEscaped;
        }
        return (value.ToString(), false);
    }

    /// <summary>What only resembles JSON, such as a dictionary in source code, is left to the later steps.</summary>
    private static bool TryWalk(Sheet sheet, int start, string value)
    {
        byte[] json = Encoding.UTF8.GetBytes(value);
        try
        {
            using JsonDocument document = JsonDocument.Parse(json, Lenient);
            new JsonEntries(sheet, start, json).Walk(document.RootElement);
            return true;
        }
        catch (Exception error) when (error is JsonException or InvalidOperationException)
        {
            return false; // The latter is for half of a surrogate pair.
        }
    }

    private static bool IsLinesOfPem(JsonElement array) =>
        array.GetArrayLength() > 1
        && array.EnumerateArray().All(line => line.ValueKind == JsonValueKind.String)
        && array[0].GetString()!.TrimEnd() is { Length: < 64 } first
        && first.StartsWith("-----BEGIN", StringComparison.Ordinal);

    private static string? Scalar(JsonElement value) => value.ValueKind switch
    {
        JsonValueKind.String => value.GetString(),
        JsonValueKind.Number => value.GetRawText(),
        JsonValueKind.Array when value.EnumerateArray().All(IsByte) =>
            Convert.ToBase64String([.. value.EnumerateArray().Select(item => item.GetByte())]),
        JsonValueKind.Array => "[]",
        _ => null,
    };

    private static bool IsByte(JsonElement item) => item.ValueKind == JsonValueKind.Number && item.TryGetByte(out _);

    /// <summary>Returns whether the value holds a whole key of any kind. An array does if each item does.</summary>
    private bool Walk(JsonElement value)
    {
        int before = sheet.Search.Count;
        switch (value.ValueKind)
        {
            case JsonValueKind.String when value.GetString() is { Length: >= TextEntries.ShortestKey } text:
                sheet.Read(OffsetOf(value), () => sheet.Search.InText(text));
                break;
            case JsonValueKind.Array when IsLinesOfPem(value):
                sheet.Read(OffsetOf(value), () => sheet.Search.InText(string.Join('\n', value.EnumerateArray())));
                break;
            case JsonValueKind.Array:
                return WalkArray(value);
            case JsonValueKind.Object:
                WalkObject(value);
                break;
        }
        return sheet.Search.Since(before).Exists(entry => entry.HasKey || entry.Refusal is { IsOtherAlgorithm: true });
    }

    private bool WalkArray(JsonElement array)
    {
        int held = 0;
        int? damaged = null;
        foreach (JsonElement item in array.EnumerateArray())
        {
            int offset = OffsetOf(item);
            if (Walk(item))
                held++;
            else if (item.ValueKind == JsonValueKind.String && Leftovers.IsBareData(item.GetString()!))
                damaged ??= offset;
        }

        // The items of an array are peers, so data among keys was meant as one.
        if (held > 0 && damaged is { } at)
            sheet.Add(at, Leftovers.Damaged());
        return held > 0 && held == array.GetArrayLength();
    }

    /// <summary>
    /// An object may be a key, hold keys in its members' names or values, and say that some are revoked. Entries are
    /// only ever appended, so those that came from one member are those added since the count before it.
    /// </summary>
    private void WalkObject(JsonElement value)
    {
        KeyMembers members = new();
        foreach (JsonProperty member in value.EnumerateObject())
        {
            if (KeyMembers.IsName(member.Name) && Scalar(member.Value) is { } scalar)
                members.Add(member.Name, scalar);
        }

        int before = sheet.Search.Count;
        if (members.MakeAKey)
            sheet.Read(OffsetOf(value), () => MemberEntries.Add(members, sheet.Search));

        int? markedAt = null;
        foreach (JsonProperty member in value.EnumerateObject().Where(member => !CommentName().IsMatch(member.Name)))
        {
            int offset = OffsetOf(member.Value);
            int beforeName = sheet.Search.Count;
            if (member.Name.Length >= TextEntries.ShortestKey)
                sheet.Read(offset, () => sheet.Search.InText(member.Name));
            Distinguish(beforeName, "the name of a member");

            // A JWK's certificates only describe it.
            int beforeValue = sheet.Search.Count;
            bool describesKey = members.MakeAKey && (KeyMembers.IsName(member.Name) || member.NameEquals("x5c"));
            bool holdsKeys = !describesKey && Walk(member.Value);
            if (members.MakeAKey)
                Distinguish(beforeValue, "inside another key");
            if (!Revocations.IsOne(member))
                continue;

            // The member holds the keys that are revoked, or marks those of its own object. A list of names or a date
            // beside several keys may mean any of them.
            bool isPlain = Revocations.PlainName().IsMatch(member.Name);
            JsonValueKind kind = member.Value.ValueKind;
            if (isPlain && holdsKeys)
                Revoke(beforeValue);
            else if (isPlain && (kind == JsonValueKind.True || (members.MakeAKey && kind != JsonValueKind.Array)))
                markedAt = offset;
            else
                sheet.Add(offset, Revocations.Unclear());
        }
        if (markedAt is { } mark)
        {
            if (sheet.Search.Count > before)
                Revoke(before);
            else
                sheet.Add(mark, Revocations.Unclear());
        }
        sheet.Search.Since(before).ForEach(entry => entry.Id ??= members["kid"]);
    }

    private void Revoke(int since) => sheet.Search.Since(since).ForEach(entry => entry.Standing = Standing.Revoked);

    private void Distinguish(int since, string how) =>
        sheet.Search.Since(since).ForEach(entry => entry.Distinction ??= how);

    /// <summary>Where a value starts in the sheet. Each call counts on from the last, so they come in order.</summary>
    private int OffsetOf(JsonElement value)
    {
        json.AsSpan().Overlaps(JsonMarshal.GetRawUtf8Value(value), out int bytes);
        _chars += Encoding.UTF8.GetCharCount(json, _bytes, bytes - _bytes);
        _bytes = bytes;
        return _chars;
    }

    // An object that opens with a name or a comment, or an array that opens with a string.
    [GeneratedRegex("""\{(?>\s*)["/]|\[(?>\s*)["]""")]
    private static partial Regex Start();

    // JSON has no comments, so people make members of them.
    [GeneratedRegex(@"^(#|//|[_$]*comments?$)", RegexOptions.IgnoreCase)]
    private static partial Regex CommentName();
}
