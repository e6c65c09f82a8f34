using GpuRsa.Buffers;
using GpuRsa.Disk;
using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>
/// The one reader of keys. Every input is a list of entries, even where the caller wants a single key.
/// </summary>
/// <remarks>
/// An entry is one thing found in the input: a key, or the reason why something that may be meant as one gives none.
/// Reading has three stages, so that no key is used or passed over by accident.
/// <list type="number">
/// <item>
/// <see cref="KeySearch"/> finds the entries: by <see cref="BinaryEntries"/> in bytes, and by <see cref="TextEntries"/>
/// in text. Each hands what it finds to a reader in Formats. A wrapper, such as base64 or a JSON string, is opened and
/// searched in the same way.
/// </item>
/// <item><see cref="KeyEntries"/> drops issuers, revoked keys and copies, and refuses what is left unclear.</item>
/// <item>The public types check the numbers of the entries that they take, with <see cref="KeyAlgebra"/>.</item>
/// </list>
/// </remarks>
internal static class KeyReader
{
    public const int MaxLength = 1 << 20;

    public static KeyEntries ReadFile(string path, ReadOnlySpan<char> password)
    {
        // Pipes and devices have no length, so the limit is found by reading one byte past it.
        using FileStream file = Open(path);
        long expected = file.CanSeek && file.Length is > 0 and < MaxLength ? file.Length : MaxLength;
        using WipedBytes buffer = new(new byte[expected + 1]);
        int length = file.ReadAtLeast(buffer.Bytes, buffer.Bytes.Length, throwOnEndOfStream: false);
        return Read(buffer.Bytes.AsSpan(0, length), password);
    }

    public static KeyEntries Read(ReadOnlySpan<byte> data, ReadOnlySpan<char> password)
    {
        CheckLength(data.Length);
        using KeySearch search = new(password);
        search.InBytes(data);
        return search.Finish() ?? throw NoKeyCause.Of(data, search);
    }

    public static KeyEntries Read(ReadOnlySpan<char> text, ReadOnlySpan<char> password)
    {
        CheckLength(text.Length);
        using KeySearch search = new(password);
        search.InText(text.ToString());
        return search.Finish() ?? throw NoKeyCause.Of(text.ToString(), search);
    }

    private static FileStream Open(string path)
    {
        try
        {
            return new(SystemPath.Resolve(path), FileMode.Open, FileAccess.Read, FileShare.Read, bufferSize: 0);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException && SecretText.MayBe(path))
        {
            // The framework's exception quotes the path, so it is not kept as an inner one either.
            string message = $"No file can be read there. The path looks like {SecretText.Describe(path)}, "
                + "so it is not repeated: pass a key's text to Load, and only a path to LoadFile.";
            throw error switch
            {
                UnauthorizedAccessException => new UnauthorizedAccessException(message),
                FileNotFoundException => new FileNotFoundException(message),
                DirectoryNotFoundException => new DirectoryNotFoundException(message),
                PathTooLongException => new PathTooLongException(message),
                _ => new IOException(message, error.HResult),
            };
        }
    }

    private static void CheckLength(int length)
    {
        if (length > MaxLength)
            throw Refuse.PastLimit("The input is too large to be a key: the limit is 1 MB.");
    }
}
