using System.Text.Json;
using System.Text.Unicode;
using GpuRsa.Server.Buffers;

namespace GpuRsa.Server.Protocol;

/// <summary>
/// Finds the fields of a request with the framework's JSON reader, and leaves their text in the body, unescaped in
/// place. No value becomes a string, which could not be wiped. As in Vault, a scalar of any type stands for its text.
/// </summary>
internal ref struct BodyParser
{
    public const int MaxItems = 10_000;
    public const int MaxDepth = 32;
    public const int MaxMembers = 256;
    public const int MaxNameBytes = 256;

    private readonly Span<byte> _body;
    private readonly ItemHandler? _onItem;
    private Utf8JsonReader _reader;

    private BodyParser(Span<byte> body, ItemHandler? onItem)
    {
        _body = body;
        _onItem = onItem;
        _reader = new(body, new JsonReaderOptions { MaxDepth = MaxDepth + 1 });
    }

    public delegate void ItemHandler(in Fields item);

    /// <param name="body">Empty, null or an object.</param>
    /// <param name="onItem">Gets each item of batch_input. Without it, that member is ignored.</param>
    /// <exception cref="RefusalException">The body is malformed or past a limit.</exception>
    public static Fields Parse(Span<byte> body, ItemHandler? onItem)
    {
        if (!body.ContainsAnyExcept(" \t\r\n"u8))
            return default;
        if (!Utf8.IsValid(body) || body.StartsWith("\uFEFF"u8))
            throw new RefusalException("the body must be JSON in UTF-8, with no byte order mark");
        try
        {
            BodyParser parser = new(body, onItem);
            return parser.ReadBody();
        }
        catch (JsonException error)
        {
            // The reader's own message quotes the body.
            throw new RefusalException(
                $"the body is not valid JSON at line {error.LineNumber + 1}, byte {error.BytePositionInLine + 1}");
        }
        catch (InvalidOperationException)
        {
            throw new RefusalException("the body holds an escape that is no Unicode character");
        }
    }

    private Fields ReadBody()
    {
        Fields fields = default;
        JsonTokenType first = Next();
        if (first == JsonTokenType.StartObject)
            ReadObject(ref fields);
        else if (first != JsonTokenType.Null)
            throw new RefusalException("the body must be a JSON object");

        // The reader throws if anything but space follows.
        _reader.Read();
        return fields;
    }

    private JsonTokenType Next()
    {
        _reader.Read();
        JsonTokenType token = _reader.TokenType;
        if (token is JsonTokenType.StartObject or JsonTokenType.StartArray && _reader.CurrentDepth >= MaxDepth)
            throw new RefusalException($"the body is nested more than {MaxDepth} deep");
        return token;
    }

    private void ReadObject(ref Fields fields)
    {
        bool isTop = _reader.CurrentDepth == 0;

        // A repeated name is refused. The names seen so far are a bit for each field, and a set of all the others.
        uint knownNames = 0;
        HashSet<string>? otherNames = null;
        for (int members = 1; Next() != JsonTokenType.EndObject; members++)
        {
            if (members > MaxMembers)
                throw new RefusalException($"an object has more than {MaxMembers} members");
            if (_reader.ValueSpan.Length > MaxNameBytes)
                throw new RefusalException($"a member's name is longer than {MaxNameBytes} bytes");

            if (FieldNames.Find(ref _reader) is not { } field)
            {
                if (!(otherNames ??= []).Add(_reader.GetString()!))
                    throw new RefusalException("an object has a duplicate member");
                Next();
                Skip();
                continue;
            }

            if ((knownNames & Fields.Bit(field)) != 0)
                throw new RefusalException($"an object has a duplicate member, {field.Name()}");
            knownNames |= Fields.Bit(field);
            if (Next() == JsonTokenType.Null)
                continue;
            if (field == Field.BatchInput && isTop && _onItem is not null)
                ReadBatch(_onItem);
            else
                ReadValue(field, ref fields);
        }
    }

    private void ReadBatch(ItemHandler onItem)
    {
        const string Shape = "batch_input must be an array of objects";
        if (_reader.TokenType != JsonTokenType.StartArray)
            throw new RefusalException(Shape);
        int count = 0;
        while (Next() != JsonTokenType.EndArray)
        {
            if (++count > MaxItems)
                throw new RefusalException($"batch_input has more than {MaxItems} items");
            Fields item = default;
            if (_reader.TokenType == JsonTokenType.StartObject)
                ReadObject(ref item);
            else if (_reader.TokenType != JsonTokenType.Null)
                throw new RefusalException(Shape);
            onItem(item);
        }
        if (count == 0)
            throw new RefusalException("batch_input is empty");
    }

    private void ReadValue(Field field, ref Fields fields)
    {
        int start = (int)_reader.TokenStartIndex;
        switch (_reader.TokenType)
        {
            // A reference is only echoed, so it stays the JSON that it came as.
            case JsonTokenType.String when _reader.ValueIsEscaped && field != Field.Reference:
                fields[field] = new(start + 1, Unescape(_body[(start + 1)..]));
                break;
            case JsonTokenType.String:
                fields[field] = new(start + 1, _reader.ValueSpan.Length);
                break;
            case JsonTokenType.Number:
                fields[field] = new(start, _reader.ValueSpan.Length);
                break;
            case JsonTokenType.True or JsonTokenType.False:
                _body[start] = (byte)(_reader.TokenType == JsonTokenType.True ? '1' : '0');
                fields[field] = new(start, 1);
                break;
            default:
                fields.MarkNested(field);
                Skip();
                break;
        }
    }

    /// <summary>The text never grows, and the reader has passed it, so it can overwrite its escaped form.</summary>
    private readonly int Unescape(Span<byte> destination)
    {
        using WipedBuffer scratch = new();
        scratch.Append(_reader.ValueSpan);
        int length = _reader.CopyString(scratch.Span);
        scratch.Span[..length].CopyTo(destination);
        return length;
    }

    /// <summary>Passes over a value that nobody reads, holding it to the same limits.</summary>
    private void Skip()
    {
        if (_reader.TokenType == JsonTokenType.StartObject)
        {
            Fields ignored = default;
            ReadObject(ref ignored);
        }
        else if (_reader.TokenType == JsonTokenType.StartArray)
        {
            while (Next() != JsonTokenType.EndArray)
                Skip();
        }
    }
}
