using System.Buffers.Binary;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Intrinsics;
using GpuRsa.Buffers;

namespace GpuRsa.Padding.Hashing;

/// <summary>SHA-256 and its MGF1 for many short messages side by side. May leak: their lengths.</summary>
internal static class Sha256Lanes
{
    private const int BlockLength = 64, DigestLength = 32, CounterLength = 4, Tile = 16;

    // In the time that the framework takes for one block: one of its calls, and one block in every lane.
    private const int CallCost = 8, StepCost = 10;

    private static int LaneCount => WideHashLanes.IsSupported ? WideHashLanes.Count : PortableHashLanes.Count;

    /// <summary>False, with nothing done, where the framework is faster: for few messages, or very uneven ones.</summary>
    public static bool TryHash<TMessages>(TMessages messages, Rows digests) where TMessages : IMessages, allows ref struct
    {
        long steps = 0, blocks = 0;
        for (int first = 0; first < messages.Count; first += LaneCount)
        {
            int longest = 0;
            for (int i = first; i < Math.Min(first + LaneCount, messages.Count); i++)
            {
                int count = BlockCount(messages[i].Length);
                (longest, blocks) = (Math.Max(longest, count), blocks + count);
            }
            steps += longest;
        }
        if (!Pays(steps, messages.Count, blocks))
            return false;
        if (WideHashLanes.IsSupported)
            Hash<WideHashLanes, TMessages>(messages, digests);
        else
            Hash<PortableHashLanes, TMessages>(messages, digests);
        return true;
    }

    /// <summary>False, with nothing done, where the framework is faster.</summary>
    public static bool TryMask(Rows seeds, Rows targets)
    {
        int blocks = BlockCount(seeds.Width + CounterLength);
        if (!Pays((seeds.Count + LaneCount - 1) / LaneCount * blocks, seeds.Count, seeds.Count * blocks))
            return false;
        if (WideHashLanes.IsSupported)
            Mask<WideHashLanes>(seeds, targets);
        else
            Mask<PortableHashLanes>(seeds, targets);
        return true;
    }

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Hash<T, TMessages>(TMessages messages, Rows digests)
        where T : unmanaged, IHashLanes<T> where TMessages : IMessages, allows ref struct
    {
        using Scratch scratch = new(2 * Tile + Sha256Rounds<T>.ScheduleWords, Unsafe.SizeOf<T>());
        Span<T> rows = scratch.As<T>()[..Tile], state = scratch.As<T>().Slice(Tile, Tile), schedule = scratch.As<T>()[(2 * Tile)..];
        Span<int> blockCounts = stackalloc int[T.Count];
        for (int first = 0; first < messages.Count; first += T.Count)
        {
            int lanes = Math.Min(T.Count, messages.Count - first);
            Sha256Rounds<T>.Start(state);
            for (int block = 0, left = lanes; left > 0; block++)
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
                if (!blockCounts[..lanes].Contains(block + 1))
                    continue;
                state.CopyTo(schedule); // The other lanes still need the state.
                T.ToRows(schedule, rows);
                for (int lane = 0; lane < lanes; lane++)
                {
                    if (blockCounts[lane] != block + 1)
                        continue;
                    Row(rows, lane)[..DigestLength].CopyTo(digests[first + lane]);
                    left--;
                }
            }
        }
    }

    /// <summary>XORs each target with MGF1 of its seed. A target is at most 2048 bytes, so only the counter's last byte changes.</summary>
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    public static void Mask<T>(Rows seeds, Rows targets) where T : unmanaged, IHashLanes<T>
    {
        int length = seeds.Width + CounterLength, blocks = BlockCount(length);
        using Scratch scratch = new(2 * Tile + Sha256Rounds<T>.ScheduleWords + blocks * Tile, Unsafe.SizeOf<T>());
        Span<T> rows = scratch.As<T>()[..Tile], twoStates = scratch.As<T>().Slice(Tile, Tile);
        Span<T> schedule = scratch.As<T>().Slice(2 * Tile, Sha256Rounds<T>.ScheduleWords), input = scratch.As<T>()[^(blocks * Tile)..];
        T one = T.Broadcast(1u << (8 * (3 - (length - 1) % 4)));
        for (int first = 0; first < seeds.Count; first += T.Count)
        {
            int lanes = Math.Min(T.Count, seeds.Count - first);
            for (int block = 0; block < blocks; block++)
            {
                for (int lane = 0; lane < lanes; lane++)
                    WriteBlock(seeds[first + lane], length, block, Row(rows, lane));
                T.ToWords(rows, input.Slice(block * Tile, Tile));
            }
            for (int at = 0; at < targets.Width; at += 2 * DigestLength) // Two digests fill a tile.
            {
                for (int half = 0; half < 2 && at + half * DigestLength < targets.Width; half++)
                {
                    HashWords(input, twoStates[(half * Sha256Rounds<T>.StateWords)..], schedule);
                    input[(length - 1) / 4] += one;
                }
                T.ToRows(twoStates, rows);
                for (int lane = 0; lane < lanes; lane++)
                    SecretBytes.Xor(Row(rows, lane), targets[first + lane][at..]);
            }
        }
    }

    private static bool Pays(long steps, int calls, long blocks) => Vector.IsHardwareAccelerated && steps * StepCost < calls * CallCost + blocks;

    /// <summary>The padding is a one bit, zeros, and the length in eight bytes.</summary>
    private static int BlockCount(int length) => (int)(((uint)length + sizeof(ulong)) / BlockLength) + 1;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private static Span<byte> Row<T>(Span<T> rows, int lane) where T : unmanaged => MemoryMarshal.AsBytes(rows).Slice(lane * BlockLength, BlockLength);

    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    private static void HashWords<T>(ReadOnlySpan<T> padded, Span<T> state, Span<T> schedule) where T : unmanaged, IHashLanes<T>
    {
        Sha256Rounds<T>.Start(state);
        for (; !padded.IsEmpty; padded = padded[Tile..])
        {
            for (int i = 0; i < Tile; i++)
                schedule[i] = padded[i];
            Sha256Rounds<T>.Compress(state, schedule);
        }
    }

    /// <summary>Writes one block of a padded message, which is <paramref name="start"/> and then zeros up to <paramref name="length"/>.</summary>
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
        if ((uint)(length - at) < BlockLength)
            row[length - at] = 0x80;
        if (block == BlockCount(length) - 1)
            BinaryPrimitives.WriteUInt64BigEndian(row[^sizeof(ulong)..], 8 * (ulong)length);
    }
}
