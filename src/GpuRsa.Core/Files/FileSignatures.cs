using System.Security.Cryptography;
using GpuRsa.Files.Disk;
using GpuRsa.Files.Streams;
using GpuRsa.Files.Trees;

namespace GpuRsa;

/// <summary>
/// Signs and verifies many files at once. The signature of <c>FILE</c> is <c>FILE.sig</c>, which holds the bare signature as
/// <c>openssl dgst -sign</c> writes it. Files are hashed side by side, and the hashes go through RSA in batches.
/// </summary>
public static class FileSignatures
{
    private const string Suffix = ".sig";

    /// <summary>Writes each file's signature. One that exists fails its file, unless it may be overwritten.</summary>
    /// <exception cref="CryptographicException">The key is weak or too small for the padding, or the hash is not supported.</exception>
    public static IReadOnlyList<FileResult> Sign(
        RsaEngine engine, RsaPrivateKey key, IEnumerable<string> paths, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        bool overwrite = false, IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(engine);
        using (RsaBatch none = RsaBatch.From([]))
            engine.SignHash(key, none, hashAlgorithm, padding, cancellationToken).Dispose(); // Misuse throws before any file is read.
        Worklist work = new(Plan(paths), engine.Backend.Threads, progress, cancellationToken);
        foreach (FileTask[] batch in work.Batches(key.PublicKey.BlockSize))
        {
            using RsaBatch hashes = Hash(work, batch, hashAlgorithm, cancellationToken);
            using RsaBatch signatures = engine.SignHash(key, hashes, hashAlgorithm, padding, cancellationToken);
            work.ForEach(batch, index =>
            {
                if (!overwrite && Entries.KindOf(batch[index].Target) != EntryKind.Missing)
                    throw new IOException($"Its signature '{batch[index].Target}' already exists.", PendingFile.AlreadyExists);
                using PendingFile output = new(Path.GetFullPath(batch[index].Target), overwrite, ownerOnly: false, cancellationToken);
                output.Stream.Write(signatures[index]);
                output.Commit();
                batch[index].End(FileStatus.Done);
            });
        }
        return work.Finish();
    }

    /// <summary>Checks each file against its signature. A file is <see cref="FileStatus.Done"/> only if they match.</summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    public static IReadOnlyList<FileResult> Verify(
        RsaEngine engine, RsaPublicKey key, IEnumerable<string> paths, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(engine);
        using (RsaBatch none = RsaBatch.From([]))
            engine.VerifyHash(key, none, none, hashAlgorithm, padding, cancellationToken); // Misuse throws before any file is read.
        Worklist work = new(Plan(paths), engine.Backend.Threads, progress, cancellationToken);
        foreach (FileTask[] batch in work.Batches(key.BlockSize))
        {
            using RsaBatch hashes = Hash(work, batch, hashAlgorithm, cancellationToken);
            byte[] blocks = new byte[batch.Length * key.BlockSize];
            work.ForEach(batch, index => ReadSignature(batch[index].Target, blocks.AsSpan(index * key.BlockSize, key.BlockSize)));
            using RsaBatch signatures = RsaBatch.From(blocks, key.BlockSize);
            bool[] valid = engine.VerifyHash(key, hashes, signatures, hashAlgorithm, padding, cancellationToken);
            work.ForEach(batch, index => batch[index].End(valid[index] ? FileStatus.Done : throw new CryptographicException("The signature does not match.")));
        }
        return work.Finish();
    }

    // A shell's * takes in the signatures too, so a path that is the signature of another is set aside.
    private static List<FileTask> Plan(IEnumerable<string> paths)
    {
        ArgumentNullException.ThrowIfNull(paths);
        HashSet<string> seen = new(Entries.NameComparer);
        List<FileTask> tasks = [];
        foreach (string path in paths)
        {
            ArgumentException.ThrowIfNullOrEmpty(path, nameof(paths));
            if (!seen.Add(Path.GetFullPath(path)))
                continue;
            tasks.Add(new(path, path + Suffix, Entries.KindOf(path, out long length) == EntryKind.File ? length : 0));
            if (Directory.Exists(path))
                tasks[^1].Fail(new IOException("It is a folder, and only files are signed."));
        }
        foreach (FileTask task in tasks)
        {
            if (task.Source.EndsWith(Suffix, StringComparison.Ordinal) && seen.Contains(Path.GetFullPath(task.Source)[..^Suffix.Length]))
                task.End(FileStatus.Ignored);
        }
        return tasks;
    }

    /// <summary>The hash of a file that failed is empty, which fails its item.</summary>
    private static RsaBatch Hash(Worklist work, FileTask[] batch, HashAlgorithmName hashAlgorithm, CancellationToken cancellation)
    {
        byte[][] hashes = [.. batch.Select(_ => Array.Empty<byte>())];
        work.ReadEach(batch, sideBySide: true, step: (index, threads, advance) =>
        {
            using FileStream input = batch[index].OpenSource();
            using IncrementalHash hash = IncrementalHash.CreateHash(hashAlgorithm);
            new Transfer(input, Stream.Null, threads, advance, cancellation).ReadAll(hash.AppendData);
            hashes[index] = hash.GetHashAndReset();
        });
        return RsaBatch.From(hashes);
    }

    private static void ReadSignature(string path, Span<byte> block)
    {
        if (Entries.KindOf(Entries.RealPath(path)) != EntryKind.File)
            throw new IOException($"There is no signature file '{path}'.");
        using FileStream input = new(path, FileMode.Open, FileAccess.Read, FileShare.Read, bufferSize: 0);
        if (input.Length != block.Length)
            throw new CryptographicException($"The signature has {input.Length} bytes, and this key's have {block.Length}: it is another key's, or not in binary.");
        input.ReadExactly(block);
    }
}
