using System.Diagnostics;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa;

/// <summary>PSS (RFC 8017, section 9.1), with a salt length and an MGF1 hash of its own.</summary>
public sealed class PssPadding : SignaturePadding
{
    // PSS signs the hash of a digest and a random salt, and carries the salt along so that a verifier can repeat that
    // hash. A block is
    //
    //     0 … 0 | 1 | salt | salted hash | 0xbc        salted hash = hash(eight zeros | digest | salt)
    //     |<--- data ----->|
    //
    // and the data is then XORed with MGF1 of the salted hash, which stretches that hash to the data's length. To be
    // below the modulus, the encoding has one bit fewer than it: any higher bits of the block are zero.
    //
    // Encoding only copies, hashes and XORs at places that the lengths fix, so its time shows nothing of the digest or
    // the salt. A blind signer's client needs that. Verifying undoes the XOR, finds the salt, and repeats the hash.

    /// <summary>A salt as long as the hash: the default, and what the framework, JOSE and TLS use.</summary>
    public const int SaltLengthOfHash = -1;

    /// <summary>Verifying accepts a salt of any length. Signing uses the longest that fits.</summary>
    public const int AnySaltLength = -2;

    private const int LeadingZeros = 8;
    private const byte Separator = 1, Trailer = 0xbc;

    private readonly int _saltLength;
    private readonly HashFunction? _mgf1;

    /// <summary>Chooses the salt length and the hash for the mask.</summary>
    /// <param name="saltLength">
    /// A number of bytes, <see cref="SaltLengthOfHash"/> or <see cref="AnySaltLength"/>.
    /// </param>
    /// <param name="mgf1HashAlgorithm">The hash for the mask; by default, the one that hashes the data.</param>
    public PssPadding(int saltLength = SaltLengthOfHash, HashAlgorithmName? mgf1HashAlgorithm = null)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(saltLength, AnySaltLength);
        _saltLength = saltLength;
        _mgf1 = mgf1HashAlgorithm is { } name ? HashFunction.From(name) : null;
    }

    /// <summary>Whether <paramref name="obj"/> has the same salt length and MGF1 hash.</summary>
    public override bool Equals(object? obj) =>
        obj is PssPadding other && (_saltLength, _mgf1) == (other._saltLength, other._mgf1);

    /// <inheritdoc/>
    public override int GetHashCode() => _saltLength;

    internal override bool Fits(RsaPublicKey key, HashFunction hash)
    {
        int room = MaxSaltLength(key, hash);
        return room >= 0 && room >= SaltLength(key, hash);
    }

    internal override void Encode(RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks)
    {
        using Scratch salts = Scratch.Random(blocks.Count, SaltLength(key, hash));
        Encode(key, hash, digests, salts.Rows, blocks);
    }

    internal void Encode(RsaPublicKey key, HashFunction hash, Rows digests, Rows salts, Rows blocks)
    {
        Debug.Assert(digests.Width == hash.Length && salts.Width <= MaxSaltLength(key, hash));
        Rows data = Data(key, hash, blocks), saltedHashes = SaltedHashes(hash, blocks);
        for (int i = 0; i < blocks.Count; i++)
        {
            blocks[i].Clear();
            data[i][^(salts.Width + 1)] = Separator;
            blocks[i][^1] = Trailer;
        }
        salts.CopyTo(data.Columns(^salts.Width..));
        HashSalted(hash, digests, salts, saltedHashes);
        XorData(key, hash, saltedHashes, data);
    }

    internal override void VerifyVarTime(
        RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks, Span<bool> valid)
    {
        Debug.Assert(Fits(key, hash) && digests.Width == hash.Length);
        Rows data = Data(key, hash, blocks), saltedHashes = SaltedHashes(hash, blocks);
        int encodedBitsInFirstByte = EncodedBits(key) % 8;
        for (int i = 0; i < blocks.Count; i++)
        {
            int higherBits = blocks[i][0] >> encodedBitsInFirstByte;
            valid[i] &= higherBits == 0 && blocks[i][^1] == Trailer;
        }
        XorData(key, hash, saltedHashes, data);

        Span<int> saltLengths = stackalloc int[blocks.Count];
        int expectedLength = SaltLength(key, hash);
        for (int i = 0; i < blocks.Count; i++)
        {
            int separatorAt = data[i].IndexOfAnyExcept((byte)0);
            int foundLength = data.Width - separatorAt - 1;
            valid[i] &= separatorAt >= 0 && data[i][separatorAt] == Separator;
            valid[i] &= foundLength == expectedLength || _saltLength == AnySaltLength;
            saltLengths[i] = valid[i] ? foundLength : expectedLength; // An invalid block must not break up a run.
        }

        using Scratch recomputed = new(blocks.Count, hash.Length);
        HashSaltedInRuns(hash, digests, data, saltLengths, recomputed.Rows);
        for (int i = 0; i < blocks.Count; i++)
            valid[i] &= recomputed.Rows[i].SequenceEqual(saltedHashes[i]);
    }

    private static int EncodedBits(RsaPublicKey key) => key.KeySize - 1;

    /// <summary>One byte less than a block, where the modulus has only one bit in its first byte.</summary>
    private static int EncodedLength(RsaPublicKey key) => (EncodedBits(key) + 7) / 8;

    /// <summary>What the salted hash, the separator and the trailer leave.</summary>
    private static int MaxSaltLength(RsaPublicKey key, HashFunction hash) => EncodedLength(key) - hash.Length - 2;

    private static Rows Data(RsaPublicKey key, HashFunction hash, Rows blocks) =>
        blocks.Columns(^EncodedLength(key)..^(hash.Length + 1));

    private static Rows SaltedHashes(HashFunction hash, Rows blocks) => blocks.Columns(^(hash.Length + 1)..^1);

    /// <summary>Rows have one width, so each run of neighbours whose salts are equally long is hashed apart.</summary>
    private static void HashSaltedInRuns(
        HashFunction hash, Rows digests, Rows data, scoped ReadOnlySpan<int> saltLengths, Rows results)
    {
        for (int first = 0; first < data.Count;)
        {
            int saltLength = saltLengths[first];
            int untilChange = saltLengths[first..].IndexOfAnyExcept(saltLength);
            int count = untilChange < 0 ? data.Count - first : untilChange;
            Rows salts = data.Slice(first, count).Columns(^saltLength..);
            HashSalted(hash, digests.Slice(first, count), salts, results.Slice(first, count));
            first += count;
        }
    }

    private static void HashSalted(HashFunction hash, Rows digests, Rows salts, Rows results)
    {
        using Scratch inputs = new(digests.Count, LeadingZeros + hash.Length + salts.Width);
        digests.CopyTo(inputs.Rows.Columns(LeadingZeros..));
        salts.CopyTo(inputs.Rows.Columns(^salts.Width..));
        hash.Hash(inputs.Rows, results);
    }

    private int SaltLength(RsaPublicKey key, HashFunction hash) => _saltLength switch
    {
        SaltLengthOfHash => hash.Length,
        AnySaltLength => MaxSaltLength(key, hash),
        _ => _saltLength,
    };

    /// <summary>Scrambles or unscrambles the data, and clears its bits that lie above the encoding.</summary>
    private void XorData(RsaPublicKey key, HashFunction hash, Rows saltedHashes, Rows data)
    {
        (_mgf1 ?? hash).XorMgf1(saltedHashes, data);
        int spareBits = 8 * EncodedLength(key) - EncodedBits(key);
        byte keptBits = (byte)(0xff >> spareBits);
        for (int i = 0; i < data.Count; i++)
            data[i][0] &= keptBits;
    }
}
