using System.Text;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Armor;

/// <summary>
/// Reads strict PEM (RFC 7468), with LF or CRLF, and white space round it. It reports the end of the data only once it has
/// checked all that follows.
/// </summary>
internal sealed class ArmorReader : OneWayStream
{
    private const int MaxSpace = BufferedInput.Capacity / 2;

    private readonly BufferedInput _input;
    private readonly ArmorLabel _label;
    private readonly byte[] _decoded = new byte[CanonicalBase64.BytesInLine];
    private int _start, _end;
    private long _lineNumber;
    private bool _sawLastLine, _ended;

    private ArmorReader(BufferedInput input, ArmorLabel label) : base(FileAccess.Read)
    {
        (_input, _label) = (input, label);
        if (!TakeLine().SequenceEqual(label.Begin))
            throw BadLine();
    }

    private static ReadOnlySpan<byte> Space => " \t\r\n"u8;

    /// <summary>Null, with nothing consumed, unless the input is armor with this label. An editor's byte order mark may come first.</summary>
    public static ArmorReader? TryOpen(BufferedInput input, ArmorLabel label)
    {
        int mark = input.Peek(3).SequenceEqual(Encoding.UTF8.Preamble) ? 3 : 0;
        ReadOnlySpan<byte> ahead = input.Peek(mark + MaxSpace + label.Begin.Length), text = ahead[mark..].TrimStart(Space);
        if (!text.StartsWith(label.Begin))
            return null;
        input.Take(ahead.Length - text.Length);
        return new(input, label);
    }

    public override int Read(Span<byte> buffer)
    {
        int filled = 0;
        while (filled < buffer.Length && (_start < _end || DecodeLine()))
        {
            int count = Math.Min(buffer.Length - filled, _end - _start);
            _decoded.AsSpan(_start, count).CopyTo(buffer[filled..]);
            (_start, filled) = (_start + count, filled + count);
        }
        return filled;
    }

    private bool DecodeLine()
    {
        if (_ended)
            return false;
        if (_input.Peek(_label.End.Length).SequenceEqual(_label.End))
        {
            _input.Take(_label.End.Length);
            ReadOnlySpan<byte> rest = _input.Peek(MaxSpace + 1);
            if (rest.Length > MaxSpace || rest.ContainsAnyExcept(Space))
                throw EncryptedFileException.Damaged("something follows the armor's END line");
            _ended = true;
            return false;
        }
        ReadOnlySpan<byte> line = TakeLine();
        if (_sawLastLine || line.IsEmpty || !CanonicalBase64.TryDecodeLine(line, padded: true, _decoded, out _end))
            throw BadLine();
        (_start, _sawLastLine) = (0, _end < _decoded.Length);
        return true;
    }

    private ReadOnlySpan<byte> TakeLine()
    {
        _lineNumber++;
        ReadOnlySpan<byte> line = _input.TakeLine();
        return line switch
        {
            [.., (byte)'\r', (byte)'\n'] => line[..^2],
            [.., (byte)'\n'] => line[..^1],
            _ => throw (line.Length > CanonicalBase64.LineLength + 1 ? BadLine() : EncryptedFileException.CutShort()),
        };
    }

    private EncryptedFileException BadLine() =>
        EncryptedFileException.Damaged($"its armor breaks at line {_lineNumber}, and must be base64 in lines of 64 characters with nothing added");
}
