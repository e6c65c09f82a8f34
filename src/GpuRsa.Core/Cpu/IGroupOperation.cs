namespace GpuRsa.Cpu;

/// <summary>One thread's means to compute a <em>group</em> of up to eight rows, one in each lane.</summary>
internal interface IGroupOperation
{
    /// <summary>
    /// Computes a row for each of <paramref name="passed"/>, from row <paramref name="first"/> of the batch.
    /// All three spans are written or read in full.
    /// </summary>
    void Compute(int first, ReadOnlySpan<byte> inputs, Span<byte> results, Span<bool> passed);
}
