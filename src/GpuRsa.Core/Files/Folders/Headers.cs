using GpuRsa.Files.Schemes;
using GpuRsa.Files.Trees;

namespace GpuRsa.Files.Folders;

/// <summary>
/// A batch has more files than may be open at once, so each is opened twice: for its header, and when its key is ready.
/// </summary>
internal static class Headers
{
    /// <summary>
    /// The wrapped key that <paramref name="match"/> picks from each file, or null for a file that has its result.
    /// </summary>
    public static KeyMatch?[] Read(Worklist work, FileTask[] batch, Func<EncryptedFile, FileTask, KeyMatch?> match)
    {
        var matches = new KeyMatch?[batch.Length];
        work.ForEach(batch, index =>
        {
            using FileStream input = batch[index].Source.OpenRead();
            matches[index] = match(EncryptedFile.Open(input), batch[index]);
        });
        return matches;
    }

    public static EncryptedFile Reopen(Stream input, KeyMatch match)
    {
        EncryptedFile file = EncryptedFile.Open(input);
        bool isSame = file.Header.Scheme == match.Scheme
            && match.Block.AsSpan().SequenceEqual(file.Header.Find(match.Key.PublicKey));
        return isSame ? file : throw new IOException("The file was changed while it was being read.");
    }
}
