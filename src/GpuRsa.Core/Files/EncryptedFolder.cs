using GpuRsa.Files.Age;
using GpuRsa.Files.Disk;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Trees;

namespace GpuRsa;

/// <summary>
/// Encrypts, decrypts and rewraps whole trees, with their file keys in batches. Each output appears whole or not at all, and one
/// that exists is skipped unless it may be overwritten, so a second call finishes what a first began. Links are not followed.
/// </summary>
public static class EncryptedFolder
{
    /// <summary>Mirrors a tree under a folder outside it. Each name gains <c>.age</c> or <c>.rsa</c>.</summary>
    /// <inheritdoc cref="EncryptedFile.Encrypt" path="/exception"/>
    public static IReadOnlyList<FileResult> Encrypt(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> recipients, string inputFolder, string outputFolder, FileFormat format = default,
        bool overwrite = false, IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        Recipients audience = new(engine, format.Implementation, recipients);
        Mirror mirror = new(name => name + audience.Scheme.Suffix, overwrite, ownerOnly: false, cancellationToken);
        Worklist work = new(mirror.Plan(inputFolder, outputFolder), engine.Backend.Threads, progress, cancellationToken);
        foreach (FileTask[] batch in work.Batches(audience.Keys.Sum(key => key.BlockSize)))
        {
            using FileKeys fileKeys = FileKeys.Draw(audience.Scheme, batch.Length);
            WrappedKey[][] wrapped = audience.Wrap(fileKeys, cancellationToken);
            work.ReadEach(batch, (index, threads, advance) =>
            {
                using FileStream input = batch[index].OpenSource();
                using PendingFile output = new(batch[index].Target, overwrite, ownerOnly: false, cancellationToken);
                EncryptedFile.EncryptCore(engine, format, fileKeys[index], wrapped[index], new(input, output.Stream, threads, advance, cancellationToken));
                output.Commit();
                batch[index].End(FileStatus.Done);
            });
        }
        return work.Finish();
    }

    /// <summary>Mirrors a tree of files in any format, readable by their owner alone. A name loses its <c>.age</c> or <c>.rsa</c>.</summary>
    public static IReadOnlyList<FileResult> Decrypt(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, string inputFolder, string outputFolder,
        bool overwrite = false, IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        EncryptedFile.CheckKeys(engine, keys);
        Mirror mirror = new(Suffixes.Remove, overwrite, ownerOnly: true, cancellationToken);
        Worklist work = new(mirror.Plan(inputFolder, outputFolder), engine.Backend.Threads, progress, cancellationToken);
        foreach (FileTask[] batch in work.Batches(keys.Max(key => key.PublicKey.BlockSize)))
        {
            SealedKey?[] matches = ReadHeaders(work, batch, (file, _) => file.Header.Match(keys));
            using FileKeys fileKeys = FileKeys.Unwrap(engine, matches, cancellationToken);
            work.ReadEach(batch, (index, threads, advance) =>
            {
                using FileStream input = batch[index].OpenSource();
                EncryptedFile file = Reopen(input, matches[index]!);
                using PendingFile output = new(batch[index].Target, overwrite, ownerOnly: true, cancellationToken);
                file.Header.Decrypt(engine, matches[index]!.Key, fileKeys[index], file.Start(output.Stream, threads, advance, cancellationToken));
                output.Commit();
                batch[index].End(FileStatus.Done);
            });
        }
        return work.Finish();
    }

    /// <summary>Mirrors a tree of age files under the same names, each as <see cref="EncryptedFile.Rewrap"/> writes it, and flushed to disk.</summary>
    public static IReadOnlyList<FileResult> Rewrap(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, string inputFolder, string outputFolder,
        bool overwrite = false, IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        Rewrapping rewrapping = new(engine, keys, recipients, cancellationToken);
        return rewrapping.Run(new Mirror(name => name, overwrite, ownerOnly: false, cancellationToken).Plan(inputFolder, outputFolder), overwrite, inPlace: false, progress);
    }

    /// <summary>
    /// Rewraps a tree of age files, or one file, where it is. Each is flushed to disk and then replaced atomically, so at every
    /// moment it opens with the old key or the new. One that names every recipient and no old key is skipped.
    /// </summary>
    public static IReadOnlyList<FileResult> RewrapInPlace(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, string path,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        Rewrapping rewrapping = new(engine, keys, recipients, cancellationToken);
        return rewrapping.Run(new Mirror(name => name, overwrite: true, ownerOnly: false, cancellationToken).PlanInPlace(path), overwrite: true, inPlace: true, progress);
    }

    // A batch has more files than may be open at once, so each is opened twice: now, and when its key is ready.
    private static SealedKey?[] ReadHeaders(Worklist work, FileTask[] batch, Func<EncryptedFile, FileTask, SealedKey?> match)
    {
        var matches = new SealedKey?[batch.Length];
        work.ForEach(batch, index =>
        {
            using FileStream input = batch[index].OpenSource();
            matches[index] = match(EncryptedFile.Open(input), batch[index]);
        });
        return matches;
    }

    private static EncryptedFile Reopen(Stream input, SealedKey match)
    {
        EncryptedFile file = EncryptedFile.Open(input);
        return file.Header.Scheme == match.Scheme && match.Block.AsSpan().SequenceEqual(file.Header.Find(match.Key.PublicKey))
            ? file
            : throw new IOException("The file was changed while it was being read.");
    }

    private sealed class Rewrapping
    {
        private readonly RsaEngine _engine;
        private readonly IReadOnlyList<RsaPrivateKey> _keys;
        private readonly Recipients _audience;
        private readonly CancellationToken _cancellation;

        public Rewrapping(RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, CancellationToken cancellation)
        {
            EncryptedFile.CheckKeys(engine, keys);
            (_engine, _keys, _audience, _cancellation) = (engine, keys, new(engine, AgeScheme.Instance, recipients), cancellation);
        }

        public FileResult[] Run(List<FileTask> tasks, bool overwrite, bool inPlace, IProgress<FileProgress>? progress)
        {
            Worklist work = new(tasks, _engine.Backend.Threads, progress, _cancellation);
            foreach (FileTask[] batch in work.Batches(_keys.Max(key => key.PublicKey.BlockSize) + _audience.Keys.Sum(key => key.BlockSize)))
            {
                SealedKey?[] matches = ReadHeaders(work, batch, (file, task) => Match(file, task, inPlace));
                using FileKeys fileKeys = FileKeys.Unwrap(_engine, matches, _cancellation);
                WrappedKey[][] wrapped = _audience.Wrap(fileKeys, _cancellation);
                work.ReadEach(batch, sideBySide: true, step: (index, threads, advance) =>
                {
                    using PendingFile output = new(batch[index].Target, overwrite, ownerOnly: inPlace && !OperatingSystem.IsWindows(), _cancellation);
                    using (FileStream input = batch[index].OpenSource())
                    {
                        EncryptedFile file = Reopen(input, matches[index]!);
                        file.RewrapCore(_keys, fileKeys[index], wrapped[index], file.Start(output.Stream, threads, advance, _cancellation));
                    }
                    if (inPlace)
                        output.InheritAccess();
                    output.Commit(flushToDisk: true);
                    batch[index].End(FileStatus.Done);
                });
            }

            // Once this returns the caller may destroy the old key, so the old files must not come back.
            foreach (string folder in tasks.Where(task => task.Result?.Status != FileStatus.Failed).Select(task => Path.GetDirectoryName(task.Target)!).Distinct())
            {
                if (!OperatingSystem.IsWindows())
                    Unix.FlushFolder(folder);
            }
            return work.Finish();
        }

        private SealedKey? Match(EncryptedFile file, FileTask task, bool inPlace)
        {
            AgeHeader header = file.RewrappableHeader;
            if (!inPlace || _keys.Any(key => file.IsFor(key.PublicKey)) || !_audience.Keys.All(file.IsFor))
                return header.Match(_keys);
            task.End(FileStatus.Skipped);
            return null;
        }
    }
}
