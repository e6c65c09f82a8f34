using System.Security.Cryptography;

namespace GpuRsa.Files.Trees;

/// <summary>One input and its output, on the way to a result.</summary>
internal sealed class FileTask(string source, string target, long length)
{
    public string Source => source;

    public string Target => target;

    public long Length => length;

    /// <summary>Null while there is more to do.</summary>
    public FileResult? Result { get; private set; }

    /// <summary>Whether an exception is one file's trouble, and not the whole call's.</summary>
    public static bool IsOwnFailure(Exception error) => error is IOException or UnauthorizedAccessException or CryptographicException;

    public FileStream OpenSource() => new(source, FileMode.Open, FileAccess.Read, FileShare.Read, bufferSize: 0);

    public void End(FileStatus status) => Result = new(source, status);

    public void Fail(Exception error) => Result = new(source, FileStatus.Failed, error);
}
