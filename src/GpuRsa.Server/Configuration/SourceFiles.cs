using System.Security.Cryptography;
using GpuRsa.Server.Buffers;

namespace GpuRsa.Server.Configuration;

/// <summary>
/// The files that one reading of the configuration opened. It notes their contents, not their times, since a mounted
/// secret changes by swapping a link.
/// </summary>
internal sealed class SourceFiles
{
    private const int MaxBytes = 16 << 20;

    /// <summary>By path. The digest is null for a file that could not be read.</summary>
    private readonly Dictionary<string, string?> _digests = [];

    /// <summary>Reads the file that a member names.</summary>
    public WipedBuffer Read(Member member) =>
        Read(member.FilePath(), cause => member.Fault($"cannot read '{member.FilePath()}': {cause}"));

    /// <param name="path">The file.</param>
    /// <param name="fault">Makes the complaint from a cause, which does not hold the path.</param>
    public WipedBuffer Read(string path, Func<string, ConfigurationException> fault)
    {
        try
        {
            WipedBuffer contents = ReadWhole(path);
            _digests.TryAdd(path, Digest(contents));
            return contents;
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            _digests.TryAdd(path, null);
            string cause = error switch
            {
                FileNotFoundException or DirectoryNotFoundException => "there is no such file",
                UnauthorizedAccessException => Directory.Exists(path) ? "it is a folder" : "permission denied",
                _ => error.Message.Replace(path, "the file"),
            };
            throw fault(cause);
        }
    }

    /// <summary>A file's text. A byte order mark sets its encoding.</summary>
    public static StreamReader AsText(WipedBuffer contents) => new(contents.OpenRead());

    public static string Digest(WipedBuffer contents) => Convert.ToHexString(SHA256.HashData(contents.Span));

    public bool HaveChanged() => _digests.Any(file => DigestNow(file.Key) != file.Value);

    private static string? DigestNow(string path)
    {
        try
        {
            using WipedBuffer contents = ReadWhole(path);
            return Digest(contents);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return null;
        }
    }

    private static WipedBuffer ReadWhole(string path)
    {
        using FileStream file = new(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite | FileShare.Delete, 0);
        if (!file.CanSeek)
            throw new IOException("it is a pipe, which cannot be read again for a reload");
        long length = file.Length;
        if (length > MaxBytes)
            throw new IOException($"it is larger than {MaxBytes >> 20} MiB");

        WipedBuffer contents = new();
        Span<byte> room = contents.GetSpan((int)length)[..(int)length];
        try
        {
            contents.Advance(file.ReadAtLeast(room, room.Length, throwOnEndOfStream: false));
            return contents;
        }
        catch
        {
            contents.Advance(room.Length); // A read that fails may have filled any of it.
            contents.Dispose();
            throw;
        }
    }
}
