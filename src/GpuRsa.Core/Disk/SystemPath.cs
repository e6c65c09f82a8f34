using GpuRsa.Disk;

namespace GpuRsa;

/// <summary>
/// Makes a path mean to .NET what it means to the system. On Unix <c>link/../x</c> lies beside the link's target, but
/// the framework shortens it to <c>x</c> as text. Every method of this library that takes a path does this itself.
/// </summary>
public static class SystemPath
{
    private const int MaxLinks = 40;
    private const char Replacement = '\uFFFD';

    /// <summary>Compares names as this system's usual file system does.</summary>
    internal static StringComparer NameComparer { get; } =
        OperatingSystem.IsWindows() || OperatingSystem.IsMacOS()
            ? StringComparer.OrdinalIgnoreCase
            : StringComparer.Ordinal;

    /// <summary>
    /// A path to the same place that is safe to give to the framework. Most paths come back as they are.
    /// </summary>
    /// <exception cref="IOException">
    /// What comes before a <c>..</c> is no folder, or a name was not valid UTF-8. The message does not hold the path.
    /// </exception>
    /// <exception cref="UnauthorizedAccessException">A folder before a <c>..</c> may not be searched.</exception>
    public static string Resolve(string path)
    {
        ArgumentNullException.ThrowIfNull(path);
        SecretText.ThrowIfKey(path);
        if (OperatingSystem.IsWindows()) // It takes .. as text itself.
            return path;
        if (path.Contains(Replacement, StringComparison.Ordinal))
            ThrowIfMisread(path);

        // The framework would drop the slash along with the dot, and so take a file where a folder is demanded.
        if (path.EndsWith("/.", StringComparison.Ordinal))
            path = path[..^1];
        return path.Contains("..", StringComparison.Ordinal) ? ResolveUps(path) : path;
    }

    /// <summary>
    /// The full path, with every link on the way and at its end followed. Its last parts need not exist.
    /// </summary>
    internal static string Real(string path) => Follow(Resolve(path));

    /// <summary>Likewise, but a link at the end stays.</summary>
    internal static string InRealFolder(string path)
    {
        string full = Path.GetFullPath(Resolve(path));
        string name = Path.GetFileName(full);
        return name.Length > 0 ? Path.Join(Follow(Path.GetDirectoryName(full)!), name) : full;
    }

    /// <summary>Whether two paths lead to one file or folder, under whatever names.</summary>
    internal static bool AreSame(string path, string other)
    {
        FileIdentity first = FileSystem.Current.Describe(path, followLink: true).Identity;
        FileIdentity second = FileSystem.Current.Describe(other, followLink: true).Identity;
        bool isUnknown = first.Number == 0 && second.Number == 0;
        return isUnknown ? NameComparer.Equals(Real(path), Real(other)) : first == second;
    }

    // The runtime reads each byte of a name that is not UTF-8 as U+FFFD, so different names would become one file.
    private static void ThrowIfMisread(string path)
    {
        int end = path.IndexOf('/', path.LastIndexOf(Replacement));
        if (FileSystem.Current.Describe(end < 0 ? path : path[..end]).Kind == EntryKind.Missing)
            throw new IOException("A name in the path is not valid UTF-8, and so cannot be used.");
    }

    /// <summary>Replaces all up to the last <c>..</c> by the folder that the system finds there.</summary>
    private static string ResolveUps(string path)
    {
        string[] parts = path.Split('/');
        int afterLastUp = Array.LastIndexOf(parts, "..") + 1;
        if (afterLastUp == 0)
            return path;

        string folder = string.Join('/', parts[..afterLastUp]);
        Entry meant = FileSystem.Current.Describe(folder);
        if (meant.Kind != EntryKind.Folder)
            throw new DirectoryNotFoundException("What comes before .. in the path is no folder.");
        string real = Follow(folder);
        if (FileSystem.Current.Describe(real).Identity != meant.Identity)
            throw new IOException(
                "The path leads through a folder that was just moved, or whose name is not valid Unicode.");
        return Path.Join(real, string.Join('/', parts[afterLastUp..]));
    }

    /// <summary>
    /// Walks the path name by name, as the system does. The part that has been reached holds no link, so a <c>..</c>
    /// may just drop its last name. A link is replaced by the names of its target, which are walked next.
    /// </summary>
    private static string Follow(string path)
    {
        string full = OperatingSystem.IsWindows() ? path : Path.Combine(WorkingFolderFor(path), path);
        Stack<string> ahead = [];
        string reached = Start(full, ahead);
        for (int links = 0; ahead.TryPop(out string? name);)
        {
            if (name == "..")
            {
                if (FileSystem.Current.Describe(reached).Kind != EntryKind.Folder)
                    throw new DirectoryNotFoundException("What comes before .. in a link's target is no folder.");
                reached = Path.GetDirectoryName(reached) ?? reached;
                continue;
            }
            string next = Path.Join(reached, name);
            bool isLink = FileSystem.Current.Describe(next).Kind == EntryKind.Link;
            if (!isLink || new FileInfo(next).LinkTarget is not { } target || IsOnlyLabel(next, target))
                reached = next;
            else if (++links <= MaxLinks)
                reached = Start(Path.Combine(reached, target), ahead);
            else
                throw new IOException("The links in the path form a loop.");
        }
        return reached;
    }

    // A link in /proc leads straight to an open file or another process's root. Its text may name something else here.
    private static bool IsOnlyLabel(string link, string target) =>
        link.StartsWith("/proc/", StringComparison.Ordinal)
        && FileSystem.Current.Describe(link, followLink: true).Identity
        != FileSystem.Current.Describe(Path.Combine(Path.GetDirectoryName(link)!, target), followLink: true).Identity;

    // The working folder may have been deleted, which is no trouble for a full path.
    private static string WorkingFolderFor(string path) => Path.IsPathRooted(path) ? "" : Environment.CurrentDirectory;

    /// <summary>Puts a path's names on top of those still to be walked, and returns its root.</summary>
    private static string Start(string path, Stack<string> ahead)
    {
        if (OperatingSystem.IsWindows())
            path = Path.GetFullPath(path);
        string root = Path.GetPathRoot(path)!;
        string[] names = path[root.Length..].Split(Path.DirectorySeparatorChar, StringSplitOptions.RemoveEmptyEntries);
        foreach (string name in names.Reverse().Where(name => name != "."))
            ahead.Push(name);
        return root;
    }
}
