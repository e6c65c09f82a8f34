using GpuRsa.Disk;
using GpuRsa.Files.Age;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;
using GpuRsa.Files.Trees;

namespace GpuRsa.Files.Folders;

/// <summary>Moves many age files from some keys to others.</summary>
internal sealed class Rewrapping
{
    private readonly RsaEngine _engine;
    private readonly IReadOnlyList<RsaPrivateKey> _keys;
    private readonly Recipients _audience;
    private readonly IProgress<FileProgress>? _progress;
    private readonly CancellationToken _cancellation;

    public Rewrapping(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients,
        IProgress<FileProgress>? progress, CancellationToken cancellation)
    {
        EncryptedFile.CheckKeys(engine, keys);
        _audience = new(engine, AgeScheme.Instance, recipients);
        (_engine, _keys, _progress, _cancellation) = (engine, keys, progress, cancellation);
    }

    /// <param name="tasks">The files.</param>
    /// <param name="rerun">Null for work in place.</param>
    public FileResult[] Run(List<FileTask> tasks, Rerun? rerun)
    {
        Worklist work = new(tasks, _engine.Backend.Threads, _progress, _cancellation);
        rerun?.SkipKept(work, tasks);
        int wrappedLength = _keys.Max(key => key.PublicKey.BlockSize) + _audience.Keys.Sum(key => key.BlockSize);
        foreach (FileTask[] batch in work.Batches(wrappedLength))
        {
            KeyMatch?[] matches = Headers.Read(work, batch, (file, task) => Match(file, task, inPlace: rerun is null));
            using FileKeys fileKeys = FileKeys.Unwrap(_engine, matches, _cancellation);
            WrappedKey[][] wrapped = _audience.Wrap(fileKeys, _cancellation);
            work.ReadEach(batch, sideBySide: true, step: (index, transfer) =>
            {
                FileTask task = batch[index];
                using FileStream input = task.Source.OpenRead();
                using PendingFile output = rerun?.StartOutput(task, ownerOnly: false)
                    ?? PendingFile.InPlaceOf(input, _cancellation);
                EncryptedFile file = Headers.Reopen(input, matches[index]!);
                Waiting.Finish(
                    file.RewrapUnder(
                        _keys, fileKeys[index], wrapped[index], output.Stream, transfer, mayBeHeaderAlone: false));
                input.Dispose(); // Windows replaces no file that is open.
                output.CommitContent(flush: true);
                task.End(FileStatus.Done);
            });
        }
        FlushFolders(tasks, mayBeNew: rerun is not null);
        return work.Finish();
    }

    // Once the call returns its caller may destroy the old key, so neither may an old file come back nor a new one
    // vanish.
    private static void FlushFolders(List<FileTask> tasks, bool mayBeNew)
    {
        HashSet<string> flushed = [];
        foreach (FileTask task in tasks.Where(task => task.Result?.Status is FileStatus.Done or FileStatus.Skipped))
        {
            try
            {
                // A new folder's own name is in the folder above it.
                string? folder = Path.GetDirectoryName(task.Target.Path);
                for (; folder is not null; folder = mayBeNew ? Path.GetDirectoryName(folder) : null)
                {
                    if (!flushed.Contains(folder))
                        FileSystem.Current.TryFlushFolder(folder);
                    flushed.Add(folder);
                }
            }
            catch (IOException error)
            {
                task.Fail(
                    new IOException($"It was rewrapped, but may not last through a power cut: {error.Message}", error));
            }
        }
    }

    private KeyMatch? Match(EncryptedFile file, FileTask task, bool inPlace)
    {
        AgeHeader header = file.RewrappableHeader;
        bool isDone = inPlace && !_keys.Any(key => file.IsFor(key.PublicKey)) && _audience.Keys.All(file.IsFor);
        if (!isDone)
            return header.Match(_keys);
        task.End(FileStatus.Skipped);
        return null;
    }
}
