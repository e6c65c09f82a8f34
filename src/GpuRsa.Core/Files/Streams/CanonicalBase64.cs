using System.Buffers;
using System.Buffers.Text;

namespace GpuRsa.Files.Streams;

/// <summary>
/// Lines of base64 in which each value has one spelling: no white space, and no stray bits in the last character.
/// </summary>
internal static class CanonicalBase64
{
    public const int LineLength = 64, BytesInLine = 48;

    /// <summary>Decodes up to one line, which has no = signs, into <see cref="BytesInLine"/> bytes of room.</summary>
    public static bool TryDecodeLine(ReadOnlySpan<byte> line, Span<byte> bytes, out int length)
    {
        length = 0;
        if (line.Length > LineLength)
            return false;

        // The framework wants whole groups of four digits, so the last is filled up with = signs.
        int paddedLength = (line.Length + 3) / 4 * 4;
        Span<byte> text = stackalloc byte[LineLength];
        text.Fill((byte)'=');
        line.CopyTo(text);
        if (Base64.DecodeFromUtf8(text[..paddedLength], bytes, out _, out length) != OperationStatus.Done)
            return false;
        if (length == BytesInLine) // Every bit of a full line counts, so it has no other spelling.
            return true;

        // The framework's decoder is lenient, so the spelling is compared with its encoder's.
        Base64.EncodeToUtf8(bytes[..length], text, out _, out int written);
        return line.SequenceEqual(text[..written].TrimEnd((byte)'='));
    }

    public static string EncodeUnpadded(ReadOnlySpan<byte> bytes) => Convert.ToBase64String(bytes).TrimEnd('=');
}
