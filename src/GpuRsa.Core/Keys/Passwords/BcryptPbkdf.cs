using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Passwords;

/// <summary>OpenBSD's bcrypt_pbkdf, which locks OpenSSH keys. Neither the framework nor BouncyCastle has it.</summary>
/// <remarks>
/// It is PBKDF2 with a slow hash in place of HMAC: each 32 bytes of output are the XOR of a chain of hashes, one for
/// each round. The slow hash is bcrypt's. It sets up the cipher Blowfish from the password and the salt, 129 times
/// over, and then encrypts a fixed text. Blowfish's state is 18 subkeys and four tables, or boxes, of 256 words.
/// May leak: as in every bcrypt, the password steers addresses in those tables.
/// </remarks>
internal static class BcryptPbkdf
{
    private const int HashLength = 32, Repeats = 64;
    private const int Subkeys = 18, BoxWords = 256, StateWords = Subkeys + 4 * BoxWords;

    /// <summary>Blowfish starts from the binary digits of π after the point.</summary>
    private static readonly uint[] InitialState = PiWords(StateWords);

    public static byte[] Derive(ReadOnlySpan<byte> password, ReadOnlySpan<byte> salt, int rounds, int length)
    {
        byte[] derived = new byte[length];
        byte[] numberedSalt = [.. salt, 0, 0, 0, 0];
        using WipedBytes passwordHash = new(SHA512.HashData(password));
        using WipedBytes saltHash = new(new byte[SHA512.HashSizeInBytes]);
        using WipedBytes hash = new(new byte[HashLength]);
        int blocks = (length + HashLength - 1) / HashLength;
        for (int block = 0; block < blocks; block++)
        {
            BinaryPrimitives.WriteInt32BigEndian(numberedSalt.AsSpan(salt.Length), block + 1);
            for (int round = 0; round < rounds; round++)
            {
                SHA512.HashData(round == 0 ? numberedSalt : hash.Bytes, saltHash.Bytes);
                Hash(passwordHash.Bytes, saltHash.Bytes, hash.Bytes);
                for (int i = 0, at = block; at < length; i++, at += blocks) // Unlike PBKDF2's, the blocks interleave.
                    derived[at] ^= hash.Bytes[i];
            }
        }
        return derived;
    }

    private static void Hash(ReadOnlySpan<byte> password, ReadOnlySpan<byte> salt, Span<byte> hash)
    {
        Span<uint> state = stackalloc uint[StateWords];
        InitialState.CopyTo(state);
        Expand(state, password, salt);
        for (int i = 0; i < Repeats; i++)
        {
            Expand(state, salt, []);
            Expand(state, password, []);
        }
        ReadOnlySpan<byte> text = "OxychromaticBlowfishSwatDynamite"u8;
        for (int word = 0; word < HashLength / 4; word += 2)
        {
            (uint left, uint right) = (Word(text, word), Word(text, word + 1));
            for (int i = 0; i < Repeats; i++)
                (left, right) = Encrypt(state, left, right);
            BinaryPrimitives.WriteUInt64LittleEndian(hash[(4 * word)..], ((ulong)right << 32) | left);
        }
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(state));
    }

    /// <summary>
    /// Blowfish's key schedule. It XORs the subkeys with the secret, and then replaces the whole state, two words at a
    /// time, with a chain of encryptions under the state so far. The salt, if any, is mixed into each link.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void Expand(Span<uint> state, ReadOnlySpan<byte> secret, ReadOnlySpan<byte> salt)
    {
        for (int i = 0; i < Subkeys; i++)
            state[i] ^= Word(secret, i);
        (uint left, uint right) = (0, 0);
        for (int i = 0; i < StateWords; i += 2)
        {
            if (!salt.IsEmpty)
                (left, right) = (left ^ Word(salt, i), right ^ Word(salt, i + 1));
            (left, right) = Encrypt(state, left, right);
            (state[i], state[i + 1]) = (left, right);
        }
    }

    /// <summary>Each round looks up the bytes of one half in the boxes, and XORs the other half with that.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static (uint Left, uint Right) Encrypt(ReadOnlySpan<uint> state, uint left, uint right)
    {
        ReadOnlySpan<uint> boxes = state.Slice(Subkeys, 4 * BoxWords);
        for (int round = 0; round < Subkeys - 2; round++)
        {
            left ^= state[round];
            uint mixed = boxes[(byte)(left >> 24)];
            mixed += boxes[BoxWords + (byte)(left >> 16)];
            mixed ^= boxes[2 * BoxWords + (byte)(left >> 8)];
            mixed += boxes[3 * BoxWords + (byte)left];
            (left, right) = (right ^ mixed, left);
        }
        return (right ^ state[Subkeys - 1], left ^ state[Subkeys - 2]);
    }

    /// <summary>A big-endian word of bytes that repeat without end.</summary>
    private static uint Word(ReadOnlySpan<byte> bytes, int index) =>
        BinaryPrimitives.ReadUInt32BigEndian(bytes[((4 * index) % bytes.Length)..]);

    /// <summary>
    /// Machin's formula is π = 16·arccot 5 − 4·arccot 239, where arccot x = 1/x − 1/(3x³) + 1/(5x⁵) − …. It is summed
    /// in fixed point, with guard bits that absorb the truncation of some 10,000 terms.
    /// </summary>
    private static uint[] PiWords(int count)
    {
        const int Guard = 64;
        BigInteger ArcCotangent(int x)
        {
            BigInteger sum = 0, power = (BigInteger.One << (32 * count + Guard)) / x;
            for (int divisor = 1; !power.IsZero; divisor += 2, power /= -x * x)
                sum += power / divisor;
            return sum;
        }

        BigInteger pi = (16 * ArcCotangent(5) - 4 * ArcCotangent(239)) >> Guard;
        byte[] fraction = pi.ToByteArray(isUnsigned: true, isBigEndian: true)[1..]; // Drops the 3.
        return [.. Enumerable.Range(0, count).Select(index => Word(fraction, index))];
    }
}
