using GpuRsa.Buffers;

namespace GpuRsa;

/// <summary>Settings for an engine. The defaults use the whole machine and refuse weak keys.</summary>
public sealed record RsaEngineOptions
{
    /// <summary>
    /// The most CPU threads that a batch uses; all logical processors by default. The sequential engine uses one.
    /// </summary>
    public int Threads
    {
        get;
        init => field = value > 0
            ? value
            : throw new ArgumentOutOfRangeException(nameof(Threads), value, "At least one thread is needed.");
    } = Environment.ProcessorCount;

    /// <summary>The indexes of the GPUs to use, or null for every usable one. CPU engines ignore it.</summary>
    public IReadOnlyList<int>? Devices { get; init => field = value is null ? null : [.. value]; }

    /// <summary>Allows generating, encrypting and signing with a modulus under 256 bytes.</summary>
    public bool AllowWeakKeys { get; init; }

    /// <summary>
    /// The most bytes of tables that the CPU keeps for recently used keys; 128 MB by default. A key whose tables were
    /// dropped still works, and builds them again.
    /// </summary>
    public long MaxKeyTableBytes
    {
        get;
        init
        {
            ArgumentOutOfRangeException.ThrowIfNegative(value, nameof(MaxKeyTableBytes));
            field = value;
        }
    } = KeyTableCache.DefaultBudget;

    /// <summary>
    /// The most items of asynchronous calls that are computed as one batch; 65,536 by default, and a million at most.
    /// Further items wait their turn, until they are cancelled.
    /// </summary>
    /// <remarks>
    /// It does not bound how many calls may wait, nor the memory that they hold. None is refused, so shed load with a
    /// limiter in front.
    /// </remarks>
    public int MaxQueuedRequests
    {
        get;
        init => field = value is > 0 and <= 1_000_000
            ? value
            : throw new ArgumentOutOfRangeException(
                nameof(MaxQueuedRequests), value, "The bound on a batch of queued items must be 1 to 1,000,000.");
    } = 65_536;
}
