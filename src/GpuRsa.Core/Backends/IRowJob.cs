namespace GpuRsa.Backends;

/// <summary>
/// A batch as a back end sees it: big-endian numbers of one width, the rows. The back end is given no buffer of them.
/// It has the job fill a few rows at a time into its own staging memory, and later has the job drain their results. So
/// padding is done right there, on the back end's threads, while other rows are being computed.
/// </summary>
/// <remarks>
/// Different rows may be filled and drained at the same time and in any order, and rows that were filled together need
/// not be drained together. A row is drained once. Until then it may be filled again, as when the CPU takes over from
/// a lost GPU. The back end wipes its staging memory.
/// </remarks>
internal interface IRowJob
{
    int Count { get; }

    /// <summary>Writes every byte of the input rows that start at row <paramref name="first"/>.</summary>
    void Fill(int first, Span<byte> rows);

    /// <summary>
    /// Takes the result rows that start at row <paramref name="first"/>, and may scribble on them.
    /// A row whose <paramref name="passed"/> is false failed the fault check, and holds zeros.
    /// </summary>
    void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed);
}
