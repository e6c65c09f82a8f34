using System.Security.Cryptography;

namespace GpuRsa.Files.Signatures;

/// <summary>The key that made a signature, or why none did.</summary>
internal readonly record struct Verdict(RsaPublicKey? Signer, FileSignatureException? Refusal);

/// <summary>Checks signatures against a list of keys, any one of which may have made each.</summary>
/// <remarks>
/// Each reading of a file's signature is paired with each key that it fits, and all those claims are verified as one
/// batch. A file passes if any of its claims does. All that follows only chooses the words for a refusal.
/// </remarks>
internal sealed class Verifier
{
    private readonly RsaEngine _engine;
    private readonly HashAlgorithmName _hash;
    private readonly SignaturePadding _padding;
    private readonly CancellationToken _cancellation;

    /// <summary>Misuse throws here, before any file is read.</summary>
    public Verifier(
        RsaEngine engine, IReadOnlyList<RsaPublicKey> keys, HashAlgorithmName hash, SignaturePadding padding,
        CancellationToken cancellation)
    {
        ArgumentNullException.ThrowIfNull(engine);
        ArgumentNullException.ThrowIfNull(keys);
        if (keys.Count == 0 || keys.Any(key => key is null))
            throw new ArgumentException("At least one public key is needed, and none may be null.", nameof(keys));
        (_engine, Keys, _hash, _padding, _cancellation) = (engine, [.. keys], hash, padding, cancellation);
        using RsaBatch none = RsaBatch.From([]);
        engine.VerifyHash(Keys[0], none, none, hash, padding, cancellation);
    }

    public RsaPublicKey[] Keys { get; }

    /// <summary>
    /// Takes each file's hash, and the readings of its signature. A file with none gets an empty verdict.
    /// </summary>
    public Verdict[] Judge(byte[][] hashes, Signature[][] signatures)
    {
        Claim[] claims =
        [
            .. from file in Enumerable.Range(0, signatures.Length)
               from reading in signatures[file]
               from key in Keys.Where(reading.Fits)
               select new Claim(file, key, hashes[file], reading.BlockFor(key)),
        ];
        var verdicts = new Verdict[signatures.Length];
        foreach ((Claim claim, bool isValid) in claims.Zip(Verify(claims, _padding)))
        {
            if (isValid && verdicts[claim.File] == default)
                verdicts[claim.File] = new(claim.Key, Refusal: null);
        }

        // Where no key has accepted a signature, the blocks that the keys turn it into may show why.
        Claim[] refused = Array.FindAll(claims, claim => verdicts[claim.File] == default);
        using RsaBatch blocks = RsaBatch.From(refused.Select(claim => claim.Block));
        using RsaBatch opened =
            _engine.ApplyPublic(Array.ConvertAll(refused, claim => claim.Key), blocks, _cancellation);
        foreach ((int i, Claim claim) in refused.Index())
        {
            if (opened.Succeeded(i) && verdicts[claim.File] == default)
                verdicts[claim.File] = new(Signer: null, Explain(claim, opened[i]));
        }
        for (int file = 0; file < verdicts.Length; file++)
        {
            if (verdicts[file] == default && signatures[file].Length > 0)
                verdicts[file] = new(Signer: null, Signature.ByNoneOf(Keys, signatures[file]));
        }
        return verdicts;
    }

    private bool[] Verify(Claim[] claims, SignaturePadding padding)
    {
        using RsaBatch hashes = RsaBatch.From(claims.Select(claim => claim.Hash));
        using RsaBatch blocks = RsaBatch.From(claims.Select(claim => claim.Block));
        return _engine.VerifyHash(
            Array.ConvertAll(claims, claim => claim.Key), hashes, blocks, _hash, padding, _cancellation);
    }

    /// <summary>Null if the signature is not this key's.</summary>
    private FileSignatureException? Explain(Claim claim, ReadOnlySpan<byte> opened)
    {
        if (PaddingDetection.Find(claim.Key, opened, _hash) is not (bool isPss, var madeWith))
            return null;
        if (isPss != (_padding is PssPadding) || madeWith?.Name != _hash)
            return OtherHashOrPadding($"{(isPss ? "pss" : "pkcs1")} padding and {madeWith?.Word ?? "an unknown hash"}");

        PssPadding anySalt = new(PssPadding.AnySaltLength);
        if (isPss && !anySalt.Equals(_padding) && Verify([claim], anySalt)[0])
            return OtherHashOrPadding("another length of salt, or another mask");
        return new(
            FileSignatureProblem.OtherContent,
            "The signature does not match: its key is right, but it is of other content.");
    }

    private static FileSignatureException OtherHashOrPadding(string scheme) =>
        new(FileSignatureProblem.OtherHashOrPadding, $"The signature does not match: it was made with {scheme}.");

    /// <summary>That a block is one key's signature of one file.</summary>
    private sealed record Claim(int File, RsaPublicKey Key, byte[] Hash, byte[] Block);
}
