using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Padding;

/// <summary>EMSA-PKCS1-v1_5 (RFC 8017, section 9.2). A block is 0, 1, at least eight bytes of 0xff, 0 and a DigestInfo.</summary>
internal sealed class Pkcs1Signature : SignaturePadding
{
    internal override bool Fits(RsaPublicKey key, HashFunction hash) => key.BlockSize >= 11 + hash.DigestInfoPrefix.Length + hash.Length;

    internal override void Encode(RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks)
    {
        Span<byte> head = blocks[0][..^hash.Length];
        WriteHead(hash, head);
        blocks.Fill(head);
        digests.CopyTo(blocks.Columns(^hash.Length..));
    }

    /// <summary>Compares with the one right encoding. Parsing the block instead is how signatures get forged.</summary>
    internal override void VerifyVarTime(RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks, Span<bool> valid)
    {
        Span<byte> head = stackalloc byte[blocks.Width - hash.Length];
        WriteHead(hash, head);
        for (int i = 0; i < blocks.Count; i++)
            valid[i] &= blocks[i].StartsWith(head) && blocks[i].EndsWith(digests[i]);
    }

    private static void WriteHead(HashFunction hash, Span<byte> head)
    {
        ReadOnlySpan<byte> prefix = hash.DigestInfoPrefix;
        head.Fill(0xff);
        (head[0], head[1], head[^(prefix.Length + 1)]) = (0, 1, 0);
        prefix.CopyTo(head[^prefix.Length..]);
    }
}
