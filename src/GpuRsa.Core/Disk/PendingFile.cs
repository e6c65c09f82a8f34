using GpuRsa.Disk;

namespace GpuRsa;

/// <summary>
/// A file that appears whole or not at all. It is written beside its target under a temporary name, and
/// <see cref="Commit"/> renames it. Disposing of it before that, or cancelling, deletes it.
/// </summary>
/// <remarks>
/// A rename within a folder is atomic, so a reader sees the old file or the new. A power cut asks for more, since the
/// system may write the new name to disk before the content. So content that must last is flushed before the rename,
/// and the folder, which holds the name, after it.
/// </remarks>
public sealed class PendingFile : IDisposable
{
    /// <summary>Cancelling comes from any thread. Under this lock the file is renamed or deleted, never both.</summary>
    private readonly Lock _gate = new();

    private readonly string _target;
    private readonly bool _overwrite;
    private readonly FileStream _stream;
    private readonly CancellationToken _cancellation;
    private readonly CancellationTokenRegistration _registration;

    // Null for a device, and once the file has been renamed or deleted.
    private string? _temporary;

    /// <param name="target">A full path. A link there is replaced, not followed.</param>
    /// <param name="overwrite">Whether the target may exist.</param>
    /// <param name="ownerOnly">Whether other users are kept out.</param>
    /// <param name="cancellation">Deletes the file.</param>
    internal PendingFile(string target, bool overwrite, bool ownerOnly, CancellationToken cancellation)
        : this(target, overwrite, temporary => FileSystem.Current.Create(temporary, ownerOnly), cancellation) { }

    private PendingFile(string target, bool overwrite, Func<string, FileStream> create, CancellationToken cancellation)
    {
        (_target, _overwrite, _cancellation) = (target, overwrite, cancellation);

        // A signal handler may end the process as soon as Cancel returns, so no file may be left by then. That is why
        // the deletion is registered before the file is made.
        _registration = cancellation.UnsafeRegister(static file => ((PendingFile)file!).Discard(), this);
        try
        {
            lock (_gate)
            {
                cancellation.ThrowIfCancellationRequested();
                _temporary = TemporaryFiles.Beside(target);
                _stream = create(_temporary);
            }
        }
        catch
        {
            Discard();
            _registration.Dispose();
            throw;
        }
    }

    private PendingFile(FileStream device) => (_stream, _target) = (device, device.Name);

    /// <summary>Where to write. It has no buffer.</summary>
    public Stream Stream => _stream;

    /// <summary>The code that the framework's own exception has for an existing file.</summary>
    internal static int AlreadyExists => OperatingSystem.IsWindows() ? unchecked((int)0x80070050) : 17;

    /// <summary>The one file that this may replace, as it was when it was opened.</summary>
    private Entry? Original { get; init; }

    /// <summary>
    /// Starts a file. A link at <paramref name="path"/> is followed, and a device or a named pipe is written to
    /// directly.
    /// </summary>
    /// <param name="path">Where the file is to appear.</param>
    /// <param name="overwrite">Whether an existing file is replaced.</param>
    /// <param name="ownerOnly">Whether the file is readable by its owner alone, from its first byte on.</param>
    /// <param name="cancellationToken">
    /// Deletes the unfinished file at once, even while its writer is blocked. Older Windows lists it until disposal.
    /// </param>
    /// <exception cref="IOException">
    /// The path names a folder, or a file that may not be replaced, or cannot be written.
    /// </exception>
    public static PendingFile Create(
        string path, bool overwrite = false, bool ownerOnly = false, CancellationToken cancellationToken = default)
    {
        ArgumentException.ThrowIfNullOrEmpty(path);
        string resolved = SystemPath.Resolve(path);
        Entry existing = FileSystem.Current.Describe(resolved, followLink: true);
        if (existing.Kind == EntryKind.Folder || Path.EndsInDirectorySeparator(resolved))
            throw new IOException($"'{path}' names a folder.");
        if (existing.Kind == EntryKind.Special)
            return new(new FileStream(resolved, FileMode.Open, FileAccess.Write, FileShare.ReadWrite, bufferSize: 0));
        if (existing.Kind == EntryKind.File && !overwrite)
            throw new IOException($"'{path}' already exists.", AlreadyExists);

        // A link in /dev/fd can lead to a file that was deleted, and then its target names nothing.
        string target = SystemPath.Real(resolved);
        if (existing.Kind == EntryKind.File && FileSystem.Current.Describe(target).Kind != EntryKind.File)
            throw new IOException($"'{path}' leads to a file that has no name, and so cannot be replaced.");
        return new(target, overwrite, ownerOnly, cancellationToken);
    }

    /// <summary>
    /// Whether <paramref name="path"/> is an existing file and <paramref name="other"/> is the same one, under any
    /// name.
    /// </summary>
    public static bool WouldReplace(string path, string other)
    {
        ArgumentException.ThrowIfNullOrEmpty(path);
        ArgumentException.ThrowIfNullOrEmpty(other);
        try
        {
            return FileSystem.Current.Describe(path, followLink: true).Kind == EntryKind.File
                && SystemPath.AreSame(path, other);
        }
        catch (Exception error) when (error is IOException or UnauthorizedAccessException)
        {
            return false; // A path that the system cannot follow leads to no file.
        }
    }

    /// <summary>
    /// Commits files in order, so that all of them last through a power cut, with as few flushes as are safe.
    /// If one cannot be renamed, those before it have their names and those after it do not.
    /// </summary>
    public static void CommitAll(IReadOnlyList<PendingFile> files)
    {
        ArgumentNullException.ThrowIfNull(files);
        PendingFile[] onDisk = [.. files.Where(file => file._temporary is not null)];
        FileSystem.Current.Flush(Array.ConvertAll(onDisk, file => file._stream));
        foreach (PendingFile file in files)
            file.Rename();
        foreach (IGrouping<string, PendingFile> folder in onDisk.GroupBy(file => Path.GetDirectoryName(file._target)!))
        {
            // In a folder that may be written but not read, flushing a file again is the nearest thing.
            if (!FileSystem.Current.TryFlushFolder(folder.Key))
                FileSystem.Current.Flush([.. folder.Select(file => file._stream)]);
        }
        foreach (PendingFile file in files)
            file.Dispose();
    }

    /// <summary>
    /// Gives the file its name. One that replaces another is flushed to disk first, so that a crash cannot lose both.
    /// </summary>
    /// <param name="flushToDisk">Makes the file and its name last through a power cut, once this has returned.</param>
    public void Commit(bool flushToDisk = false)
    {
        if (flushToDisk)
        {
            CommitAll([this]);
            return;
        }
        bool replacesAnother = _overwrite && FileSystem.Current.Describe(_target).Kind != EntryKind.Missing;
        CommitContent(flush: replacesAnother);
    }

    /// <summary>Closes the file, and deletes it unless it was committed.</summary>
    public void Dispose()
    {
        Discard();
        _registration.Dispose();
        _stream.Dispose();
    }

    /// <summary>
    /// Starts a file with the access of <paramref name="original"/>, which replaces that very file or nothing.
    /// </summary>
    /// <param name="original">Opened by its real path, and not yet read.</param>
    /// <param name="cancellation">Deletes the new file.</param>
    internal static PendingFile InPlaceOf(FileStream original, CancellationToken cancellation)
    {
        Entry before = FileSystem.Current.Describe(original.SafeFileHandle);
        FileStream CreateLikeOriginal(string temporary) => FileSystem.Current.CreateLike(temporary, original);
        return new(original.Name, overwrite: true, CreateLikeOriginal, cancellation) { Original = before };
    }

    /// <summary>Commits, and leaves the flushing of the folder to the caller.</summary>
    internal void CommitContent(bool flush)
    {
        if (flush && _temporary is not null)
            FileSystem.Current.Flush(_stream.SafeFileHandle);
        Rename();
        Dispose();
    }

    private void Rename()
    {
        lock (_gate)
        {
            _cancellation.ThrowIfCancellationRequested();
            ObjectDisposedException.ThrowIf(!_stream.CanWrite, this);

            // No system can compare and rename in one step, so nothing slow may come between the two.
            if (Original is { } original && !FileSystem.Current.Describe(_target).IsUnchangedSince(original))
                throw new IOException(
                    "It was changed, replaced or deleted while it was being read, so it was left as it is.");
            if (_temporary is not null)
                File.Move(_temporary, _target, _overwrite);
            _temporary = null;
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
