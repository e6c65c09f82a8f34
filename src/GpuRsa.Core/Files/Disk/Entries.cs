namespace GpuRsa.Files.Disk;

internal enum EntryKind { Missing, File, Folder, Link, Special }

/// <summary>Says what a path names, without following a link or opening anything: opening a named pipe would block.</summary>
internal static class Entries
{
    private static readonly StringComparison NameComparison =
        OperatingSystem.IsWindows() || OperatingSystem.IsMacOS() ? StringComparison.OrdinalIgnoreCase : StringComparison.Ordinal;

    public static StringComparer NameComparer => StringComparer.FromComparison(NameComparison);

    public static EntryKind KindOf(string path) => KindOf(path, out _);

    public static EntryKind KindOf(string path, out long length)
    {
        if (OperatingSystem.IsWindows())
            return KindOnWindows(path, out length);
        bool exists = Unix.LStat(path, out Unix.Status status) == 0;
        length = exists ? status.Length : 0;
        return !exists ? EntryKind.Missing : (status.Mode & 0xF000) switch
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
            Path.EndsInDirectorySeparator(folder) ? folder : folder + Path.DirectorySeparatorChar, NameComparison);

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

    private static EntryKind KindOnWindows(string path, out long length)
    {
        length = 0;
        if (path.StartsWith(@"\\.\", StringComparison.Ordinal))
            return EntryKind.Special;
        var entry = new FileInfo(path);
        length = entry.Exists ? entry.Length : 0;
        return (int)entry.Attributes == -1 ? EntryKind.Missing
            : entry.Attributes.HasFlag(FileAttributes.ReparsePoint) && entry.LinkTarget is not null ? EntryKind.Link
            : entry.Attributes.HasFlag(FileAttributes.Directory) ? EntryKind.Folder
            : EntryKind.File;
    }
}
