using System.Security.Cryptography;
using GpuRsa.Buffers;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Files.Signatures;

/// <summary>
/// Tells how a signature was made, from the block that its public key turns it into. Under any other key that block is
/// random, and has neither padding's shape. This only words a refusal: it is far too lax to accept anything.
/// </summary>
internal static class PaddingDetection
{
    /// <summary>Null if the block shows no sign of the key. The hash is null if it is none of ours.</summary>
    public static (bool IsPss, HashFunction? Hash)? Find(
        RsaPublicKey key, ReadOnlySpan<byte> block, HashAlgorithmName expected)
    {
        // PKCS #1 v1.5 starts with 00 01 and at least eight bytes of FF. PSS ends with BC.
        if (block is [0, 1, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, ..])
            return (IsPss: false, Pkcs1Hash(block));
        if (block[^1] != 0xBC)
            return null;

        // Unmasked by a wrong hash, the data is random. About once in a hundred times it still starts with a one, or
        // with a zero and a one. So the hash that shows the most zeros wins. The longest salt leaves no zeros at all,
        // so the expected hash is tried first, and wins a tie.
        HashFunction? best = null;
        int mostZeros = -1;
        foreach (HashFunction hash in HashFunction.Supported.Prepend(HashFunction.From(expected)))
        {
            int zeros = PssZeros(key, block, hash);
            if (zeros > mostZeros)
                (best, mostZeros) = (hash, zeros);
        }
        return best is null ? null : (IsPss: true, best);
    }

    private static HashFunction? Pkcs1Hash(ReadOnlySpan<byte> block)
    {
        foreach (HashFunction hash in HashFunction.Supported)
        {
            if (block.Length > hash.Length && block[..^hash.Length].EndsWith(hash.DigestInfoPrefix))
                return hash;
        }
        return null;
    }

    /// <summary>
    /// Unmasked, PSS's data is zeros, a one and the salt. Returns how many zeros, or -1 if no one follows them.
    /// </summary>
    private static int PssZeros(RsaPublicKey key, ReadOnlySpan<byte> block, HashFunction hash)
    {
        // The encoding has one bit fewer than the modulus. It is the masked data, the mask's seed and a last byte.
        int bits = key.KeySize - 1;
        int length = (bits + 7) / 8;
        if (length < hash.Length + 2)
            return -1;
        ReadOnlySpan<byte> dataAndSeed = block[^length..^1];
        byte[] data = dataAndSeed[..^hash.Length].ToArray();
        byte[] seed = dataAndSeed[^hash.Length..].ToArray();

        hash.XorMgf1(new Rows(seed, 1, seed.Length), new Rows(data, 1, data.Length));
        int spareBits = 8 * length - bits;
        data[0] &= (byte)(0xFF >> spareBits);
        int zeros = data.AsSpan().IndexOfAnyExcept((byte)0);
        return zeros >= 0 && data[zeros] == 1 ? zeros : -1;
    }
}
