using System.Buffers.Binary;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using GpuRsa.Buffers;
using static System.Numerics.BitOperations;

namespace GpuRsa.Keys.Passwords;

/// <summary>The values are those that the first hash takes in.</summary>
internal enum Argon2Kind { Argon2d, Argon2i, Argon2id }

/// <summary>Argon2, version 0x13 (RFC 9106), which locks PuTTY's keys. In all but Argon2i the password steers addresses.</summary>
/// <param name="Kind">How blocks are chosen.</param>
/// <param name="Kibibytes">The memory, at least 8 for each lane.</param>
/// <param name="Passes">Over that memory.</param>
/// <param name="Lanes">They are filled in turn, on one thread.</param>
internal readonly record struct Argon2(Argon2Kind Kind, int Kibibytes, int Passes, int Lanes)
{
    private const int Version = 0x13, Words = 128, Slices = 4;

    private int Segment => Kibibytes / (Slices * Lanes);

    private int Columns => Slices * Segment;

    public byte[] Derive(ReadOnlySpan<byte> password, ReadOnlySpan<byte> salt, int length)
    {
        using WipedBytes input = new([.. Le(Lanes, length, Kibibytes, Passes, Version, (int)Kind, password.Length), .. password, .. Le(salt.Length), .. salt, .. Le(0, 0)]);
        using WipedBytes seed = new(new byte[Blake2b.LongestHash + 8]), bytes = new(new byte[Lanes * Columns * Words * sizeof(ulong)]);
        Span<ulong> memory = MemoryMarshal.Cast<byte, ulong>(bytes.Bytes.AsSpan());
        Blake2b.Hash(input.Bytes, seed.Bytes.AsSpan(0, Blake2b.LongestHash));
        for (int i = 0; i < 2 * Lanes; i++)
        {
            Le(i % 2, i / 2).CopyTo(seed.Bytes, Blake2b.LongestHash);
            Stretch(seed.Bytes, MemoryMarshal.AsBytes(Block(memory, i / 2, i % 2)));
            SwapIfBigEndian(Block(memory, i / 2, i % 2));
        }

        for (int i = 0; i < Passes * Slices * Lanes; i++)
            FillSegment(memory, pass: i / Lanes / Slices, slice: i / Lanes % Slices, lane: i % Lanes);

        Span<ulong> last = Block(memory, 0, Columns - 1);
        for (int i = Words; i < Lanes * Words; i++)
            last[i % Words] ^= Block(memory, i / Words, Columns - 1)[i % Words];
        SwapIfBigEndian(last);
        byte[] key = new byte[length];
        Stretch(MemoryMarshal.AsBytes(last), key);
        return key;
    }

    private Span<ulong> Block(Span<ulong> memory, int lane, int column) => memory.Slice((lane * Columns + column) * Words, Words);

    private void FillSegment(Span<ulong> memory, int pass, int slice, int lane)
    {
        bool isFirst = pass == 0 && slice == 0, isIndependent = Kind == Argon2Kind.Argon2i || (Kind == Argon2Kind.Argon2id && pass == 0 && slice < 2);
        Span<ulong> scratch = stackalloc ulong[Words], choices = stackalloc ulong[Words];
        for (int first = isFirst ? 2 : 0, index = first; index < Segment; index++)
        {
            if (isIndependent && (index == first || index % Words == 0))
                Choose(choices, scratch, [pass, lane, slice, Lanes * Columns, Passes, (int)Kind, index / Words + 1]);
            int column = slice * Segment + index;
            Span<ulong> previous = Block(memory, lane, (column + Columns - 1) % Columns);
            ulong choice = isIndependent ? choices[index % Words] : previous[0], low = (uint)choice;

            // Any finished segment may be chosen from, and this one too in the same lane. Recent blocks are likelier.
            int other = isFirst ? lane : (int)((choice >> 32) % (uint)Lanes);
            int open = (pass == 0 ? slice : Slices - 1) * Segment + (other == lane ? index - 1 : index == 0 ? -1 : 0);
            int chosen = (pass == 0 ? 0 : (slice + 1) * Segment) + open - 1 - (int)((ulong)open * (low * low >> 32) >> 32);
            Span<ulong> reference = Block(memory, other, chosen % Columns);
            for (int i = 0; i < Words; i++)
                scratch[i] = previous[i] ^ reference[i];
            CompressInto(Block(memory, lane, column), scratch);
        }
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(scratch));
    }

    /// <summary>A block of choices that depend on the position alone.</summary>
    private static void Choose(Span<ulong> choices, Span<ulong> scratch, ReadOnlySpan<int> position)
    {
        choices.Clear();
        for (int i = 0; i < position.Length; i++)
            choices[i] = (ulong)position[i];
        for (int twice = 0; twice < 2; twice++)
        {
            choices.CopyTo(scratch);
            choices.Clear();
            CompressInto(choices, scratch);
        }
    }

    /// <summary>Adds the block and its permutation to the target, by xor. The block is 8 × 8 pairs of words, mixed by rows and then by columns.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void CompressInto(Span<ulong> target, Span<ulong> block)
    {
        for (int i = 0; i < Words; i++)
            target[i] ^= block[i];
        for (int line = 0; line < 16; line++)
        {
            (int start, int pitch) = line < 8 ? (16 * line, 2) : (2 * (line - 8), 16);
            int At(int word) => start + (word >> 1) * pitch + (word & 1);
            for (int step = 0; step < 8; step++)
            {
                (int a, int b, int c, int d) = Blake2b.Quartet(step);
                Mix(ref block[At(a)], ref block[At(b)], ref block[At(c)], ref block[At(d)]);
            }
        }
        for (int i = 0; i < Words; i++)
            target[i] ^= block[i];
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void Mix(ref ulong a, ref ulong b, ref ulong c, ref ulong d)
    {
        static ulong Sum(ulong x, ulong y) => x + y + 2 * ((ulong)(uint)x * (uint)y);
        d = RotateRight(d ^ (a = Sum(a, b)), 32);
        b = RotateRight(b ^ (c = Sum(c, d)), 24);
        d = RotateRight(d ^ (a = Sum(a, b)), 16);
        b = RotateRight(b ^ (c = Sum(c, d)), 63);
    }

    /// <summary>A hash of any length: a chain of hashes, of which all but the last give their first half.</summary>
    private static void Stretch(ReadOnlySpan<byte> input, Span<byte> output)
    {
        using WipedBytes counted = new([.. Le(output.Length), .. input]), link = new(new byte[Blake2b.LongestHash]);
        for (input = counted.Bytes; output.Length > Blake2b.LongestHash; input = link.Bytes, output = output[(Blake2b.LongestHash / 2)..])
        {
            Blake2b.Hash(input, link.Bytes);
            link.Bytes.CopyTo(output);
        }
        Blake2b.Hash(input, output);
    }

    private static void SwapIfBigEndian(Span<ulong> words)
    {
        if (!BitConverter.IsLittleEndian)
            BinaryPrimitives.ReverseEndianness(words, words);
    }

    private static byte[] Le(params ReadOnlySpan<int> numbers)
    {
        byte[] bytes = new byte[sizeof(int) * numbers.Length];
        for (int i = 0; i < numbers.Length; i++)
            BinaryPrimitives.WriteInt32LittleEndian(bytes.AsSpan(sizeof(int) * i), numbers[i]);
        return bytes;
    }
}
