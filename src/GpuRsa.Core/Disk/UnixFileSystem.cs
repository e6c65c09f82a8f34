using System.Runtime.InteropServices;
using System.Runtime.Versioning;
using Microsoft.Win32.SafeHandles;

namespace GpuRsa.Disk;

/// <summary>What Linux and macOS share, through their C libraries.</summary>
[UnsupportedOSPlatform("windows")]
internal abstract partial class UnixFileSystem : FileSystem
{
    // The values of errno that are the same on both.
    private const int NotPermitted = 1, NoEntry = 2, Interrupted = 4, Denied = 13, NotFolder = 20;
    private const int Invalid = 22, ReadOnlyVolume = 30;

    /// <summary>O_RDONLY, O_NONBLOCK and O_CLOEXEC.</summary>
    protected abstract int FolderFlags { get; }

    /// <summary>ENAMETOOLONG.</summary>
    protected abstract int NameTooLong { get; }

    /// <summary>ENOTSUP.</summary>
    protected abstract int NotSupported { get; }

    public sealed override Entry Describe(string path, bool followLink = false)
    {
        if (path.Contains('\0'))
            throw new ArgumentException("A path cannot hold a null character.", nameof(path));
        if (TryDescribe(path, followLink, out Entry entry))
            return entry;
        return Marshal.GetLastPInvokeError() is NoEntry or NotFolder ? default : throw LastError();
    }

    public sealed override Entry Describe(SafeFileHandle file) =>
        TryDescribe(file, out Entry entry) ? entry : throw LastError();

    public sealed override FileStream Create(string path, bool ownerOnly)
    {
        FileStreamOptions options = NewFile();
        if (ownerOnly)
            options.UnixCreateMode = UnixFileMode.UserRead | UnixFileMode.UserWrite;
        return new(path, options);
    }

    public sealed override FileStream CreateLike(string path, FileStream model)
    {
        Entry wanted = Describe(model.SafeFileHandle);
        FileStream file = Create(path, ownerOnly: true);
        try
        {
            // Under another owner or group, the same mode would let other people in.
            SafeFileHandle handle = file.SafeFileHandle;
            Entry made = Describe(handle);
            bool hasOwner = made.Owner == wanted.Owner && made.Group == wanted.Group;
            if (!hasOwner && ChangeOwner(handle, wanted.Owner, wanted.Group) != 0)
                throw CannotKeep("owner and group", Marshal.GetLastPInvokeErrorMessage());

            // The mode comes last. Before the ACL is there, its mask would be taken for the group's rights.
            CopyAttributes(model.SafeFileHandle, handle);
            if (Describe(handle).Mode != wanted.Mode)
                File.SetUnixFileMode(handle, wanted.Mode);
            return file;
        }
        catch
        {
            file.Dispose();
            throw;
        }
    }

    // The framework's own flush reports no failure on Unix.
    public sealed override void Flush(SafeFileHandle file)
    {
        while (FlushToDevice(file) != 0)
        {
            int error = Marshal.GetLastPInvokeError();
            bool hasNothingToFlush = error is Invalid or ReadOnlyVolume || error == NotSupported;
            if (hasNothingToFlush)
                return;
            if (error != Interrupted)
                throw LastError();
        }
    }

    public sealed override bool TryFlushFolder(string path)
    {
        int descriptor = Open(path, FolderFlags);
        if (descriptor < 0)
            return Marshal.GetLastPInvokeError() is Denied or NotPermitted ? false : throw LastError();
        using SafeFileHandle folder = new(descriptor, ownsHandle: true);
        Flush(folder);
        return true;
    }

    /// <summary>On failure, this and the next leave the cause in errno.</summary>
    protected abstract bool TryDescribe(string path, bool followLink, out Entry entry);

    protected abstract bool TryDescribe(SafeFileHandle file, out Entry entry);

    /// <summary>Gives one file the ACL and the extended attributes of another, or throws.</summary>
    protected abstract void CopyAttributes(SafeFileHandle from, SafeFileHandle to);

    protected virtual int FlushToDevice(SafeFileHandle file) => Sync(file);

    /// <summary>The top four bits of a mode are the kind, and the other twelve the permissions.</summary>
    protected static EntryKind KindOf(int mode) => (mode & 0xF000) switch
    {
        0x8000 => EntryKind.File,
        0x4000 => EntryKind.Folder,
        0xA000 => EntryKind.Link,
        _ => EntryKind.Special,
    };

    protected static UnixFileMode PermissionsOf(int mode) => (UnixFileMode)(mode & 0xFFF);

    protected static long Nanoseconds(long seconds, long nanoseconds) => seconds * 1_000_000_000 + nanoseconds;

    /// <summary>The exception that the framework has for errno.</summary>
    protected Exception LastError()
    {
        int error = Marshal.GetLastPInvokeError();
        string message = Marshal.GetPInvokeErrorMessage(error) + ".";
        if (error is Denied or NotPermitted)
            return new UnauthorizedAccessException(message);
        return error == NameTooLong ? new PathTooLongException(message) : new IOException(message, error);
    }

    [LibraryImport("libc", EntryPoint = "open", SetLastError = true, StringMarshalling = StringMarshalling.Utf8)]
    private static partial int Open(string path, int flags);

    [LibraryImport("libc", EntryPoint = "fsync", SetLastError = true)]
    private static partial int Sync(SafeFileHandle file);

    [LibraryImport("libc", EntryPoint = "fchown", SetLastError = true)]
    private static partial int ChangeOwner(SafeFileHandle file, uint owner, uint group);
}
