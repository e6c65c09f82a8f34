using System.Buffers.Binary;
using System.Diagnostics;
using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Padding.Hashing;

// What paddings need of a hash, for a whole batch at once. Only SHA-256, the usual choice, has code of our own for
// batches of short messages: see Sha256Lanes.
internal sealed partial class HashFunction
{
    private byte[]? _digestInfoPrefix;

    /// <summary>The DER that names this hash in a PKCS #1 v1.5 signature, where it comes before the digest.</summary>
    public ReadOnlySpan<byte> DigestInfoPrefix => _digestInfoPrefix ??= EncodeDigestInfo(new byte[Length])[..^Length];

    public void Hash<TMessages>(TMessages messages, Rows digests) where TMessages : IMessages, allows ref struct
    {
        Debug.Assert(digests.Width >= Length);
        if (this == Sha256 && Sha256Lanes.TryHash(messages, digests))
            return;

        // Reusing one hash object costs less for each message than the one-shot call does.
        using IncrementalHash hash = Start();
        for (int i = 0; i < messages.Count; i++)
        {
            hash.AppendData(messages[i]);
            hash.GetHashAndReset(digests[i]);
        }
    }

    /// <summary>
    /// XORs each target with MGF1 of its seed (RFC 8017, B.2.1). That is <c>hash(seed | 0) | hash(seed | 1) | …</c>,
    /// with a counter of four bytes, cut to the target's length.
    /// </summary>
    public void XorMgf1(Rows seeds, Rows targets)
    {
        Debug.Assert(seeds.Count == targets.Count);
        if (this == Sha256 && Sha256Lanes.TryXorMgf1(seeds, targets))
            return;
        using Scratch scratch = new(1, seeds.Width + sizeof(int) + Length);
        using IncrementalHash hash = Start();
        Span<byte> input = scratch.Bytes[..^Length], digest = scratch.Bytes[^Length..];
        for (int i = 0; i < seeds.Count; i++)
        {
            seeds[i].CopyTo(input);
            Span<byte> target = targets[i];
            for (int at = 0; at < target.Length; at += Length)
            {
                BinaryPrimitives.WriteInt32BigEndian(input[seeds.Width..], at / Length);
                hash.AppendData(input);
                hash.GetHashAndReset(digest);
                SecretBytes.Xor(digest, target[at..]);
            }
        }
    }

    private byte[] EncodeDigestInfo(byte[] digest)
    {
        AsnWriter writer = new(AsnEncodingRules.DER);
        using (writer.PushSequence())
        {
            using (writer.PushSequence())
            {
                writer.WriteObjectIdentifier(Oid);
                writer.WriteNull();
            }
            writer.WriteOctetString(digest);
        }
        return writer.Encode();
    }
}
