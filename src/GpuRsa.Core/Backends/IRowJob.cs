namespace GpuRsa.Backends;

/// <summary>
/// A batch as a back end sees it: fixed-width big-endian rows, pulled and pushed a slice at a time. So padding
/// is done straight in the back end's staging memory, on its threads, while other slices are being computed.
/// </summary>
/// <remarks>
/// Disjoint slices are filled and drained concurrently, in any order, and not necessarily cut alike. A row is
/// drained once. Until then it may be filled again, as when the CPU takes over from a lost GPU.
/// The back end wipes its staging memory.
/// </remarks>
internal interface IRowJob
{
    int Count { get; }

    /// <summary>Writes every byte of the input rows that start at item <paramref name="first"/>.</summary>
    void Fill(int first, Span<byte> rows);

    /// <summary>
    /// Takes the result rows that start at item <paramref name="first"/>, and may scribble on them.
    /// A row whose <paramref name="passed"/> is false failed the fault check, and holds zeros.
    /// </summary>
    void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed);
}
