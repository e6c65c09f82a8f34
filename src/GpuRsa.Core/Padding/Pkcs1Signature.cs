using System.Diagnostics;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Padding;

/// <summary>PKCS #1 v1.5 padding for signatures (RFC 8017, section 9.2).</summary>
/// <remarks>
/// A block is <c>0 | 1 | filler | 0 | DigestInfo prefix | digest</c>, where the filler is at least eight bytes of 0xff
/// and the prefix names the hash. Nothing is random, so all that comes before the digest, the head, is the same in
/// every block. Encoding only copies, so its time does not depend on the digest.
/// </remarks>
internal sealed class Pkcs1Signature : SignaturePadding
{
    private const int HeaderLength = 2, MinFillerLength = 8, Overhead = HeaderLength + MinFillerLength + 1;
    private const byte BlockType = 1, Filler = 0xff, Separator = 0;

    internal override bool Fits(RsaPublicKey key, HashFunction hash) =>
        key.BlockSize >= Overhead + hash.DigestInfoPrefix.Length + hash.Length;

    internal override void Encode(RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks)
    {
        Debug.Assert(Fits(key, hash));
        Span<byte> head = blocks[0][..^hash.Length];
        WriteHead(hash, head);
        blocks.Fill(head);
        digests.CopyTo(blocks.Columns(^hash.Length..));
    }

    /// <summary>
    /// Compares each block with the one right encoding. A parser might pass over some bytes, and under a small exponent
    /// a forger can choose those so that the block is an exact power.
    /// </summary>
    internal override void VerifyVarTime(
        RsaPublicKey key, HashFunction hash, Rows digests, Rows blocks, Span<bool> valid)
    {
        Debug.Assert(Fits(key, hash) && digests.Width == hash.Length);
        Span<byte> head = stackalloc byte[blocks.Width - hash.Length];
        WriteHead(hash, head);
        for (int i = 0; i < blocks.Count; i++)
            valid[i] &= blocks[i].StartsWith(head) && blocks[i].EndsWith(digests[i]);
    }

    private static void WriteHead(HashFunction hash, Span<byte> head)
    {
        int separatorAt = head.Length - hash.DigestInfoPrefix.Length - 1;
        head[0] = 0;
        head[1] = BlockType;
        head[HeaderLength..separatorAt].Fill(Filler);
        head[separatorAt] = Separator;
        hash.DigestInfoPrefix.CopyTo(head[(separatorAt + 1)..]);
    }
}
