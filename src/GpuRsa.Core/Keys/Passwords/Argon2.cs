using System.Buffers.Binary;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Keys.Passwords;

/// <summary>The values are those that the first hash takes in.</summary>
internal enum Argon2Kind { Argon2d, Argon2i, Argon2id }

/// <summary>
/// Argon2, version 0x13 (RFC 9106), which locks PuTTY's keys. docs/keys.md says why it comes from no package.
/// May leak: in all but Argon2i, the password steers addresses.
/// </summary>
/// <remarks>
/// Argon2 makes each guess at a password cost memory. That memory is a grid of 1 KiB blocks, with a line of the grid
/// for each lane. The first two blocks of a lane are hashes of the password. Each later one is mixed from the block
/// before it and from a reference block, which is picked pseudorandomly from those already made, so that none can be
/// thrown away. Further passes go over the grid again, and the result is a hash of the last column.
/// <para>
/// The columns form four slices, and one lane's part of a slice is a segment. No segment refers to another of its own
/// slice, so lanes could be filled at once. Block, lane, pass and slice are the RFC's words, and mean this only here.
/// </para>
/// </remarks>
/// <param name="Kind">How reference blocks are picked.</param>
/// <param name="Kibibytes">The memory, at least 8 for each lane.</param>
/// <param name="Passes">Over that memory.</param>
/// <param name="Lanes">They are filled in turn, on one thread.</param>
internal readonly record struct Argon2(Argon2Kind Kind, int Kibibytes, int Passes, int Lanes)
{
    private const int Version = 0x13, Words = Argon2Block.Words, Slices = 4, SeededColumns = 2;

    private int SegmentLength => Kibibytes / (Slices * Lanes);

    private int Columns => Slices * SegmentLength;

    public byte[] Derive(ReadOnlySpan<byte> password, ReadOnlySpan<byte> salt, int length)
    {
        Debug.Assert(Passes > 0 && SegmentLength >= SeededColumns);
        using WipedBytes bytes = new(new byte[Lanes * Columns * Words * sizeof(ulong)]);
        Span<ulong> memory = MemoryMarshal.Cast<byte, ulong>(bytes.Bytes.AsSpan());
        Seed(memory, password, salt, length);
        for (int pass = 0; pass < Passes; pass++)
        {
            for (int slice = 0; slice < Slices; slice++)
            {
                for (int lane = 0; lane < Lanes; lane++)
                    FillSegment(memory, pass, slice, lane);
            }
        }

        Span<ulong> last = Block(memory, lane: 0, Columns - 1);
        for (int lane = 1; lane < Lanes; lane++)
            Argon2Block.Xor(last, Block(memory, lane, Columns - 1), last);
        SwapIfBigEndian(last);
        byte[] derived = new byte[length];
        Stretch(MemoryMarshal.AsBytes(last), derived);
        return derived;
    }

    private Span<ulong> Block(Span<ulong> memory, int lane, int column) =>
        memory.Slice((lane * Columns + column) * Words, Words);

    /// <summary>Hashes all the inputs once. A lane's first blocks are that hash, numbered and stretched.</summary>
    private void Seed(Span<ulong> memory, ReadOnlySpan<byte> password, ReadOnlySpan<byte> salt, int length)
    {
        using WipedBytes input = new(
        [
            .. LittleEndian(Lanes, length, Kibibytes, Passes, Version, (int)Kind),
            .. LittleEndian(password.Length), .. password,
            .. LittleEndian(salt.Length), .. salt,
            .. LittleEndian(0, 0), // The lengths of two optional inputs, which PuTTY leaves empty.
        ]);
        using WipedBytes numbered = new(new byte[Blake2b.LongestHash + 2 * sizeof(int)]);
        Blake2b.Hash(input.Bytes, numbered.Bytes.AsSpan(0, Blake2b.LongestHash));
        for (int lane = 0; lane < Lanes; lane++)
        {
            for (int column = 0; column < SeededColumns; column++)
            {
                LittleEndian(column, lane).CopyTo(numbered.Bytes, Blake2b.LongestHash);
                Span<ulong> block = Block(memory, lane, column);
                Stretch(numbered.Bytes, MemoryMarshal.AsBytes(block));
                SwapIfBigEndian(block);
            }
        }
    }

    /// <summary>
    /// A 64-bit choice picks each reference block: its high half the lane, and its low half the column. Argon2d takes
    /// the choice from the previous block, and Argon2i from a counter. Argon2id does the latter for half a pass.
    /// </summary>
    private void FillSegment(Span<ulong> memory, int pass, int slice, int lane)
    {
        bool isFirstSlice = pass == 0 && slice == 0;
        bool isFirstHalf = pass == 0 && slice < Slices / 2;
        bool choosesByCounter = Kind == Argon2Kind.Argon2i || (Kind == Argon2Kind.Argon2id && isFirstHalf);
        Span<ulong> scratch = stackalloc ulong[Words];
        Span<ulong> choices = stackalloc ulong[Words];
        int firstIndex = isFirstSlice ? SeededColumns : 0;
        for (int index = firstIndex; index < SegmentLength; index++)
        {
            if (choosesByCounter && (index == firstIndex || index % Words == 0))
            {
                int counter = index / Words + 1;
                MakeChoices([pass, lane, slice, Lanes * Columns, Passes, (int)Kind, counter], choices, scratch);
            }
            int column = slice * SegmentLength + index;
            Span<ulong> previous = Block(memory, lane, (column + Columns - 1) % Columns);
            ulong choice = choosesByCounter ? choices[index % Words] : previous[0];

            int referenceLane = isFirstSlice ? lane : (int)((choice >> 32) % (uint)Lanes);
            int referenceColumn = ReferenceColumn((uint)choice, pass, slice, index, isOwnLane: referenceLane == lane);
            Argon2Block.Xor(previous, Block(memory, referenceLane, referenceColumn), scratch);
            Argon2Block.CompressInto(Block(memory, lane, column), scratch);
        }
        CryptographicOperations.ZeroMemory(MemoryMarshal.AsBytes(scratch));
    }

    /// <summary>RFC 9106, section 3.4.2: picks among the blocks that are ready, and favours the recent ones.</summary>
    private int ReferenceColumn(uint choice, int pass, int slice, int index, bool isOwnLane)
    {
        // The finished slices are ready. After the first pass those are the other three, of which the next is oldest.
        int oldest = pass == 0 ? 0 : (slice + 1) * SegmentLength;
        int ready = (pass == 0 ? slice : Slices - 1) * SegmentLength;

        // So is our own segment so far. The newest block is left out of our own lane, where it is the previous one,
        // and out of every lane at a segment's start.
        if (isOwnLane)
            ready += index;
        if (isOwnLane || index == 0)
            ready--;

        // As a fraction of 2^32, the choice is squared, which makes it likelier to be small.
        ulong fraction = ((ulong)choice * choice) >> 32;
        int age = (int)(((ulong)ready * fraction) >> 32);
        return (oldest + ready - 1 - age) % Columns;
    }

    /// <summary>A block of choices that owe nothing to the password: the position, compressed twice.</summary>
    private static void MakeChoices(ReadOnlySpan<int> position, Span<ulong> choices, Span<ulong> scratch)
    {
        choices.Clear();
        for (int i = 0; i < position.Length; i++)
            choices[i] = (ulong)position[i];
        for (int turn = 0; turn < 2; turn++)
        {
            choices.CopyTo(scratch);
            choices.Clear();
            Argon2Block.CompressInto(choices, scratch);
        }
    }

    /// <summary>A hash of any length: a chain of hashes, of which all but the last give their first half.</summary>
    private static void Stretch(ReadOnlySpan<byte> input, Span<byte> output)
    {
        using WipedBytes counted = new([.. LittleEndian(output.Length), .. input]);
        using WipedBytes link = new(new byte[Blake2b.LongestHash]);
        ReadOnlySpan<byte> next = counted.Bytes;
        while (output.Length > Blake2b.LongestHash)
        {
            Blake2b.Hash(next, link.Bytes);
            link.Bytes.CopyTo(output);
            next = link.Bytes;
            output = output[(Blake2b.LongestHash / 2)..];
        }
        Blake2b.Hash(next, output);
    }

    private static void SwapIfBigEndian(Span<ulong> words)
    {
        if (!BitConverter.IsLittleEndian)
            BinaryPrimitives.ReverseEndianness(words, words);
    }

    private static byte[] LittleEndian(params ReadOnlySpan<int> numbers)
    {
        byte[] bytes = new byte[sizeof(int) * numbers.Length];
        for (int i = 0; i < numbers.Length; i++)
            BinaryPrimitives.WriteInt32LittleEndian(bytes.AsSpan(sizeof(int) * i), numbers[i]);
        return bytes;
    }
}
