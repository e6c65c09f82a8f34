using System.Buffers.Binary;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using static System.Numerics.BitOperations;

namespace GpuRsa.Keys.Passwords;

/// <summary>Unkeyed BLAKE2b (RFC 7693), which <see cref="Argon2"/> needs and the framework lacks.</summary>
/// <remarks>
/// A state of eight words takes in the message 128 bytes at a time. For each such block, the state and eight constants
/// form a 4 × 4 square. Twelve rounds mix its columns and then its diagonals, adding in the block's words in an order
/// that changes with the round. Both halves of the square are then XORed into the state.
/// </remarks>
internal static class Blake2b
{
    public const int LongestHash = 64;
    private const int BlockLength = 128, Rounds = 12;

    /// <summary>The parameters that say "no tree, and no key". The hash's length goes in the low byte.</summary>
    private const uint PlainHashing = 0x01010000;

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

    /// <summary>The hash is as long as <paramref name="hash"/>, which may overlap the message.</summary>
    public static void Hash(ReadOnlySpan<byte> message, Span<byte> hash)
    {
        Debug.Assert(hash.Length is > 0 and <= LongestHash);
        Span<ulong> state = [.. Initial];
        Span<byte> block = stackalloc byte[BlockLength];
        state[0] ^= PlainHashing | (uint)hash.Length;
        int done = 0;
        do
        {
            int length = Math.Min(BlockLength, message.Length - done);
            block.Clear();
            message.Slice(done, length).CopyTo(block);
            done += length;
            Compress(state, block, done, isLast: done == message.Length);
        } while (done < message.Length);

        for (int i = 0; i < hash.Length; i++)
            hash[i] = (byte)(state[i / 8] >> (8 * (i % 8)));
        CryptographicOperations.ZeroMemory(block);
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(state));
    }

    private static void Compress(Span<ulong> state, ReadOnlySpan<byte> block, int bytesSoFar, bool isLast)
    {
        Span<ulong> square = [.. state, .. Initial];
        square[12] ^= (ulong)bytesSoFar;
        square[14] ^= isLast ? ulong.MaxValue : 0;
        for (int round = 0; round < Rounds; round++)
        {
            ulong order = Schedule[round % Schedule.Length];
            for (int slant = 0; slant < 2; slant++) // A column has none, and a diagonal has one.
            {
                for (int a = 0; a < 4; a++)
                {
                    int b = 4 + (a + slant) % 4;
                    int c = 8 + (a + 2 * slant) % 4;
                    int d = 12 + (a + 3 * slant) % 4;
                    ulong x = NextWord(block, ref order);
                    ulong y = NextWord(block, ref order);
                    Mix(ref square[a], ref square[b], ref square[c], ref square[d], x, y);
                }
            }
        }
        for (int i = 0; i < state.Length; i++)
            state[i] ^= square[i] ^ square[i + state.Length];
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(square));
    }

    /// <summary>Takes the top hex digit off <paramref name="order"/>, and reads the word of that number.</summary>
    private static ulong NextWord(ReadOnlySpan<byte> block, ref ulong order)
    {
        int index = (int)(order >> 60);
        order <<= 4;
        return BinaryPrimitives.ReadUInt64LittleEndian(block[(index * sizeof(ulong))..]);
    }

    private static void Mix(ref ulong a, ref ulong b, ref ulong c, ref ulong d, ulong x, ulong y)
    {
        a += b + x;
        d = RotateRight(d ^ a, 32);
        c += d;
        b = RotateRight(b ^ c, 24);
        a += b + y;
        d = RotateRight(d ^ a, 16);
        c += d;
        b = RotateRight(b ^ c, 63);
    }
}
