using System.Buffers;
using System.Buffers.Text;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Armor;

/// <summary>
/// Reads PEM (RFC 7468) with any <see cref="Spacing"/>, which has one reading, since the content authenticates itself.
/// It reports the end of the data only once it has checked all that follows.
/// </summary>
/// <remarks>
/// Line breaks may lie anywhere, so the text is not read by lines. Spacing is dropped wherever it stands, and each
/// other byte must fit the <see cref="Part"/> that the reader is in. Base64 turns each group of four digits into three
/// bytes. So whole groups are decoded after each read, and the digits that are left over wait for the next. A short
/// group at the very end is decoded once the END line has shown that no digit follows.
/// </remarks>
/// <param name="input">Starts with the label's BEGIN line, spacing aside.</param>
/// <param name="label">Which armor it is.</param>
internal sealed class ArmorReader(BufferedInput input, ArmorLabel label) : Source
{
    /// <summary>The most bytes of spacing in a row.</summary>
    public const int MaxSpacing = BufferedInput.Capacity / 2;

    private const int DigitsInGroup = 4;

    private static readonly SearchValues<byte> Digits =
        SearchValues.Create("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"u8);

    // Digits gather here, behind those of an unfinished group.
    private readonly byte[] _digits = new byte[DigitsInGroup + BufferedInput.Capacity];
    private readonly byte[] _bytes = new byte[BufferedInput.Capacity];
    private ReadOnlyMemory<byte> _decoded;
    private int _digitCount, _spacingInRow;
    private long _line = 1;

    private Part _part = Part.Begin;

    // How many bytes of the BEGIN line, the padding or the END line have been read.
    private int _matched;

    /// <summary>The parts of the text, in their order.</summary>
    private enum Part { Begin, Data, Padding, End, After, Finished }

    public override async ValueTask<int> ReadAsync(Memory<byte> buffer, Waiting waiting)
    {
        while (_decoded.IsEmpty && _part != Part.Finished)
        {
            await input.LookAheadAsync(Spacing.MaxLength, waiting).ConfigureAwait(false);
            ReadOnlySpan<byte> text = input.Take(Scan(input.Ahead));
            Decode();
            if (text.IsEmpty)
                _part = _part == Part.After ? Part.Finished : throw EndedEarly();
        }
        int count = Math.Min(buffer.Length, _decoded.Length);
        _decoded[..count].CopyTo(buffer);
        _decoded = _decoded[count..];
        return count;
    }

    private static EncryptedFileException Embedded(string message) => new(EncryptedFileProblem.Embedded, message);

    /// <summary>
    /// Returns how much of the text it has dealt with. The last bytes may wait for those that follow them.
    /// </summary>
    private int Scan(ReadOnlySpan<byte> text)
    {
        int at = 0;

        // A character of spacing may be cut off at the end. But the caller has looked far enough ahead for the first.
        while (at < text.Length && (at == 0 || text.Length - at >= Spacing.MaxLength))
        {
            ReadOnlySpan<byte> rest = text[at..];
            int spacing = Spacing.LengthAtStart(rest);
            _spacingInRow = spacing > 0 ? _spacingInRow + spacing : 0;
            if (_spacingInRow > MaxSpacing)
                throw Embedded($"The armor has more than {MaxSpacing >> 10} KiB of white space in a row.");
            if (rest[0] == '\n')
                _line++;
            at += spacing > 0 ? spacing : Accept(rest);
        }
        return at;
    }

    /// <summary>Takes one byte, or a run of digits, and returns how many it took.</summary>
    private int Accept(ReadOnlySpan<byte> text)
    {
        switch (_part, (char)text[0])
        {
            case (Part.Data, _) when Digits.Contains(text[0]):
                int run = text.IndexOfAnyExcept(Digits) is >= 0 and int end ? end : text.Length;
                text[..run].CopyTo(_digits.AsSpan(_digitCount));
                _digitCount += run;
                return run;
            case (Part.Data or Part.Padding, '=') when _matched < 2:
                (_part, _matched) = (Part.Padding, _matched + 1);
                return 1;
            case (Part.Data or Part.Padding, '-'):
                (_part, _matched) = (Part.End, 1);
                return 1;
            case (Part.Begin or Part.End, _):
                byte[] line = _part == Part.Begin ? label.BeginWithoutSpacing : label.EndWithoutSpacing;
                if (text[0] != line[_matched++])
                    throw Unexpected(text);
                if (_matched == line.Length)
                    (_part, _matched) = (_part == Part.Begin ? Part.Data : Part.After, 0);
                return 1;
            default:
                throw Unexpected(text);
        }
    }

    private void Decode()
    {
        int whole = _digitCount - _digitCount % DigitsInGroup;
        Base64.DecodeFromUtf8(_digits.AsSpan(0, whole), _bytes, out _, out int length);
        _digits.AsSpan(whole.._digitCount).CopyTo(_digits);
        _digitCount -= whole;
        if (_part == Part.After && _digitCount > 0)
        {
            if (!CanonicalBase64.TryDecodeLine(_digits.AsSpan(0, _digitCount), _bytes.AsSpan(length), out int last))
                throw EncryptedFileException.Damaged("its armor has lost or gained a character");
            length += last;
            _digitCount = 0;
        }
        _decoded = _bytes.AsMemory(0, length);
    }

    private EncryptedFileException EndedEarly() => _part == Part.End
        ? Embedded("The armor's END line is not whole: it ends with five hyphens.")
        : EncryptedFileException.Damaged("it is cut short before its armor's END line");

    private EncryptedFileException Unexpected(ReadOnlySpan<byte> text) => (_part, (char)text[0]) switch
    {
        (Part.After, _) => Embedded($"Other text, or a second file, follows the armor's END line, at line {_line}."),
        (Part.Padding, _) when Digits.Contains(text[0]) => // As in =3D, =20, or = before a line that goes on.
            Embedded($"The armor goes on after an = at line {_line}, as if still in a mail's quoted-printable."),
        (Part.Data or Part.Padding, '\\' or '%' or '&' or '<' or '"') =>
            Embedded($"The armor has '{(char)text[0]}' at line {_line}, as if escaped for code, a URL or a web page."),
        _ => EncryptedFileException.Damaged($"its armor has something other than base64 at line {_line}"),
    };
}
