using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Files.Signatures;

/// <summary>
/// Tells how a signature was made, from the block that its public key turns it into. Under any other key that block is
/// random, and has neither padding's shape. This only words a refusal: it is far too lax to accept anything.
/// </summary>
internal static class SchemeDetection
{
    /// <summary>Null if the block shows no sign of the key. The hash is null if it is none of ours.</summary>
    public static (bool IsPss, HashAlgorithmName? Hash)? Find(
        RsaPublicKey key, ReadOnlySpan<byte> block, HashAlgorithmName expected)
    {
        if (block is [0, 1, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, ..])
            return (IsPss: false, Pkcs1Hash(block));
        if (block[^1] != 0xBC)
            return null;

        // A wrong hash passes once in a hundred times, with next to no zeros. The right one has more, but for the
        // longest salt.
        HashAlgorithmName? best = null;
        int mostZeros = -1;
        foreach (HashFunction hash in HashFunction.Supported.Prepend(HashFunction.From(expected)))
        {
            int zeros = PssZeros(key, block, hash);
            if (zeros > mostZeros)
                (best, mostZeros) = (hash.Name, zeros);
        }
        return best is null ? null : (IsPss: true, best);
    }

    private static HashAlgorithmName? Pkcs1Hash(ReadOnlySpan<byte> block)
    {
        foreach (HashFunction hash in HashFunction.Supported)
        {
            if (block.Length > hash.Length && block[..^hash.Length].EndsWith(hash.DigestInfoPrefix))
                return hash.Name;
        }
        return null;
    }

    /// <summary>
    /// Unmasked, PSS's data is zeros, a one and the salt. Returns how many zeros, or -1 if no one follows them.
    /// </summary>
    private static int PssZeros(RsaPublicKey key, ReadOnlySpan<byte> block, HashFunction hash)
    {
        int bits = key.KeySize - 1, length = (bits + 7) / 8;
        if (length < hash.Length + 2)
            return -1;
        byte[] data = block[^length..^(hash.Length + 1)].ToArray(), seed = block[^(hash.Length + 1)..^1].ToArray();
        hash.XorMgf1(new Rows(seed, 1, seed.Length), new Rows(data, 1, data.Length));
        data[0] &= (byte)(0xFF >> (8 * length - bits));
        int zeros = data.AsSpan().IndexOfAnyExcept((byte)0);
        return zeros >= 0 && data[zeros] == 1 ? zeros : -1;
    }
}
