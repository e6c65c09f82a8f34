using System.Buffers.Binary;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using static System.Numerics.BitOperations;

namespace GpuRsa.Keys.Passwords;

/// <summary>Unkeyed BLAKE2b (RFC 7693), which <see cref="Argon2"/> needs and the framework lacks.</summary>
internal static class Blake2b
{
    public const int LongestHash = 64;
    private const int Block = 128, Rounds = 12;

    private static ReadOnlySpan<ulong> Initial =>
    [
        0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
        0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
    ];

    /// <summary>The order in which each round takes the message's words, a hex digit for each from the top.</summary>
    private static ReadOnlySpan<ulong> Schedule =>
    [
        0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8, 0x905724afe1bc683d,
        0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0,
    ];

    /// <summary>The four words that a round's step mixes: each column of the 4 × 4 state, then each diagonal.</summary>
    public static (int A, int B, int C, int D) Quartet(int step)
    {
        int a = step % 4, slant = step / 4;
        return (a, 4 + (a + slant) % 4, 8 + (a + 2 * slant) % 4, 12 + (a + 3 * slant) % 4);
    }

    /// <summary>The hash is as long as <paramref name="hash"/>, which may overlap the message.</summary>
    public static void Hash(ReadOnlySpan<byte> message, Span<byte> hash)
    {
        Span<ulong> state = [.. Initial];
        Span<byte> block = stackalloc byte[Block];
        state[0] ^= 0x01010000 | (uint)hash.Length;
        int done = 0;
        do
        {
            int length = Math.Min(Block, message.Length - done);
            block.Clear();
            message.Slice(done, length).CopyTo(block);
            done += length;
            Compress(state, block, done, isLast: done == message.Length);
        } while (done < message.Length);

        for (int i = 0; i < hash.Length; i++)
            hash[i] = (byte)(state[i / 8] >> 8 * (i % 8));
        CryptographicOperations.ZeroMemory(block);
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(state));
    }

    private static void Compress(Span<ulong> state, ReadOnlySpan<byte> block, int counted, bool isLast)
    {
        Span<ulong> v = [.. state, .. Initial];
        v[12] ^= (ulong)counted;
        v[14] ^= isLast ? ulong.MaxValue : 0;
        for (int half = 0; half < 16 * Rounds; half++)
        {
            (int a, int b, int c, int d) = Quartet(half / 2 % 8);
            int word = (int)(Schedule[half / 16 % Schedule.Length] >> 60 - 4 * (half % 16)) & 15;
            v[a] += v[b] + BinaryPrimitives.ReadUInt64LittleEndian(block[(8 * word)..]);
            v[d] = RotateRight(v[d] ^ v[a], half % 2 == 0 ? 32 : 16);
            v[c] += v[d];
            v[b] = RotateRight(v[b] ^ v[c], half % 2 == 0 ? 24 : 63);
        }
        for (int i = 0; i < state.Length; i++)
            state[i] ^= v[i] ^ v[i + 8];
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(v));
    }
}
