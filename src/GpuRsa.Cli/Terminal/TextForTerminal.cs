using System.Buffers;
using System.Security.Cryptography;
using System.Text;

namespace GpuRsa.Cli.Terminal;

/// <summary>Holds plaintext back until it is known to be whole, short and harmless to show.</summary>
internal sealed class TextForTerminal : MemoryStream
{
    private const int MaxLength = 1 << 20;
    private const string Hint = "write it to a file with -o, or force it with '-o -'";

    private readonly byte[] _text = GC.AllocateArray<byte>(MaxLength, pinned: true);
    private int _length;

    public override void Write(ReadOnlySpan<byte> buffer)
    {
        if (!buffer.TryCopyTo(_text.AsSpan(_length)))
            throw new CliException("the plaintext is too long for a terminal", Hint);
        _length += buffer.Length;
    }

    public override void Write(byte[] buffer, int offset, int count) => Write(buffer.AsSpan(offset, count));

    public void Show(Stream terminal)
    {
        ReadOnlySpan<byte> text = _text.AsSpan(0, _length);
        for (int at = 0, length; at < text.Length; at += length)
        {
            bool isUtf8 = Rune.DecodeFromUtf8(text[at..], out Rune rune, out length) == OperationStatus.Done;
            bool isLayout = rune.Value is '\n' or '\t' || text[at..].StartsWith("\r\n"u8);
            if (!isUtf8 || (Rune.IsControl(rune) && !isLayout))
                throw new CliException("the plaintext is binary, and would garble the terminal", Hint);
        }
        terminal.Write(text);
        if (text is [.., not (byte)'\n'])
            terminal.Write("\n"u8);
    }

    protected override void Dispose(bool disposing)
    {
        CryptographicOperations.ZeroMemory(_text);
        base.Dispose(disposing);
    }
}
