using System.Collections.Concurrent;
using System.Diagnostics;
using System.Security.Cryptography;
using GpuRsa.Arithmetic;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa;

/// <summary>Writes every byte of the label of row <paramref name="index"/>. Called from many threads at once.</summary>
/// <remarks>Only for a direct call under one key. In any other, a row's index is not that of its item.</remarks>
internal delegate void LabelWriter(int index, Span<byte> label);

/// <summary>OAEP (RFC 8017, section 7.1), with a label and an MGF1 hash of its own.</summary>
public sealed class OaepPadding : EncryptionPadding
{
    // OAEP scrambles a message with a random seed, so that equal messages give different blocks, and so that changing
    // a ciphertext garbles all of its block. Before it is scrambled, a block is
    //
    //     0 | seed | hash of the label | 0 … 0 | 1 | message
    //              |<-------------- data ------------------>|
    //
    // MGF1 stretches any bytes into as many random-looking ones as are asked for. Encoding XORs the data with MGF1 of
    // the seed, and then the seed with MGF1 of that data. Decoding takes the same two steps in the other order.
    //
    // Decoding must not show which of its checks failed. Someone who can tell just whether the first byte was zero can
    // decrypt any ciphertext with a few thousand queries (Manger's attack). So every block goes through the same
    // steps: each check reads all of its bytes and gives a Mask, and the masks are joined into the one verdict that
    // the caller sees. The place of the 1 is used in arithmetic, and never as an address.

    private const byte Separator = 1;

    private static readonly ConcurrentDictionary<HashAlgorithmName, OaepPadding> PlainByHash = new();

    private readonly HashFunction _hash, _mgf1;
    private readonly byte[] _labelHash;
    private readonly (int Length, LabelWriter Write)? _itemLabels;

    /// <summary>Chooses the hashes and the label.</summary>
    /// <param name="hashAlgorithm">The hash of the label, which also sets the length of the seed.</param>
    /// <param name="mgf1HashAlgorithm">
    /// The hash for the masks; <paramref name="hashAlgorithm"/> by default. Java's default is SHA-1.
    /// </param>
    /// <param name="label">Bytes that decryption must be given again. They are not stored in the ciphertext.</param>
    public OaepPadding(
        HashAlgorithmName hashAlgorithm, HashAlgorithmName? mgf1HashAlgorithm = null,
        ReadOnlySpan<byte> label = default)
    {
        (_hash, _mgf1) = (HashFunction.From(hashAlgorithm), HashFunction.From(mgf1HashAlgorithm ?? hashAlgorithm));
        _labelHash = _hash.Hash(label);
    }

    /// <summary>SHA-256, with a label for each item.</summary>
    internal OaepPadding(int labelLength, LabelWriter writeLabel)
    {
        _hash = _mgf1 = HashFunction.Sha256;
        _labelHash = [];
        _itemLabels = (labelLength, writeLabel);
    }

    private protected override int Overhead => 2 * _hash.Length + 2;

    private Range Seed => 1..(1 + _hash.Length);
    private Range Data => (1 + _hash.Length)..;
    private Range LabelHash => (1 + _hash.Length)..(1 + 2 * _hash.Length);

    /// <summary>Whether <paramref name="obj"/> has the same hashes and label.</summary>
    public override bool Equals(object? obj) =>
        obj is OaepPadding other && (_hash, _mgf1, _itemLabels) == (other._hash, other._mgf1, other._itemLabels) &&
        CryptographicOperations.FixedTimeEquals(_labelHash, other._labelHash);

    /// <inheritdoc/>
    public override int GetHashCode()
    {
        HashCode code = new();
        code.AddBytes(_labelHash);
        return code.ToHashCode();
    }

    internal static OaepPadding Plain(HashAlgorithmName hash) => PlainByHash.GetOrAdd(hash, name => new(name));

    internal override void Encode(Items messages, ReadOnlySpan<bool> succeeded, Rows blocks)
    {
        using Scratch seeds = Scratch.Random(blocks.Count, _hash.Length);
        Encode(messages, succeeded, seeds.Rows, blocks);
    }

    internal void Encode(Items messages, ReadOnlySpan<bool> succeeded, Rows seeds, Rows blocks)
    {
        Debug.Assert(seeds.Width == _hash.Length && blocks.Width >= Overhead);
        for (int i = 0; i < blocks.Count; i++)
        {
            ReadOnlySpan<byte> message = succeeded[i] ? messages[i] : [];
            Span<byte> block = blocks[i];
            block.Clear();
            block[^(message.Length + 1)] = Separator;
            message.CopyTo(block[^message.Length..]);
        }
        HashLabels(messages.First, blocks.Columns(LabelHash));
        seeds.CopyTo(blocks.Columns(Seed));
        _mgf1.XorMgf1(blocks.Columns(Seed), blocks.Columns(Data));
        _mgf1.XorMgf1(blocks.Columns(Data), blocks.Columns(Seed));
    }

    internal override void Decode(
        ReadOnlySpan<WorkKey> keys, Items ciphertexts, Rows blocks, Rows slots, Span<int> lengths, Span<bool> succeeded)
    {
        Debug.Assert(slots.Width == blocks.Width - Overhead);
        _mgf1.XorMgf1(blocks.Columns(Data), blocks.Columns(Seed));
        _mgf1.XorMgf1(blocks.Columns(Seed), blocks.Columns(Data));

        // The seeds have done their work, and their place is just the size for the hashes that the labels should have.
        Rows expectedLabelHashes = blocks.Columns(Seed);
        HashLabels(ciphertexts.First, expectedLabelHashes);
        for (int i = 0; i < blocks.Count; i++)
        {
            ReadOnlySpan<byte> block = blocks[i], padded = block[LabelHash.End..];
            uint separatorAt = SecretBytes.IndexOf(padded, Separator);
            Mask startsWithZero = Mask.IsZero(block[0]);
            Mask hasOurLabel = SecretBytes.Equal(expectedLabelHashes[i], block[LabelHash]);
            Mask hasSeparator = Mask.Less(separatorAt, (uint)padded.Length);
            Mask onlyZerosBefore = Mask.Equal(separatorAt, SecretBytes.IndexOfNonZero(padded));
            Mask valid = startsWithZero & hasOurLabel & hasSeparator & onlyZerosBefore;

            // The longest message starts at padded[1], so copying from there takes in a message of any length.
            slots[i].Clear();
            SecretBytes.CopyIf(valid, padded[1..], slots[i]);
            lengths[i] = (int)valid.Select((uint)slots.Width - separatorAt, 0);
            SecretBytes.KeepIf(valid, ref succeeded[i]);
        }
    }

    /// <summary>Writes the hash of each item's label, from the item numbered <paramref name="first"/> on.</summary>
    private void HashLabels(int first, Rows digests)
    {
        if (_itemLabels is not (int length, LabelWriter write))
        {
            digests.Fill(_labelHash);
            return;
        }
        using Scratch labels = new(digests.Count, length);
        for (int i = 0; i < digests.Count; i++)
            write(first + i, labels.Rows[i]);
        _hash.Hash(labels.Rows, digests);
    }
}
