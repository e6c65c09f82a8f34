using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa;

/// <summary>PSS (RFC 8017, section 9.1), with a salt length and an MGF1 hash of its own.</summary>
public sealed class PssPadding : SignaturePadding
{
    /// <summary>A salt as long as the hash: the default, and what the framework, JOSE and TLS use.</summary>
    public const int SaltLengthOfHash = -1;

    /// <summary>Verifying accepts a salt of any length. Signing uses the longest that fits.</summary>
    public const int AnySaltLength = -2;

    private const int LeadingZeros = 8;
    private const byte Trailer = 0xbc;

    private readonly int _saltLength;
    private readonly HashFunction? _mgf1;

    /// <summary>Chooses the salt length and the hash for the mask.</summary>
    /// <param name="saltLength">A number of bytes, <see cref="SaltLengthOfHash"/> or <see cref="AnySaltLength"/>.</param>
    /// <param name="mgf1HashAlgorithm">The hash for the mask; by default, the one that hashes the data.</param>
    public PssPadding(int saltLength = SaltLengthOfHash, HashAlgorithmName? mgf1HashAlgorithm = null)
    {
        ArgumentOutOfRangeException.ThrowIfLessThan(saltLength, AnySaltLength);
        (_saltLength, _mgf1) = (saltLength, mgf1HashAlgorithm is { } name ? HashFunction.From(name) : null);
    }

    /// <summary>Whether <paramref name="obj"/> has the same salt length and MGF1 hash.</summary>
    public override bool Equals(object? obj) => obj is PssPadding other && (_saltLength, _mgf1) == (other._saltLength, other._mgf1);

    /// <inheritdoc/>
    public override int GetHashCode() => _saltLength;

    internal override bool Fits(RsaPublicKey key, HashFunction hash) => MaxSaltLength(key, hash) >= Math.Max(SaltLength(key, hash), 0);

    internal override void Encode(RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks)
    {
        using Scratch salts = Scratch.Random(blocks.Count, SaltLength(key, hash));
        Encode(key, hash, digests, salts.Rows, blocks);
    }

    /// <summary>A block is the masked data (zeros, a one and the salt), the salted hash and the trailer.</summary>
    internal void Encode(RsaPublicKey key, HashFunction hash, Rows digests, Rows salts, Rows blocks)
    {
        Rows data = Data(key, hash, blocks), salted = blocks.Columns(^(hash.Length + 1)..^1);
        for (int i = 0; i < blocks.Count; i++)
        {
            blocks[i].Clear();
            (data[i][^(salts.Width + 1)], blocks[i][^1]) = (1, Trailer);
        }
        salts.CopyTo(data.Columns(^salts.Width..));
        HashSalted(hash, digests, salts, salted);
        Mask(key, hash, salted, data);
    }

    internal override void VerifyVarTime(RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks, Span<bool> valid)
    {
        Rows data = Data(key, hash, blocks), salted = blocks.Columns(^(hash.Length + 1)..^1);
        for (int i = 0; i < blocks.Count; i++)
            valid[i] &= blocks[i][0] >> ((key.KeySize - 1) % 8) == 0 && blocks[i][^1] == Trailer;
        Mask(key, hash, salted, data);

        Span<int> saltLengths = stackalloc int[blocks.Count];
        int expected = SaltLength(key, hash);
        for (int i = 0; i < blocks.Count; i++)
        {
            int one = data[i].IndexOfAnyExcept((byte)0), found = data.Width - one - 1;
            valid[i] &= one >= 0 && data[i][one] == 1 && (found == expected || _saltLength == AnySaltLength);
            saltLengths[i] = valid[i] ? found : expected;
        }

        using Scratch recomputed = new(blocks.Count, hash.Length);
        for (int first = 0, run; first < blocks.Count; first += run) // Salts of one length are hashed together.
        {
            int length = saltLengths[first], other = saltLengths[first..].IndexOfAnyExcept(length);
            run = other < 0 ? blocks.Count - first : other;
            HashSalted(hash, digests.Slice(first, run), data.Slice(first, run).Columns(^length..), recomputed.Rows.Slice(first, run));
        }
        for (int i = 0; i < blocks.Count; i++)
            valid[i] &= recomputed.Rows[i].SequenceEqual(salted[i]);
    }

    /// <summary>The encoding is one bit shorter than the modulus, and so sometimes one byte shorter.</summary>
    private static int EncodedLength(RsaPublicKey key) => (key.KeySize - 1 + 7) / 8;

    private static int MaxSaltLength(RsaPublicKey key, HashFunction hash) => EncodedLength(key) - hash.Length - 2;

    private static Rows Data(RsaPublicKey key, HashFunction hash, Rows blocks) => blocks.Columns(^EncodedLength(key)..^(hash.Length + 1));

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

    /// <summary>Masks or unmasks the data, and clears its bits that lie beyond the encoding.</summary>
    private void Mask(RsaPublicKey key, HashFunction hash, Rows seeds, Rows data)
    {
        (_mgf1 ?? hash).Mask(seeds, data);
        byte kept = (byte)(0xff >> (8 * EncodedLength(key) - (key.KeySize - 1)));
        for (int i = 0; i < data.Count; i++)
            data[i][0] &= kept;
    }
}
