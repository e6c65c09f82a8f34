using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using GpuRsa.Disk;
using GpuRsa.Files.Signatures;
using GpuRsa.Files.Streams;
using GpuRsa.Files.Trees;
using GpuRsa.Padding.Hashing;

namespace GpuRsa;

/// <summary>
/// Signs and verifies many files at once. The signature of <c>FILE</c> is <c>FILE.sig</c>, which holds the bare
/// signature as <c>openssl dgst -sign</c> writes it. It is read in hex and base64 too. Files are hashed side by side,
/// and the hashes go through RSA in batches. A device or a named pipe is ignored, unless it has a signature to verify,
/// which fails it.
/// </summary>
public static class FileSignatures
{
    /// <summary>Writes each file's signature. One that exists fails its file, unless it may be overwritten.</summary>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    public static IReadOnlyList<FileResult> Sign(
        RsaEngine engine, RsaPrivateKey key, IEnumerable<string> paths, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, bool overwrite = false, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ThrowIfCannotSign(engine, key, hashAlgorithm, padding);
        Worklist work =
            new(SignedFiles.Plan(paths, isVerifying: false), engine.Backend.Threads, progress, cancellationToken);
        foreach (FileTask[] batch in work.Batches(key.PublicKey.BlockSize))
        {
            using RsaBatch hashes = RsaBatch.From(HashEach(work, batch, hashAlgorithm));
            using RsaBatch signatures = engine.SignHash(key, hashes, hashAlgorithm, padding, cancellationToken);
            work.ForEach(batch, index =>
            {
                FileTask task = batch[index];
                if (task.Output.Kind is EntryKind.Folder or EntryKind.Special)
                    throw new IOException(
                        $"A folder, a pipe or a device stands where '{task.Target.Shown}' should be.");
                if (!overwrite && task.Output.Kind != EntryKind.Missing)
                    throw new IOException(
                        $"Its signature '{task.Target.Shown}' already exists.", PendingFile.AlreadyExists);
                using PendingFile output = new(task.Target.Path, overwrite, ownerOnly: false, cancellationToken);
                StreamSink sink = new(output.Stream);
                Waiting.Finish(sink.WriteAsync(signatures[index].ToArray(), Waiting.Blocking(cancellationToken)));
                output.Commit();
                task.End(FileStatus.Done);
            });
        }
        return work.Finish();
    }

    /// <summary>Signs a stream, to its end, and returns the signature.</summary>
    /// <exception cref="CryptographicException">
    /// The key is weak or too small for the padding, or the hash is not supported.
    /// </exception>
    public static byte[] SignStream(
        RsaEngine engine, RsaPrivateKey key, Stream input, HashAlgorithmName hashAlgorithm, SignaturePadding padding,
        IProgress<FileProgress>? progress = null, CancellationToken cancellationToken = default)
    {
        ThrowIfCannotSign(engine, key, hashAlgorithm, padding);
        using RsaBatch hash = RsaBatch.From([HashStream(input, hashAlgorithm, progress, cancellationToken)]);
        using RsaBatch signature = engine.SignHash(key, hash, hashAlgorithm, padding, cancellationToken);
        return signature[0].ToArray();
    }

    /// <summary>
    /// Checks each file against its signature. A file is <see cref="FileStatus.Done"/> only if they match.
    /// </summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    [OverloadResolutionPriority(1)]
    public static IReadOnlyList<FileResult> Verify(
        RsaEngine engine, RsaPublicKey key, IEnumerable<string> paths, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(key);
        return Verify(engine, [key], paths, hashAlgorithm, padding, progress, cancellationToken);
    }

    /// <summary>
    /// Likewise for signatures by any of <paramref name="keys"/>. <see cref="FileResult.Signer"/> says which.
    /// </summary>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    public static IReadOnlyList<FileResult> Verify(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> keys, IEnumerable<string> paths, HashAlgorithmName hashAlgorithm,
        SignaturePadding padding, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        Verifier verifier = new(engine, keys, hashAlgorithm, padding, cancellationToken);
        Worklist work =
            new(SignedFiles.Plan(paths, isVerifying: true), engine.Backend.Threads, progress, cancellationToken);
        foreach (FileTask[] batch in work.Batches(keys.Sum(key => key.BlockSize)))
        {
            byte[][] hashes = HashEach(work, batch, hashAlgorithm);
            Signature[][] signatures = Array.ConvertAll(batch, _ => Array.Empty<Signature>());
            work.ForEach(batch, index =>
            {
                if (batch[index].Output.Kind != EntryKind.File)
                    throw new IOException($"There is no signature file '{batch[index].Target.Shown}'.");
                using FileStream file = batch[index].Target.OpenRead();
                signatures[index] = Signature.Read(file, verifier.Keys);
            });
            foreach ((FileTask task, Verdict verdict) in batch.Zip(verifier.Judge(hashes, signatures)))
            {
                if (verdict.Signer is { } signer)
                    task.EndAsSignedBy(signer);
                else if (verdict.Refusal is { } refusal)
                    task.Fail(refusal);
            }
        }
        return work.Finish();
    }

    /// <summary>
    /// Checks a stream, to its end, against a signature, and returns the one of <paramref name="keys"/> that made it.
    /// </summary>
    /// <exception cref="FileSignatureException">They do not match.</exception>
    /// <exception cref="CryptographicException">The hash is not supported.</exception>
    public static RsaPublicKey VerifyStream(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> keys, Stream input, Stream signature,
        HashAlgorithmName hashAlgorithm, SignaturePadding padding, IProgress<FileProgress>? progress = null,
        CancellationToken cancellationToken = default)
    {
        ArgumentNullException.ThrowIfNull(signature);
        Verifier verifier = new(engine, keys, hashAlgorithm, padding, cancellationToken);
        Signature[] readings = Signature.Read(signature, verifier.Keys);
        Verdict verdict =
            verifier.Judge([HashStream(input, hashAlgorithm, progress, cancellationToken)], [readings])[0];
        return verdict.Signer ?? throw verdict.Refusal!;
    }

    /// <summary>Misuse throws before any file is read.</summary>
    private static void ThrowIfCannotSign(
        RsaEngine engine, RsaPrivateKey key, HashAlgorithmName hashAlgorithm, SignaturePadding padding)
    {
        ArgumentNullException.ThrowIfNull(engine);
        using RsaBatch none = RsaBatch.From([]);
        engine.SignHash(key, none, hashAlgorithm, padding).Dispose();
    }

    /// <summary>The hash of a file that failed is empty, which fails its item.</summary>
    private static byte[][] HashEach(Worklist work, FileTask[] batch, HashAlgorithmName hashAlgorithm)
    {
        byte[][] hashes = [.. batch.Select(_ => Array.Empty<byte>())];
        work.ReadEach(batch, sideBySide: true, step: (index, transfer) =>
        {
            using FileStream input = batch[index].Source.OpenRead();
            hashes[index] = Hash(input, hashAlgorithm, transfer);
        });
        return hashes;
    }

    private static byte[] HashStream(
        Stream input, HashAlgorithmName hashAlgorithm, IProgress<FileProgress>? progress,
        CancellationToken cancellation)
    {
        ArgumentNullException.ThrowIfNull(input);
        ProgressMeter meter = new(progress, ProgressMeter.LengthLeft(input));
        byte[] hash = Hash(input, hashAlgorithm, new(Waiting.Blocking(cancellation), Threads: 1, meter.Add));
        meter.Finish();
        return hash;
    }

    private static byte[] Hash(Stream input, HashAlgorithmName hashAlgorithm, Transfer transfer)
    {
        using IncrementalHash hash = HashFunction.From(hashAlgorithm).Start();
        Waiting.Result(new StreamSource(input).DrainAsync(hash.AppendData, transfer));
        return hash.GetHashAndReset();
    }
}
