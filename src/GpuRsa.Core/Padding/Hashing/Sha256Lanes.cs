using System.Buffers.Binary;
using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using GpuRsa.Buffers;

namespace GpuRsa.Padding.Hashing;

/// <summary>SHA-256 and its MGF1 for many short messages side by side. May leak: their lengths.</summary>
/// <remarks>
/// Paddings hash many messages of a block or two, and for those a call to the platform costs more than the hashing.
/// SHA-256 does the same to every message, so here each lane of a vector hashes a different one. A step copies the
/// next 64-byte block of each message into a tile (see <see cref="IHashLanes{T}"/>), transposes the tile, and absorbs
/// it into all the lanes' states at once. Every branch and address follows from counts and lengths alone, and the
/// working memory is wiped.
/// </remarks>
internal static class Sha256Lanes
{
    private const int BlockLength = 64, DigestLength = 32, CounterLength = 4, TileWords = 16;

    // What a call to the platform and one of our steps cost, where the platform hashing one block costs 1.
    private const int CallCost = 8, StepCost = 10;

    private static int LaneCount => WideHashLanes.IsSupported ? WideHashLanes.Count : PortableHashLanes.Count;

    /// <summary>False, with nothing done, where the platform is faster: for few messages, or uneven ones.</summary>
    public static bool TryHash<TMessages>(TMessages messages, Rows digests)
        where TMessages : IMessages, allows ref struct
    {
        // Messages that share a vector take as many steps as the longest of them has blocks.
        long steps = 0, blocks = 0;
        for (int first = 0; first < messages.Count; first += LaneCount)
        {
            int longest = 0;
            for (int i = first; i < Math.Min(first + LaneCount, messages.Count); i++)
            {
                int count = BlockCount(messages[i].Length);
                longest = Math.Max(longest, count);
                blocks += count;
            }
            steps += longest;
        }
        if (!BeatsPlatform(steps, calls: messages.Count, blocks))
            return false;
        if (WideHashLanes.IsSupported)
            Hash<WideHashLanes, TMessages>(messages, digests);
        else
            Hash<PortableHashLanes, TMessages>(messages, digests);
        return true;
    }

    /// <summary>False, with nothing done, where the platform is faster.</summary>
    public static bool TryXorMgf1(Rows seeds, Rows targets)
    {
        // Both ways repeat their work for each value of the counter, so it is enough to compare them for one.
        int blocksEach = BlockCount(seeds.Width + CounterLength);
        int vectors = (seeds.Count + LaneCount - 1) / LaneCount;
        if (!BeatsPlatform(steps: vectors * blocksEach, calls: seeds.Count, blocks: seeds.Count * blocksEach))
            return false;
        if (WideHashLanes.IsSupported)
            XorMgf1<WideHashLanes>(seeds, targets);
        else
            XorMgf1<PortableHashLanes>(seeds, targets);
        return true;
    }

    /// <summary>
    /// A message's digest is its lane's state just after its last block, and is copied out then. The lane goes on
    /// absorbing whatever its row holds until the longest message ends, but nothing reads it again.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Hash<T, TMessages>(TMessages messages, Rows digests)
        where T : unmanaged, IHashLanes<T> where TMessages : IMessages, allows ref struct
    {
        using Scratch scratch = new(2 * TileWords + Sha256Rounds<T>.ScheduleWords, Unsafe.SizeOf<T>());
        Span<T> rows = scratch.As<T>()[..TileWords];
        Span<T> state = scratch.As<T>().Slice(TileWords, TileWords);
        Span<T> schedule = scratch.As<T>()[(2 * TileWords)..];
        Span<int> blockCounts = stackalloc int[T.Count];
        for (int first = 0; first < messages.Count; first += T.Count)
        {
            int lanes = Math.Min(T.Count, messages.Count - first);
            Sha256Rounds<T>.Start(state);
            for (int block = 0, unfinished = lanes; unfinished > 0; block++)
            {
                for (int lane = 0; lane < lanes; lane++)
                {
                    ReadOnlySpan<byte> message = messages[first + lane];
                    blockCounts[lane] = BlockCount(message.Length);
                    if (block < blockCounts[lane])
                        WriteBlock(message, message.Length, block, Row(rows, lane));
                }
                T.ToWords(rows, schedule);
                Sha256Rounds<T>.Compress(state, schedule);

                int absorbed = block + 1;
                if (!blockCounts[..lanes].Contains(absorbed))
                    continue;
                state.CopyTo(schedule); // ToRows may overwrite its input, and longer messages still need the state.
                T.ToRows(schedule, rows);
                for (int lane = 0; lane < lanes; lane++)
                {
                    if (blockCounts[lane] != absorbed)
                        continue;
                    Row(rows, lane)[..DigestLength].CopyTo(digests[first + lane]);
                    unfinished--;
                }
            }
        }
    }

    /// <summary>
    /// As <see cref="HashFunction.XorMgf1"/>. The hashes of one seed differ only in the counter, so each input is
    /// padded and transposed once, with a counter of zero, and the counter is then stepped where it lies.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void XorMgf1<T>(Rows seeds, Rows targets) where T : unmanaged, IHashLanes<T>
    {
        // The counter may straddle two words. It stays below 256, so only its last byte, the input's last, changes.
        Debug.Assert(targets.Width <= 256 * DigestLength);
        int length = seeds.Width + CounterLength, blocks = BlockCount(length);
        int counterWord = (length - 1) / sizeof(uint);
        int bytesAfterCounter = 3 - (length - 1) % sizeof(uint);
        T counterStep = T.Broadcast(1u << (8 * bytesAfterCounter));

        int inputWords = blocks * TileWords;
        using Scratch scratch = new(2 * TileWords + Sha256Rounds<T>.ScheduleWords + inputWords, Unsafe.SizeOf<T>());
        Span<T> rows = scratch.As<T>()[..TileWords];
        Span<T> twoStates = scratch.As<T>().Slice(TileWords, TileWords);
        Span<T> schedule = scratch.As<T>().Slice(2 * TileWords, Sha256Rounds<T>.ScheduleWords);
        Span<T> input = scratch.As<T>()[^inputWords..];
        for (int first = 0; first < seeds.Count; first += T.Count)
        {
            int lanes = Math.Min(T.Count, seeds.Count - first);
            for (int block = 0; block < blocks; block++)
            {
                for (int lane = 0; lane < lanes; lane++)
                    WriteBlock(seeds[first + lane], length, block, Row(rows, lane));
                T.ToWords(rows, input.Slice(block * TileWords, TileWords));
            }

            // A digest is half of a tile, so two are made for each transposition back.
            for (int at = 0; at < targets.Width; at += 2 * DigestLength)
            {
                for (int half = 0; half < 2 && at + half * DigestLength < targets.Width; half++)
                {
                    HashWords(input, twoStates[(half * Sha256Rounds<T>.StateWords)..], schedule);
                    input[counterWord] += counterStep;
                }
                T.ToRows(twoStates, rows);
                for (int lane = 0; lane < lanes; lane++)
                    SecretBytes.Xor(Row(rows, lane), targets[first + lane][at..]);
            }
        }
    }

    private static bool BeatsPlatform(long steps, int calls, long blocks) =>
        Vector.IsHardwareAccelerated && steps * StepCost < calls * CallCost + blocks;

    /// <summary>SHA-256 pads a message to whole blocks with 0x80, zeros, and its length in eight bytes.</summary>
    private static int BlockCount(int length) => (int)(((uint)length + sizeof(ulong)) / BlockLength) + 1;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static Span<byte> Row<T>(Span<T> rows, int lane) where T : unmanaged =>
        MemoryMarshal.AsBytes(rows).Slice(lane * BlockLength, BlockLength);

    /// <summary>Hashes messages that are already padded and transposed, and leaves them as they are.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void HashWords<T>(ReadOnlySpan<T> padded, Span<T> state, Span<T> schedule)
        where T : unmanaged, IHashLanes<T>
    {
        Sha256Rounds<T>.Start(state);
        for (; !padded.IsEmpty; padded = padded[TileWords..])
        {
            for (int i = 0; i < TileWords; i++)
                schedule[i] = padded[i];
            Sha256Rounds<T>.Compress(state, schedule);
        }
    }

    /// <summary>
    /// Writes one block of a padded message. The message is <paramref name="start"/>, and then zeros up to
    /// <paramref name="length"/>: those are MGF1's first counter.
    /// </summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static void WriteBlock(ReadOnlySpan<byte> start, int length, int block, Span<byte> row)
    {
        int at = block * BlockLength;
        if (start.Length - at >= BlockLength)
        {
            Vector512.Create(start.Slice(at, BlockLength)).CopyTo(row);
            return;
        }
        Vector512<byte>.Zero.CopyTo(row);
        if (at < start.Length)
            start[at..].CopyTo(row);
        if (length - at is >= 0 and < BlockLength)
            row[length - at] = 0x80;
        if (block == BlockCount(length) - 1)
            BinaryPrimitives.WriteUInt64BigEndian(row[^sizeof(ulong)..], 8 * (ulong)length);
    }
}
