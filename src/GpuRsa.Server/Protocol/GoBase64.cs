using System.Buffers;
using System.Buffers.Text;

namespace GpuRsa.Server.Protocol;

/// <summary>
/// The framework's base64, made to accept what Vault does: line breaks but no other space, and any bits after the
/// last byte. So a signature whose last letter is wrong is invalid, and not malformed.
/// </summary>
internal static class GoBase64
{
    private static ReadOnlySpan<byte> Standard => "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"u8;

    private static ReadOnlySpan<byte> Url => "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"u8;

    public static bool TryDecodeInPlace(Span<byte> text, bool unpaddedUrl, out int length)
    {
        length = 0;
        if (text.ContainsAny((byte)' ', (byte)'\t'))
            return false;
        ClearSpareBits(text.TrimEnd("=\r\n"u8), unpaddedUrl ? Url : Standard);
        if (!unpaddedUrl)
            return Base64.DecodeFromUtf8InPlace(text, out length) == OperationStatus.Done;

        // The framework takes either of these for padding.
        if (text.ContainsAny((byte)'=', (byte)'%') || !Base64Url.IsValid(text))
            return false;
        length = Base64Url.DecodeFromUtf8InPlace(text);
        return true;
    }

    /// <summary>
    /// A letter holds six bits. Those of the last letter that fill no byte must be zero for the framework.
    /// </summary>
    private static void ClearSpareBits(Span<byte> text, ReadOnlySpan<byte> alphabet)
    {
        int letters = text.Length - text.Count((byte)'\r') - text.Count((byte)'\n');
        int bitsOfLastGroup = letters % 4 * 6;
        int spareBits = bitsOfLastGroup % 8;
        if (spareBits == 0)
            return;
        int value = alphabet.IndexOf(text[^1]);
        if (value >= 0)
            text[^1] = alphabet[(value >> spareBits) << spareBits];
    }
}
