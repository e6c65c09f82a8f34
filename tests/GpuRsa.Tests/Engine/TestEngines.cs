using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Keys;

namespace GpuRsa.Tests.Engine;

/// <summary>Engines that many tests share. They take weak keys, which are quick.</summary>
internal static class TestEngines
{
    public static RsaEngineOptions Options { get; } = new() { AllowWeakKeys = true, Threads = 3 };

    public static RsaEngine Sequential { get; } = RsaEngine.CreateSequential(Options);

    public static RsaEngine Multicore { get; } = RsaEngine.CreateMulticore(Options);

    /// <summary>The items, with null for each that failed. Disposes of the batch.</summary>
    public static byte[]?[] Take(this RsaBatch batch)
    {
        using (batch)
            return [.. Enumerable.Range(0, batch.Count).Select(i => batch.Succeeded(i) ? batch[i].ToArray() : null)];
    }

    public static byte[] Bytes(this Random random, int length)
    {
        byte[] bytes = new byte[length];
        random.NextBytes(bytes);
        return bytes;
    }

    public static byte[] Flipped(this byte[] bytes, Index at, int bits = 1)
    {
        byte[] copy = [.. bytes];
        copy[at] ^= (byte)bits;
        return copy;
    }
}

/// <summary>
/// A sequential back end that lets a test step in before each job, and fail the check of chosen rows.
/// </summary>
internal sealed class WatchedBackend : RsaBackend
{
    private readonly CpuBackend _inner = new(threads: 1);

    public Action<IRowJob> Before { get; set; } = _ => { };
    public Action After { get; set; } = () => { };
    public int FaultyRow { get; init; } = -1;
    public bool IsDisposed { get; private set; }
    public List<PowerShape> Shapes { get; } = [];

    public override string Description => "watched";

    public override int Threads => 1;

    public override void Run(Work work, IRowJob job, CancellationToken cancellation)
    {
        if (work.Kind == WorkKind.Power)
            Shapes.Add(work.Powers);
        Before(job);
        _inner.Run(work, new FaultyJob(job, FaultyRow), cancellation);
        After();
    }

    public override void Dispose()
    {
        IsDisposed = true;
        _inner.Dispose();
    }

    private sealed class FaultyJob(IRowJob job, int faulty) : IRowJob
    {
        public int Count => job.Count;

        public void Fill(int first, Span<byte> rows) => job.Fill(first, rows);

        public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed) =>
            job.Drain(first, rows, [.. passed.ToArray().Select((ok, i) => ok && first + i != faulty)]);
    }
}
