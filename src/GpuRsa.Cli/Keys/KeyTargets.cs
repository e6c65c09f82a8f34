using GpuRsa.Cli.Terminal;

namespace GpuRsa.Cli.Keys;

/// <summary>Keeps one new key file from replacing another, where links give a file two of their names.</summary>
internal static class KeyTargets
{
    /// <param name="paths">They need not exist, and have been found writable, so their links form no loop.</param>
    public static void ThrowIfShared(IEnumerable<string> paths)
    {
        if (paths.All(path => new FileInfo(SystemPath.Resolve(path)).LinkTarget is null))
            return;
        Dictionary<string, string> names =
            new(OperatingSystem.IsLinux() ? StringComparer.Ordinal : StringComparer.OrdinalIgnoreCase);
        foreach (string path in paths)
        {
            // A device takes any number of keys, as when the public ones are linked to /dev/null.
            string place = Place(path);
            if (Path.GetDirectoryName(place) != "/dev" && !names.TryAdd(place, path))
                throw new CliException($"'{names[place]}' and '{path}' lead to the same file", "remove the link");
        }
    }

    /// <summary>The full path with every link in it followed, even one whose target does not exist.</summary>
    private static string Place(string path)
    {
        string full = Path.GetFullPath(SystemPath.Resolve(path));
        if (Path.GetDirectoryName(full) is not { } parent)
            return full;
        string folder = Place(parent);
        string place = Path.Join(folder, Path.GetFileName(full));
        return new FileInfo(place).LinkTarget is { } target ? Place(Path.Combine(folder, target)) : place;
    }
}
