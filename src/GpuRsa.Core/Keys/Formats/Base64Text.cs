using System.Buffers;
using System.Buffers.Text;
using System.Runtime.InteropServices;
using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>Base64 as it is found in key files: either alphabet, padded or not, with white space anywhere.</summary>
internal static class Base64Text
{
    public static byte[] Decode(ReadOnlySpan<char> text, string form) =>
        TryDecode(text) ?? throw Refuse.Malformed($"The {form} is damaged or truncated: its base64 is not valid.");

    public static byte[]? TryDecode(ReadOnlySpan<char> text)
    {
        char[] digits = new char[text.Length];
        try
        {
            // All is turned into the URL alphabet. That decoder would take % as padding, so % is made invalid.
            int count = 0;
            foreach (char c in text)
            {
                if (!char.IsWhiteSpace(c))
                    digits[count++] = c switch { '+' => '-', '/' => '_', '%' => '*', _ => c };
            }
            ReadOnlySpan<char> bare = digits.AsSpan(0, count).TrimEnd('=');
            byte[] bytes = new byte[bare.Length * 3L / 4];
            OperationStatus status = Base64Url.DecodeFromChars(bare, bytes, out _, out int written);
            return status == OperationStatus.Done && written == bytes.Length ? bytes : null;
        }
        finally
        {
            CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(digits.AsSpan()));
        }
    }
}
