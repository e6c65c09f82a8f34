using ILGPU;
using static GpuRsa.Gpu.Ptx.PtxMachine;

namespace GpuRsa.Gpu.Ptx;

/// <summary>
/// A matrix of unsigned bytes in shared memory, by which the tensor cores multiply rows that lie in registers.
/// The matrix is a grid of blocks, each 16 rows by 8 columns. Both the grid and a block are stored column by column.
/// </summary>
/// <remarks>
/// A tensor core multiplies small matrices for a whole warp in one instruction, and sums the products in 32 bits. The
/// left factor and the product are spread over the warp's registers, in a layout that the hardware fixes.
///
/// Four neighbouring lanes, a quad, share two rows of the left factor and of the product. For each 16 bytes of those
/// rows, lane t holds two words: bytes 4t to 4t + 3 of the first row, and of the second. For each 8 columns of the
/// product it receives four sums: columns 2t and 2t + 1 of the first row, and then of the second.
/// That is the layout of both <c>mma.sync</c> and <c>wgmma</c>, and nothing in it passes between quads.
/// </remarks>
/// <param name="Shared">The start of the group's dynamic shared memory.</param>
/// <param name="Offset">Where the matrix lies in that, in words.</param>
/// <param name="Down">
/// Its height in blocks. If that is odd, <c>wgmma</c> reads and ignores a block past the end.
/// </param>
/// <param name="Across">Its width in blocks, which is even.</param>
internal readonly record struct ByteMatrix(Address Shared, int Offset, int Down, int Across)
{
    public const int BlockWords = 32, Quad = 4;

    private const int BlockBytes = 4 * BlockWords;

    /// <summary>
    /// Where dynamic shared memory starts on Hopper, after the kilobyte that the driver reserves. Knowing that makes
    /// every descriptor of <c>wgmma</c> a constant, which takes no register. The known-answer test confirms it.
    /// </summary>
    private const int SharedStart = 1024;

    /// <summary>
    /// The word of a matrix that holds row 4·<paramref name="rowWord"/> of a column, and the next three rows. A block
    /// has 8 columns of 4 words each, and <paramref name="down"/> blocks lie above one another.
    /// </summary>
    public static int WordAt(int rowWord, int column, int down)
    {
        int block = (column >> 3) * down + (rowWord >> 2);
        return block * BlockWords + 4 * (column & 7) + (rowWord & 3);
    }

    /// <summary>
    /// Orders this thread's stores to shared memory with the accesses of Hopper's tensor cores and copy engine.
    /// </summary>
    public static void FenceStores(Machine machine)
    {
        if (machine is PtxMachine { Target: PtxTarget.Sm90a } ptx)
            ptx.Print("fence.proxy.async.shared::cta");
    }

    /// <summary>This lane's sums. The whole warp takes part, and on Hopper four warps.</summary>
    public Word[] Multiply(Machine machine, Word[] rows) => machine switch
    {
        PtxMachine { Target: PtxTarget.Sm90a } ptx => MultiplyWithWarpgroup(ptx, rows),
        PtxMachine ptx => MultiplyWithWarp(ptx, rows),
        _ => MultiplyWithQuad(rows),
    };

    /// <summary>The words of all four lanes, as the two whole rows that they make.</summary>
    private static unsafe uint[][] GatherRows(Word[] rows)
    {
        int length = Quad * rows.Length / 2;
        uint[][] whole = [new uint[length], new uint[length]];

        // Emulated lanes are threads of this process, so they can lend each other their stacks.
        int firstOfQuad = Warp.LaneIdx & -Quad;
        uint* own = stackalloc uint[rows.Length];
        for (int i = 0; i < rows.Length; i++)
            own[i] = (uint)rows[i].Value;
        for (int lane = 0; lane < Quad; lane++)
        {
            uint* theirs = (uint*)Warp.Shuffle((ulong)own, firstOfQuad + lane);
            for (int i = 0; i < rows.Length; i++)
                whole[i % 2][Quad * (i / 2) + lane] = theirs[i];
        }
        Warp.Barrier(); // The others are reading this lane's stack until then.
        return whole;
    }

    /// <summary>The bytes from the start of shared memory to a block.</summary>
    private int BytesTo(int down, int across) => 4 * Offset + (across * Down + down) * BlockBytes;

    /// <summary>On the CPU accelerator, plain loops do what the instructions do.</summary>
    private unsafe Word[] MultiplyWithQuad(Word[] rows)
    {
        uint[][] whole = GatherRows(rows);
        uint* matrix = (uint*)Shared.Base.Value + Offset;
        Word[] sums = new Word[4 * Across];
        for (int i = 0; i < sums.Length; i++)
        {
            uint[] row = whole[i / 2 % 2];
            int column = 8 * (i / 4) + 2 * (Warp.LaneIdx % Quad) + i % 2;
            uint sum = 0;
            for (int word = 0; word < row.Length; word++)
            {
                uint right = matrix[WordAt(word, column, Down)];
                for (int shift = 0; shift < 32; shift += 8)
                    sum += (uint)(byte)(row[word] >> shift) * (byte)(right >> shift);
            }
            sums[i] = sum;
        }
        return sums;
    }

    /// <summary>
    /// Before Hopper, the matrix must pass through registers. Each <c>ldmatrix</c> fetches two blocks across and two
    /// down, or one down at the end of an odd height. Each <c>mma</c> then adds the product with one column of those.
    /// </summary>
    private Word[] MultiplyWithWarp(PtxMachine ptx, Word[] rows)
    {
        // Each lane names one column of one of the blocks that are fetched: its low bits count columns down the
        // blocks, and the next bit says which block across. So addresses depend on the lane alone.
        Word lane = ptx.Print32("mov.u32", Text("%laneid"));
        Word Step(Word address, uint firstBit, uint bits, int bytes)
        {
            Word steps = ptx.Print32("bfe.u32", lane, firstBit, bits);
            return ptx.Print64("mad.wide.u32", steps, (uint)bytes, address);
        }
        Word ColumnOfLane(Word start, uint bitsDown, int bytesAcross)
        {
            Word column = Step(start, firstBit: 0, bitsDown, bytes: BlockBytes / 8);
            return Step(column, firstBit: bitsDown, bits: 1, bytesAcross);
        }
        Word forOneDown = ColumnOfLane(Shared.Base, bitsDown: 3, bytesAcross: Down * BlockBytes);
        Word forTwoDown = ColumnOfLane(Shared.Base, bitsDown: 4, bytesAcross: Down * BlockBytes);

        Word[][] sums = [.. Enumerable.Range(0, Across).Select(_ => new Word[4])];
        for (int across = 0; across < Across; across += 2)
        {
            foreach ((int step, Word[] left) in rows.Chunk(4).Index())
            {
                int down = left.Length / 2;
                Word from = MemoryAt(down == 2 ? forTwoDown : forOneDown, BytesTo(2 * step, across));
                Word[] fetched = ptx.PrintVector(2 * down, $"ldmatrix.sync.aligned.m8n8.x{2 * down}.shared.b16", from);
                string opcode = $"mma.sync.aligned.m16n8k{16 * down}.row.col.s32.u8.u8.s32";
                foreach ((int i, Word[] right) in fetched.Chunk(down).Index())
                {
                    Word before = Vector(sums[across + i]);
                    sums[across + i] = ptx.PrintVector(4, opcode, Vector(left), Vector(right), before);
                }
            }
        }
        return [.. sums.SelectMany(block => block)];
    }

    /// <summary>
    /// On Hopper, four warps issue <c>wgmma</c> together, and it reads the matrix from shared memory itself. Each takes
    /// all the columns and two blocks down, so an odd last block is paired with zeros.
    /// </summary>
    private Word[] MultiplyWithWarpgroup(PtxMachine ptx, Word[] rows)
    {
        Word[] zeros = [.. Enumerable.Range(0, rows.Length % 4).Select(_ => ptx.Print32("mov.u32", 0))];
        Word[] padded = [.. rows, .. zeros];
        Word[] sums = ptx.NewWords(4 * Across);

        // A descriptor tells the instruction where the matrix is. It has three fields, which count in 16 bytes: the
        // address, the step to the next block down, and the step to the next across.
        ulong stepDown = BlockBytes / 16;
        ulong stepAcross = (ulong)Down * stepDown;
        ulong steps = (stepDown << 16) | (stepAcross << 32);
        string opcode = $"wgmma.mma_async.sync.aligned.m64n{8 * Across}k32.s32.u8.u8";
        ptx.Print("wgmma.fence.sync.aligned");
        foreach ((int step, Word[] left) in padded.Chunk(4).Index())
        {
            uint address = (uint)(SharedStart + BytesTo(2 * step, 0)) / 16;
            Word descriptor = new(steps | address);
            Word accumulates = step == 0 ? 0u : 1u;
            ptx.Print(opcode, Vector(sums), Vector(left), descriptor, accumulates);
        }
        ptx.Print("wgmma.commit_group.sync.aligned");
        ptx.Print("wgmma.wait_group.sync.aligned", 0);
        return sums;
    }
}
