using System.Runtime.InteropServices;

namespace GpuRsa.Files.Disk;

internal enum EntryKind { Missing, File, Folder, Link, Special }

/// <summary>Says what a path names, without following a link or opening anything: opening a named pipe would block.</summary>
internal static partial class Entries
{
    public static unsafe EntryKind KindOf(string path)
    {
        if (OperatingSystem.IsWindows())
            return KindOnWindows(path);

        // The framework does not tell a device or a pipe from a file. Its native layer does, in one layout on every Unix:
        // a structure of about 120 bytes whose second field is the mode.
        int* status = stackalloc int[128];
        return LStat(path, status) != 0 ? EntryKind.Missing : (status[1] & 0xF000) switch
        {
            0x8000 => EntryKind.File,
            0x4000 => EntryKind.Folder,
            0xA000 => EntryKind.Link,
            _ => EntryKind.Special,
        };
    }

    /// <summary>The full path, with every link on the way resolved. Its last parts need not exist.</summary>
    public static string RealPath(string path) => RealPath(path, linksLeft: 40);

    /// <summary>Whether one real path is the other, or lies inside it.</summary>
    public static bool IsWithin(string path, string folder) =>
        (path + Path.DirectorySeparatorChar).StartsWith(
            Path.EndsInDirectorySeparator(folder) ? folder : folder + Path.DirectorySeparatorChar,
            OperatingSystem.IsWindows() || OperatingSystem.IsMacOS() ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal);

    private static string RealPath(string path, int linksLeft)
    {
        path = Path.TrimEndingDirectorySeparator(Path.GetFullPath(path));
        if (Path.GetDirectoryName(path) is not { } parent)
            return path;
        parent = RealPath(parent, linksLeft);
        path = Path.Join(parent, Path.GetFileName(path));
        if (KindOf(path) != EntryKind.Link || new FileInfo(path).LinkTarget is not { } target)
            return path;
        // A link to an open pipe, as /dev/stdout may be, has a target that is no path.
        if (target.StartsWith("pipe:[", StringComparison.Ordinal))
            return path;
        return linksLeft > 0 ? RealPath(Path.Combine(parent, target), linksLeft - 1) : throw new IOException($"The links at '{path}' form a loop.");
    }

    private static EntryKind KindOnWindows(string path)
    {
        if (path.StartsWith(@"\\.\", StringComparison.Ordinal))
            return EntryKind.Special;
        var entry = new FileInfo(path);
        return (int)entry.Attributes == -1 ? EntryKind.Missing
            : entry.Attributes.HasFlag(FileAttributes.ReparsePoint) && entry.LinkTarget is not null ? EntryKind.Link
            : entry.Attributes.HasFlag(FileAttributes.Directory) ? EntryKind.Folder
            : EntryKind.File;
    }

    [LibraryImport("libSystem.Native", EntryPoint = "SystemNative_LStat", StringMarshalling = StringMarshalling.Utf8)]
    private static unsafe partial int LStat(string path, int* status);
}
