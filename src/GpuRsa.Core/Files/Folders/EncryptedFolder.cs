using System.Runtime.CompilerServices;
using GpuRsa.Files.Folders;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;
using GpuRsa.Files.Trees;

namespace GpuRsa;

/// <summary>
/// Encrypts, decrypts and rewraps whole trees, with their file keys in batches. Each output appears whole or not at
/// all, and one that exists is skipped unless it may be replaced, so a second call finishes what a first began. Links
/// are not followed.
/// </summary>
public static class EncryptedFolder
{
    /// <summary>Mirrors a tree under a folder outside it. Each name gains <c>.age</c> or <c>.rsa</c>.</summary>
    /// <inheritdoc cref="EncryptedFile.Encrypt" path="/exception"/>
    [OverloadResolutionPriority(1)]
    public static IReadOnlyList<FileResult> Encrypt(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> recipients, string inputFolder, string outputFolder,
        FileFormat format = default, bool overwrite = false, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default) =>
        Encrypt(
            engine, recipients, inputFolder, outputFolder, Existing(overwrite), format, progress, cancellationToken);

    /// <summary>Mirrors a tree under a folder outside it, with a choice of which outputs are replaced.</summary>
    /// <inheritdoc cref="EncryptedFile.Encrypt" path="/exception"/>
    public static IReadOnlyList<FileResult> Encrypt(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> recipients, string inputFolder, string outputFolder,
        ExistingOutputs existing, FileFormat format = default, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Recipients audience = new(engine, format.Implementation, recipients);
        Rerun rerun = new(existing, inputsAreEncrypted: false, outputsAreEncrypted: true, cancellationToken);
        string Rename(string name) => name + audience.Scheme.Suffix;
        List<FileTask> tasks = Mirror.Plan(inputFolder, outputFolder, Rename, ownerOnly: false, cancellationToken);
        Worklist work = new(tasks, engine.Backend.Threads, progress, cancellationToken);
        rerun.SkipKept(work, tasks);
        foreach (FileTask[] batch in work.Batches(audience.Keys.Sum(key => key.BlockSize)))
        {
            using FileKeys fileKeys = FileKeys.Draw(audience.Scheme, batch.Length);
            WrappedKey[][] wrapped = audience.Wrap(fileKeys, cancellationToken);
            work.ReadEach(batch, (index, transfer) =>
            {
                using FileStream input = batch[index].Source.OpenRead();
                using PendingFile output = rerun.StartOutput(batch[index], ownerOnly: false);
                Waiting.Finish(
                    EncryptedFile.EncryptUnder(
                        engine, format, fileKeys[index], wrapped[index], input, output.Stream, transfer));
                output.Commit();
                batch[index].End(FileStatus.Done);
            });
        }
        return work.Finish();
    }

    /// <summary>
    /// Mirrors a tree of files in any format, readable by their owner alone. A name loses its <c>.age</c> or
    /// <c>.rsa</c>.
    /// </summary>
    [OverloadResolutionPriority(1)]
    public static IReadOnlyList<FileResult> Decrypt(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, string inputFolder, string outputFolder,
        bool overwrite = false, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default) =>
        Decrypt(engine, keys, inputFolder, outputFolder, Existing(overwrite), progress, cancellationToken);

    /// <summary>Mirrors a tree of files in any format, with a choice of which outputs are replaced.</summary>
    public static IReadOnlyList<FileResult> Decrypt(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, string inputFolder, string outputFolder,
        ExistingOutputs existing, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        EncryptedFile.CheckKeys(engine, keys);
        Rerun rerun = new(existing, inputsAreEncrypted: true, outputsAreEncrypted: false, cancellationToken);
        List<FileTask> tasks =
            Mirror.Plan(inputFolder, outputFolder, Suffixes.Remove, ownerOnly: true, cancellationToken);
        Worklist work = new(tasks, engine.Backend.Threads, progress, cancellationToken);
        rerun.SkipKept(work, tasks);
        foreach (FileTask[] batch in work.Batches(keys.Max(key => key.PublicKey.BlockSize)))
        {
            KeyMatch?[] matches = Headers.Read(work, batch, (file, _) => file.Header.Match(keys));
            using FileKeys fileKeys = FileKeys.Unwrap(engine, matches, cancellationToken);
            work.ReadEach(batch, (index, transfer) =>
            {
                KeyMatch match = matches[index]!;
                using FileStream input = batch[index].Source.OpenRead();
                EncryptedFile file = Headers.Reopen(input, match);
                using PendingFile output = rerun.StartOutput(batch[index], ownerOnly: true);
                Waiting.Finish(file.DecryptUnder(engine, match.Key, fileKeys[index], output.Stream, transfer));
                output.Commit();
                batch[index].End(FileStatus.Done);
            });
        }
        return work.Finish();
    }

    /// <summary>
    /// Mirrors a tree of age files under the same names, each as <see cref="EncryptedFile.Rewrap"/> writes it, and
    /// flushed to disk. One that does not end with its final chunk fails.
    /// </summary>
    [OverloadResolutionPriority(1)]
    public static IReadOnlyList<FileResult> Rewrap(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, string inputFolder,
        string outputFolder, bool overwrite = false, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default) =>
        Rewrap(engine, keys, recipients, inputFolder, outputFolder, Existing(overwrite), progress, cancellationToken);

    /// <summary>
    /// Mirrors a tree of age files for other recipients, with a choice of which outputs are replaced.
    /// </summary>
    public static IReadOnlyList<FileResult> Rewrap(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, string inputFolder,
        string outputFolder, ExistingOutputs existing, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Rewrapping rewrapping = new(engine, keys, recipients, progress, cancellationToken);
        Rerun rerun = new(existing, inputsAreEncrypted: true, outputsAreEncrypted: true, cancellationToken);
        return rewrapping.Run(
            Mirror.Plan(inputFolder, outputFolder, name => name, ownerOnly: false, cancellationToken), rerun);
    }

    /// <summary>
    /// Rewraps a tree of age files, or one file, where it is. Each is flushed to disk and then replaced atomically, so
    /// at every moment it opens with the old key or the new. One that names every recipient and no old key is skipped.
    /// One that is unfinished, changes meanwhile, or whose access and extended attributes cannot be kept, fails and
    /// stays as it is.
    /// </summary>
    public static IReadOnlyList<FileResult> RewrapInPlace(
        RsaEngine engine, IReadOnlyList<RsaPrivateKey> keys, IReadOnlyList<RsaPublicKey> recipients, string path,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        Rewrapping rewrapping = new(engine, keys, recipients, progress, cancellationToken);
        return rewrapping.Run(Mirror.PlanInPlace(path, cancellationToken), rerun: null);
    }

    private static ExistingOutputs Existing(bool overwrite) =>
        overwrite ? ExistingOutputs.Replace : ExistingOutputs.Keep;
}
