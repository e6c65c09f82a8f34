using System.Diagnostics;
using GpuRsa.Gpu.Ptx;
using static GpuRsa.Gpu.Families.Tensor.FoldMatrix;
using static GpuRsa.Gpu.Ptx.PtxMachine;

namespace GpuRsa.Gpu.Families.Tensor;

/// <summary>Divides a number L of n words by 2^(32n) modulo p, on the tensor cores. We call that folding it.</summary>
/// <remarks>
/// L is the sum of its bytes, byte i times 2^(8i). So L/2^(32n) is congruent to the sum of byte i times
/// (2^(8i - 32n) mod p), and those 4n constants depend on p alone. They are the rows of the <see cref="FoldMatrix"/>.
/// Multiplying L's bytes by that matrix gives 4n column sums, and carrying through them gives the folded number. It is
/// at most 4n·255·p.
///
/// The 32 items of a warp have the same p. Their bytes, one item to a row, therefore make the left factor of a single
/// matrix product. <see cref="ByteMatrix"/> explains how the tensor cores spread such a product over the lanes.
///
/// That is not one item to a lane, so numbers go in and out through shared memory, where each thread has a slot. The
/// slot holds L before. Afterwards it holds n words, and then the carry out of each quarter of them, still to be added.
/// </remarks>
internal static class TensorFold
{
    public const int Quarters = 4;

    /// <summary>The product is made in rounds. Each takes 8 tiles, and yields 4 words of each quarter.</summary>
    private const int TilesInRound = 8, WordsInRound = 4;

    /// <summary>An instruction takes 16 items, half a warp's, and 32 bytes of each, which we call a step.</summary>
    private const int ItemsInHalf = 16, StepBytes = 32;

    /// <summary>
    /// The words for the carries also stagger the slots over the banks of shared memory, so several are read at once.
    /// </summary>
    public static int SlotWords(int n) => n + Quarters;

    /// <summary>The whole warp takes part, and on Hopper four warps.</summary>
    public static void Run(Machine machine, Address slot, Address matrix, int n)
    {
        Debug.Assert(n % (Quarters * WordsInRound) == 0 && n <= 64);
        if (machine is PtxMachine ptx)
            RunWithWarp(ptx, slot, matrix, n);
        else
            RunAlone(machine, slot, matrix, n);
    }

    /// <summary>Makes four words from 16 column sums, which lie 8 bits apart, and the carry so far.</summary>
    /// <remarks>
    /// A sum is at most 4n·255². For n up to 64, one sum plus 256 times the next is thus at most 257·256·255², which is
    /// below 2^32 - 2^23. So such a pair fits a word, with room for the carry, which is at most 2^16.
    /// </remarks>
    private static Word[] Pack(Machine machine, Word[] sums, ref Word carry)
    {
        sums[0] = machine.Add(sums[0], carry);
        Word[] pairs = [.. sums.Chunk(2).Select(pair => machine.MultiplyAddLow(pair[1], 256, pair[0]))];

        // Pairs lie 16 bits apart. So the even ones are the words of one number, and the odd ones of another, which
        // belongs 16 bits higher.
        Word[] even = [pairs[0], pairs[2], pairs[4], pairs[6], 0];
        Word[] odd = [0, pairs[1], pairs[3], pairs[5], pairs[7], 0];
        Word[] shiftedOdd = new Word[even.Length];
        for (int i = 0; i < shiftedOdd.Length; i++)
            shiftedOdd[i] = machine.ShiftLeft(low: odd[i], high: odd[i + 1], bits: 16);

        Word[] words = machine.Add(even, shiftedOdd);
        carry = words[WordsInRound];
        return words[..WordsInRound];
    }

    /// <summary>On the CPU accelerator, each thread makes its own column sums with a plain loop.</summary>
    private static unsafe void RunAlone(Machine machine, Address slot, Address matrix, int n)
    {
        byte[] low = new ReadOnlySpan<byte>((byte*)slot.Base.Value, 4 * n).ToArray();
        Word[] carries = new Word[Quarters];
        Word[] sums = new Word[4 * WordsInRound];
        for (int word = 0; word < n; word += WordsInRound)
        {
            for (int i = 0; i < sums.Length; i++)
            {
                byte* column = (byte*)matrix.Base.Value + FoldMatrix.ByteAt(row: 0, column: 4 * word + i, n);
                uint sum = 0;
                for (int row = 0; row < low.Length; row++)
                    sum += (uint)(low[row] * column[(row / BlockRows) * BlockBytes + row % BlockRows]);
                sums[i] = sum;
            }
            int quarter = word / (n / Quarters);
            machine.Store(slot, word, Pack(machine, sums, ref carries[quarter]));
        }
        machine.Store(slot, n, carries);
    }

    /// <summary>Every address here depends on the lane alone.</summary>
    private static void RunWithWarp(PtxMachine ptx, Address slot, Address matrix, int n)
    {
        int slotBytes = 4 * SlotWords(n);
        Word lane = ptx.Print32("mov.u32", Text("%laneid"));
        Word LaneBits(uint first, uint count) => ptx.Print32("bfe.u32", lane, first, count);
        Word Advance(Word address, Word times, int bytes) =>
            ptx.Print64("mad.wide.s32", times, Text($"{bytes}"), address);

        // To fetch a step, lanes 0 to 15 name its first 16 bytes in 16 slots, and the other lanes its last 16.
        Word firstSlot = Advance(slot.Base, lane, -slotBytes);
        Word namedSlot = Advance(firstSlot, LaneBits(0, 4), slotBytes);
        Word named = Advance(namedSlot, LaneBits(4, 1), StepBytes / 2);
        ptx.SyncWarp(); // Every lane has stored its L.
        Word[][][] inputs = [FetchHalf(ptx, named, half: 0, n), FetchHalf(ptx, named, half: 1, n)];
        ptx.SyncWarp(); // Every L has been fetched, so the results may overwrite them.

        // Lane 4g + t gets quarter t of four items: g, g + 8, g + 16 and g + 24. A quarter has n bytes.
        const int ownItems = 4, itemsApart = 8;
        Word slotOfItem = Advance(firstSlot, LaneBits(2, 3), slotBytes);
        Word forCarry = Advance(slotOfItem, LaneBits(0, 2), sizeof(uint));
        Address quarter = slot with { Base = Advance(slotOfItem, LaneBits(0, 2), n) };
        Word[] carries = new Word[ownItems];
        for (int round = 0; round < n / (Quarters * WordsInRound); round++)
        {
            int tilesAt = round * TilesInRound * TileBytes(n);
            Word[][] sums = ptx.Target == PtxTarget.Sm90a
                ? MultiplyWithWarpgroup(ptx, inputs, matrix.Base, tilesAt, n)
                : MultiplyWithWarp(ptx, inputs, Advance(matrix.Base, lane, BlockRows), tilesAt, n);
            for (int i = 0; i < ownItems; i++)
            {
                // A half has two of the items. Of each tile's four sums, two are the first's and two the second's.
                int half = i / 2, itemInHalf = i % 2;
                Word[] columns = [.. sums[half].Where((_, at) => at % 4 / 2 == itemInHalf)];
                Word[] words = Pack(ptx, columns, ref carries[i]);
                ptx.Store(quarter, i * itemsApart * SlotWords(n) + round * WordsInRound, words);
            }
        }
        for (int i = 0; i < ownItems; i++)
            ptx.Print("st.shared.u32", MemoryAt(forCarry, i * itemsApart * slotBytes + 4 * n), carries[i]);
        ptx.SyncWarp(); // Every quarter is in its slot.
    }

    private static int Steps(int n) => 4 * n / StepBytes;

    /// <summary>A step of L meets 32 rows of the matrix, which are two blocks.</summary>
    private static int BlocksAt(int step) => 2 * step * BlockBytes;

    /// <summary>The left factor for half of the warp's items: for each step, this lane's four words of it.</summary>
    private static Word[][] FetchHalf(PtxMachine ptx, Word named, int half, int n)
    {
        int halfAt = half * ItemsInHalf * 4 * SlotWords(n);
        return [.. Enumerable.Range(0, Steps(n)).Select(step => FetchBlocks(ptx, named, halfAt + step * StepBytes))];
    }

    /// <summary>Each lane names 16 bytes. The 32 of those make four blocks, and a lane gets a word of each.</summary>
    private static Word[] FetchBlocks(PtxMachine ptx, Word named, int bytesOn) =>
        ptx.PrintVector(4, "ldmatrix.sync.aligned.m8n8.x4.shared.b16", MemoryAt(named, bytesOn));

    /// <summary>Without wgmma, the matrix passes through registers. A fetch serves two steps of each half.</summary>
    /// <returns>For each half, this lane's four sums of each of the round's tiles.</returns>
    private static Word[][] MultiplyWithWarp(PtxMachine ptx, Word[][][] inputs, Word named, int tilesAt, int n)
    {
        const string opcode = "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32";
        Word[][] sums = [new Word[4 * TilesInRound], new Word[4 * TilesInRound]];
        for (int tile = 0; tile < TilesInRound; tile++)
        {
            for (int step = 0; step < Steps(n); step += 2)
            {
                Word[] blocks = FetchBlocks(ptx, named, tilesAt + tile * TileBytes(n) + BlocksAt(step));
                AddStep(tile, step, right: blocks[..2]);
                AddStep(tile, step + 1, right: blocks[2..]);
            }
        }
        return sums;

        void AddStep(int tile, int step, Word[] right)
        {
            for (int half = 0; half < 2; half++)
            {
                Word before = Vector(sums[half].Skip(4 * tile).Take(4));
                Word[] after = ptx.PrintVector(4, opcode, Vector(inputs[half][step]), Vector(right), before);
                after.CopyTo(sums[half], 4 * tile);
            }
        }
    }

    /// <summary>
    /// The same with Hopper's instruction, which has twice the rate. It takes all of a round's tiles at once, and reads
    /// them from shared memory itself.
    /// </summary>
    private static Word[][] MultiplyWithWarpgroup(PtxMachine ptx, Word[][][] inputs, Word matrix, int tilesAt, int n)
    {
        // A descriptor tells it where they are. Its three fields count in 16 bytes: the address, which has 18 bits, the
        // stride to the next block of a tile, and the stride to the next tile.
        ulong toNextBlock = BlockBytes / 16;
        ulong toNextTile = (ulong)TileBytes(n) / 16;
        Word strides = new((toNextBlock << 16) | (toNextTile << 32));
        Word address = ptx.ShiftRight64(ptx.And64(matrix, (1 << 18) - 1), 4);
        Word descriptor = ptx.Or64(address, strides);

        string opcode = $"wgmma.mma_async.sync.aligned.m64n{8 * TilesInRound}k32.s32.u8.u8";
        Word[][] sums = [ptx.NewWords(4 * TilesInRound), ptx.NewWords(4 * TilesInRound)];
        ptx.Print("wgmma.fence.sync.aligned");
        for (int half = 0; half < 2; half++)
        {
            for (int step = 0; step < Steps(n); step++)
            {
                Word blocks = ptx.Add64(descriptor, (uint)(tilesAt + BlocksAt(step)) / 16);
                Word accumulates = step == 0 ? 0u : 1u;
                ptx.Print(opcode, Vector(sums[half]), Vector(inputs[half][step]), blocks, accumulates);
            }
        }
        ptx.Print("wgmma.commit_group.sync.aligned");
        ptx.Print("wgmma.wait_group.sync.aligned", 0);
        return sums;
    }
}
