using GpuRsa.Files.Disk;

namespace GpuRsa;

/// <summary>
/// A file that appears whole or not at all. It is written beside its target under a temporary name, and
/// <see cref="Commit"/> renames it. Disposing of it before that, or cancelling, deletes it.
/// </summary>
public sealed class PendingFile : IDisposable
{
    private const string Prefix = ".gpursa-", Suffix = ".partial";

    private readonly Lock _gate = new();
    private readonly string _target;
    private readonly bool _overwrite;
    private readonly FileStream _stream;
    private readonly CancellationToken _cancellation;
    private readonly CancellationTokenRegistration _registration;
    private string? _temporary;

    /// <param name="target">A full path. A link there is replaced, not followed.</param>
    /// <param name="overwrite">Whether the target may exist.</param>
    /// <param name="ownerOnly">Whether other users are kept out.</param>
    /// <param name="cancellation">Deletes the file.</param>
    internal PendingFile(string target, bool overwrite, bool ownerOnly, CancellationToken cancellation)
    {
        (_target, _overwrite, _cancellation) = (target, overwrite, cancellation);
        var options = new FileStreamOptions { Mode = FileMode.CreateNew, Access = FileAccess.Write, Share = FileShare.Delete, BufferSize = 0 };
        if (ownerOnly && !OperatingSystem.IsWindows())
            options.UnixCreateMode = UnixFileMode.UserRead | UnixFileMode.UserWrite;
        string temporary = Path.Join(Path.GetDirectoryName(target), $"{Prefix}{Random.Shared.NextInt64():x16}{Suffix}");

        // Registered first, so that no file is left once Cancel has returned, and a signal handler may end the process then.
        _registration = cancellation.UnsafeRegister(static file => ((PendingFile)file!).Discard(), this);
        try
        {
            lock (_gate)
            {
                cancellation.ThrowIfCancellationRequested();
                _stream = ownerOnly && OperatingSystem.IsWindows() ? WindowsAccess.CreateForOwner(temporary) : new FileStream(temporary, options);
                _temporary = temporary;
            }
        }
        catch
        {
            _registration.Dispose();
            throw;
        }
    }

    private PendingFile(FileStream device) => (_stream, _target) = (device, device.Name);

    /// <summary>Where to write. It has no buffer.</summary>
    public Stream Stream => _stream;

    /// <summary>Starts a file. A link at <paramref name="path"/> is followed, and a device or a named pipe is written to directly.</summary>
    /// <param name="path">Where the file is to appear.</param>
    /// <param name="overwrite">Whether an existing file is replaced.</param>
    /// <param name="ownerOnly">Whether the file is readable by its owner alone, from its first byte on.</param>
    /// <param name="cancellationToken">Deletes the unfinished file at once, even while its writer is blocked.</param>
    /// <exception cref="IOException">The path names a folder, or a file that may not be replaced, or cannot be written.</exception>
    public static PendingFile Create(string path, bool overwrite = false, bool ownerOnly = false, CancellationToken cancellationToken = default)
    {
        string target = Entries.RealPath(path);
        return (Path.EndsInDirectorySeparator(path) ? EntryKind.Folder : Entries.KindOf(target)) switch
        {
            EntryKind.Special or EntryKind.Link => new(new FileStream(target, FileMode.Open, FileAccess.Write, FileShare.ReadWrite, bufferSize: 0)),
            EntryKind.Folder => throw new IOException($"'{path}' names a folder."),
            EntryKind.File when !overwrite => throw new IOException($"'{path}' already exists.", AlreadyExists),
            _ => new(target, overwrite, ownerOnly, cancellationToken),
        };
    }

    /// <summary>The code that the framework's own exception has for an existing file.</summary>
    internal static int AlreadyExists => OperatingSystem.IsWindows() ? unchecked((int)0x80070050) : 17;

    /// <summary>Whether a file created at <paramref name="path"/> would replace <paramref name="other"/>, through whatever links.</summary>
    public static bool WouldReplace(string path, string other)
    {
        string target = Entries.RealPath(path);
        return Entries.KindOf(target) == EntryKind.File && Entries.IsWithin(Entries.RealPath(other), target);
    }

    /// <summary>Gives the file its name. One that replaces another is flushed to disk first, so that a crash cannot lose both.</summary>
    /// <param name="flushToDisk">Flushes a new file too.</param>
    public void Commit(bool flushToDisk = false)
    {
        if (_temporary is not null && (flushToDisk || (_overwrite && Entries.KindOf(_target) != EntryKind.Missing)))
            _stream.Flush(flushToDisk: true);
        lock (_gate)
        {
            _cancellation.ThrowIfCancellationRequested();
            ObjectDisposedException.ThrowIf(!_stream.CanWrite, this);
            if (_temporary is not null)
                File.Move(_temporary, _target, _overwrite);
            _temporary = null;
        }
        Dispose();
    }

    /// <summary>Closes the file, and deletes it unless it was committed.</summary>
    public void Dispose()
    {
        Discard();
        _registration.Dispose();
        _stream.Dispose();
    }

    /// <summary>Takes the owner and permissions of the file that this one will replace.</summary>
    internal void InheritAccess()
    {
        if (!OperatingSystem.IsWindows())
            Unix.CopyAccess(_target, _stream.SafeFileHandle);
    }

    internal static bool IsTemporaryName(ReadOnlySpan<char> name) =>
        name.Length == Prefix.Length + 16 + Suffix.Length && name.StartsWith(Prefix) && name.EndsWith(Suffix);

    /// <summary>Deletes what killed processes left in a folder. A file that is still being written is locked, and stays.</summary>
    internal static void RemoveAbandoned(string folder)
    {
        foreach (string path in Directory.GetFiles(folder, $"{Prefix}*{Suffix}"))
        {
            try
            {
                if (IsTemporaryName(Path.GetFileName(path.AsSpan())) && Entries.KindOf(path) == EntryKind.File)
                    File.OpenHandle(path, FileMode.Open, FileAccess.Write, FileShare.None, FileOptions.DeleteOnClose).Dispose();
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                // In use, or someone else's.
            }
        }
    }

    private void Discard()
    {
        lock (_gate)
        {
            try
            {
                if (_temporary is not null)
                    File.Delete(_temporary);
            }
            catch (Exception error) when (error is IOException or UnauthorizedAccessException)
            {
                // The failure that led here is the one to report.
            }
            _temporary = null;
        }
    }
}
