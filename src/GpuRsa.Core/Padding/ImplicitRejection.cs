using System.Buffers.Binary;
using System.Diagnostics;
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Arithmetic;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Padding;

/// <summary>
/// The synthetic messages that badly padded PKCS #1 v1.5 blocks decrypt to (draft-irtf-cfrg-rsa-guidance).
/// </summary>
/// <remarks>
/// A synthetic message must pass for a real one. So it is the same each time that its ciphertext is decrypted, and
/// nobody without the private key can predict it. It must also match other libraries' byte for byte, or comparing two
/// servers that share a key would show which ciphertexts were bad. There are three steps:
/// <list type="number">
/// <item>The ciphertext's own secret is its HMAC under the SHA-256 of the private exponent.</item>
/// <item>That secret is expanded into a block of bytes, and into 128 candidates for a length.</item>
/// <item>The last candidate that a message could have is the length, and the message is the end of the block.</item>
/// </list>
/// The hashes run over fixed lengths, and every candidate is read, so no branch or address depends on a secret.
/// </remarks>
internal static class ImplicitRejection
{
    private const int HashLength = SHA256.HashSizeInBytes, HashBlockLength = 64, LengthCandidates = 128;
    private const byte InnerPad = 0x36, OuterPad = 0x5c;

    /// <summary>
    /// Fills each slot, whose last <paramref name="lengths"/> bytes are the message. May leak: nothing.
    /// </summary>
    public static void Synthesize(ReadOnlySpan<WorkKey> rsaKeys, Items ciphertexts, Rows slots, Span<int> lengths)
    {
        int count = slots.Count, blockSize = rsaKeys[0].Public.BlockSize;
        using Scratch secrets = new(count, HashLength);
        using Scratch blocks = new(count, blockSize);
        using Scratch candidates = new(count, LengthCandidates * sizeof(ushort));

        HashPrivateExponents(rsaKeys, secrets.Rows);
        for (int i = 0; i < count; i++)
            ciphertexts[i].TryCopyTo(blocks.Rows[i]); // One that is too long has already failed.
        Hmac(secrets.Rows, blocks.Rows, secrets.Rows);

        Expand(secrets.Rows, "message"u8, blocks.Rows);
        blocks.Rows.Columns(^slots.Width..).CopyTo(slots);

        Expand(secrets.Rows, "length"u8, candidates.Rows);
        for (int i = 0; i < count; i++)
            lengths[i] = ChooseLength(candidates.Rows[i], longest: slots.Width);
    }

    /// <summary>Neighbours usually share a key, and then its hash is copied. Which key an item has is public.</summary>
    private static void HashPrivateExponents(ReadOnlySpan<WorkKey> rsaKeys, Rows digests)
    {
        for (int i = 0; i < digests.Count; i++)
        {
            if (i > 0 && rsaKeys[i] == rsaKeys[i - 1])
                digests[i - 1].CopyTo(digests[i]);
            else
                SHA256.HashData(rsaKeys[i].Secret!.D, digests[i]);
        }
    }

    /// <summary>
    /// Picks a uniform length from 0 to <paramref name="longest"/>. Each candidate is cut to as many bits as the limit
    /// has, so it fits at least half of the time, and the chance that none does is at most 2^−128.
    /// </summary>
    private static int ChooseLength(ReadOnlySpan<byte> candidates, int longest)
    {
        uint limit = (uint)longest + 1;
        uint keptBits = uint.MaxValue >> BitOperations.LeadingZeroCount(limit);
        uint length = 0;
        for (; !candidates.IsEmpty; candidates = candidates[sizeof(ushort)..])
        {
            uint candidate = BinaryPrimitives.ReadUInt16BigEndian(candidates) & keptBits;
            length = Mask.Less(candidate, limit).Select(candidate, length);
        }
        return (int)length;
    }

    /// <summary>
    /// The draft's pseudorandom function. Each 32 bytes of an output are the HMAC of
    /// <c>counter | label | the output's length in bits</c>, where both numbers take two bytes.
    /// </summary>
    private static void Expand(Rows secrets, ReadOnlySpan<byte> label, Rows outputs)
    {
        Debug.Assert(8 * outputs.Width <= ushort.MaxValue);
        using Scratch inputs = new(secrets.Count, sizeof(ushort) + label.Length + sizeof(ushort));
        using Scratch macs = new(secrets.Count, HashLength);
        Span<byte> input = inputs.Rows[0];
        label.CopyTo(input[sizeof(ushort)..]);
        BinaryPrimitives.WriteUInt16BigEndian(input[^sizeof(ushort)..], (ushort)(8 * outputs.Width));
        for (int at = 0; at < outputs.Width; at += HashLength)
        {
            BinaryPrimitives.WriteUInt16BigEndian(input, (ushort)(at / HashLength));
            inputs.Rows.Fill(input);
            Hmac(secrets, inputs.Rows, macs.Rows);
            int wanted = Math.Min(HashLength, outputs.Width - at);
            macs.Rows.Columns(..wanted).CopyTo(outputs.Columns(at..));
        }
    }

    /// <summary>
    /// HMAC-SHA-256 (RFC 2104), which is <c>hash(secret ^ OuterPad | hash(secret ^ InnerPad | message))</c>. It is
    /// spelled out so that the rows are hashed side by side. The results may replace the secrets.
    /// </summary>
    private static void Hmac(Rows secrets, Rows messages, Rows macs)
    {
        using Scratch inner = new(secrets.Count, HashBlockLength + messages.Width);
        using Scratch outer = new(secrets.Count, HashBlockLength + HashLength);
        PadSecrets(secrets, InnerPad, inner.Rows);
        PadSecrets(secrets, OuterPad, outer.Rows);
        messages.CopyTo(inner.Rows.Columns(HashBlockLength..));
        HashFunction.Sha256.Hash(inner.Rows, outer.Rows.Columns(HashBlockLength..));
        HashFunction.Sha256.Hash(outer.Rows, macs);
    }

    /// <summary>Starts each row with its secret, filled with zeros to 64 bytes and XORed with the pad.</summary>
    private static void PadSecrets(Rows secrets, byte pad, Rows zeroed)
    {
        secrets.CopyTo(zeroed);
        for (int i = 0; i < secrets.Count; i++)
        {
            for (Span<byte> rest = zeroed[i][..HashBlockLength]; !rest.IsEmpty; rest = rest[Vector<byte>.Count..])
                (new Vector<byte>(rest) ^ new Vector<byte>(pad)).CopyTo(rest);
        }
    }
}
