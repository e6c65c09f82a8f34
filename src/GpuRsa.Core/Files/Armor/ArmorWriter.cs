using System.Buffers.Text;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Armor;

/// <summary>Writes strict PEM (RFC 7468). A short file reaches the output in one piece, so it does not mix with text being typed.</summary>
internal sealed class ArmorWriter : OneWayStream
{
    private const int LineRoom = CanonicalBase64.LineLength + 1;

    private readonly Stream _output;
    private readonly ArmorLabel _label;
    private readonly byte[] _text = new byte[1000 * LineRoom], _partialLine = new byte[CanonicalBase64.BytesInLine];
    private int _textLength, _partialLength;

    public ArmorWriter(Stream output, ArmorLabel label) : base(FileAccess.Write)
    {
        (_output, _label) = (output, label);
        AddLine(label.Begin, encode: false);
    }

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        while (!buffer.IsEmpty)
        {
            int taken = Math.Min(buffer.Length, _partialLine.Length - _partialLength);
            buffer[..taken].CopyTo(_partialLine.AsSpan(_partialLength));
            buffer = buffer[taken..];
            _partialLength = (_partialLength + taken) % _partialLine.Length;
            if (_partialLength == 0)
                AddLine(_partialLine, encode: true);
        }
    }

    public void Finish()
    {
        if (_partialLength > 0)
            AddLine(_partialLine.AsSpan(0, _partialLength), encode: true);
        AddLine(_label.End, encode: false);
        WriteText();
    }

    private void AddLine(ReadOnlySpan<byte> content, bool encode)
    {
        if (_textLength + LineRoom > _text.Length)
            WriteText();
        Span<byte> line = _text.AsSpan(_textLength);
        int length = content.Length;
        if (encode)
            Base64.EncodeToUtf8(content, line, out _, out length);
        else
            content.CopyTo(line);
        line[length] = (byte)'\n';
        _textLength += length + 1;
    }

    private void WriteText()
    {
        _output.Write(_text, 0, _textLength);
        _textLength = 0;
    }
}
