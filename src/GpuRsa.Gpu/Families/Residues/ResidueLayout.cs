using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// How a group of <see cref="ResiduePower{TRow, TLayout}"/> uses its memory, which is all that the kernel is compiled
/// for.
/// </summary>
/// <remarks>
/// A row here is a register row, a thread's part of two numbers: in each slot, one residue of each. A thread keeps
/// some rows in memory. As many as fit are near, in shared memory. The rest are far, in the buffer.
/// <code>
/// shared memory:    reducers | the number 1 | matrix to A | matrix to B | spare | signal | near rows
/// a thread's rows:  a parked factor | two of modulus words | the window table
/// </code>
/// A shape has only the parts that it needs. If it streams, the matrices' room holds two strips of them instead.
/// </remarks>
/// <param name="Bits">Of the longest modulus.</param>
/// <param name="OwnMatrix">Whether the modulus is built into the matrix to B. If not, each item has its words.</param>
/// <param name="Tuning">The choices made for speed.</param>
/// <param name="Threads">In a group.</param>
/// <param name="SharedBytes">The most that a group can have.</param>
internal sealed record ResidueLayout(int Bits, bool OwnMatrix, ResidueTuning Tuning, int Threads, int SharedBytes)
{
    /// <summary>
    /// The rows of a warp's threads are interleaved slot by slot, so that its accesses are contiguous.
    /// </summary>
    public const int Interleaved = 32;

    /// <summary>The threads that issue <c>wgmma</c> together.</summary>
    public const int Warpgroup = 128;

    /// <summary>In a group.</summary>
    public int Items => Threads / 2;

    public int Slots => ResidueSystem.SlotsFor(Bits);

    public int RowWords => 2 * Slots;

    public ResidueConstants Constants => ResidueConstants.For(Bits);

    /// <summary>
    /// Whether the matrices are too large for shared memory, and come through it a strip at a time. Three rows are
    /// then also too many for a thread's registers, so one factor of a product is parked in the thread's first row of
    /// memory.
    /// </summary>
    public bool Streams => Bits > 2048;

    public int ModulusRow => Streams ? 1 : 0;

    /// <summary>
    /// The table's entry i is this row plus i. Entry 0 is the number 1, which depends on the modulus alone. So a group
    /// with its own matrix keeps that once, at <see cref="OneAt"/>, and a thread's rows start with entry 1.
    /// </summary>
    public int TableRow => OwnMatrix ? ModulusRow - 1 : ModulusRow + 2;

    /// <summary>Whether shared memory holds the matrices, and a parked factor too.</summary>
    public bool Fits => NearRows >= ModulusRow;

    public int NearRows => Math.Min(Rows, (int)Math.Floor((SharedBytes / 4.0 - NearAt) / RowOfEveryThread));

    public int FarRows => Rows - NearRows;

    public int OneAt => Constants.ReducerWords;

    public int OneWords => OwnMatrix ? Constants.Places : 0;

    public int MatricesAt => Script.RoundUp(OneAt + OneWords, ByteMatrix.BlockWords);

    /// <summary>The room for each of the two matrices, or for each of two strips.</summary>
    public int MatrixWords => WordsOfSlots(Streams ? (Slots + Tuning.Strips - 1) / Tuning.Strips : Slots);

    /// <summary>A block after the matrices is spare, for <c>wgmma</c> to read past their end.</summary>
    public int SignalAt => MatricesAt + 2 * MatrixWords + ByteMatrix.BlockWords;

    /// <summary>The <see cref="BulkCopier"/>'s signal has a block to itself, which keeps the rows aligned.</summary>
    public int NearAt => SignalAt + ByteMatrix.BlockWords;

    public int SharedWords => NearAt + NearRows * RowOfEveryThread;

    private int Rows => TableRow + (1 << Tuning.Window);

    private int RowOfEveryThread => Script.RoundUp(Threads, Interleaved) * RowWords;

    /// <summary>The first slot whose columns a strip has.</summary>
    public int FirstSlot(int strip) => Slots * strip / Tuning.Strips;

    /// <summary>The words of a matrix's columns for so many slots.</summary>
    public int WordsOfSlots(int slots) => ExtensionMatrix.Words(Slots) / Slots * slots;
}
