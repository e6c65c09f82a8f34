namespace GpuRsa.Cli.Files;

/// <summary>
/// About how many RSA operations an input will take, which is all that choosing an engine needs. An age file takes one,
/// whatever its length. Anything else takes one for every so many bytes, and a pipe may be endless.
/// </summary>
internal static class WorkEstimate
{
    /// <param name="stream">The input.</param>
    /// <param name="bytesForEach">The bytes of input for each operation, or null for an age file.</param>
    public static long Of(Stream stream, int? bytesForEach)
    {
        if (bytesForEach is not int bytes)
            return 1;
        return stream.CanSeek ? OfLength(stream.Length, bytes) : long.MaxValue;
    }

    /// <param name="folder">The input.</param>
    /// <param name="bytesForEach">As for one file, given that file's suffix.</param>
    public static long OfFolder(Input folder, Func<string, int?> bytesForEach)
    {
        string root = SystemPath.Resolve(folder.Path!);
        return FolderWalk.Files(root).Sum(file => bytesForEach(Path.GetExtension(file)) is int bytes
            ? OfLength(FolderWalk.LengthOf(Path.Join(root, file)), bytes)
            : 1);
    }

    /// <summary>Two more allow for a last part that is short, and for a header.</summary>
    private static long OfLength(long length, int bytesForEach) => length / bytesForEach + 2;
}
