using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Devices;

/// <summary>Feeds one card: while it computes a chunk, the host pads the next and unpads the last, and the copies overlap both.</summary>
internal sealed class Pipeline(Card card, int threads, Func<Shape, bool>? only) : IDisposable
{
    private const int Depth = 4;

    private readonly StreamPool _streams = new(card);

    public Card Card => card;

    public KernelChoice Choice { get; } = new(card.Traits, only);

    public bool IsReady(Plan plan) => !Untried(plan).Any();

    /// <summary>Compiles the plan's kernels, side by side, and has new ones pass a known-answer test.</summary>
    public void Prepare(Plan plan, CancellationToken cancellation)
    {
        KernelCode[] untried = [.. Untried(plan).Distinct()];
        if (untried.Length == 0)
            return;
        Parts.Run(untried.Length, untried.Length, (start, end) => Array.ForEach(untried[start..end], card.Load));

        KnownAnswer test = plan.Test();
        KnownAnswerJob job = new(test);
        Run(test.Plan, test.Tables, job, new(job.Count), cancellation);
        if (!job.IsRight)
            throw new GpuException(GpuProblem.DeviceError, $"{card.Name} failed a known-answer test, so it was given no real work. Check the card and its driver.");
        foreach (KernelCode code in untried)
            card.Trusted[code] = true;
    }

    /// <summary>Computes rows until there are no more. Returns whether all passed their check.</summary>
    public bool Run(Plan plan, ReadOnlySpan<uint> tables, IRowJob job, RowQueue rows, CancellationToken cancellation)
    {
        List<Chunk> ring = [new(_streams.Rent(cancellation), plan, job, threads)];
        bool passed = true;
        try
        {
            int at = 0;
            for (int size = plan.ChunkRows; !rows.IsEmpty; at++)
            {
                if (at == ring.Count && at < Depth && _streams.TryRent() is { } another)
                    ring.Add(new(another, plan, job, threads));
                at %= ring.Count;
                if (ring[at].IsInFlight)
                    passed &= ring[at].Finish();
                cancellation.ThrowIfCancellationRequested();
                if (rows.TryTake(size, out int first, out int count))
                    ring[at].Start(first, count, tables);
            }
            foreach (Chunk chunk in ring[at..].Concat(ring[..at]).Where(chunk => chunk.IsInFlight))
                passed &= chunk.Finish();
            return passed;
        }
        finally
        {
            foreach (Chunk chunk in ring)
                _streams.Return(chunk.Stream, chunk.Close());
        }
    }

    public void Dispose() => _streams.Dispose();

    private IEnumerable<KernelCode> Untried(Plan plan) => plan.Write(1).Launches.Select(launch => launch.Code).Where(code => !card.Trusted.ContainsKey(code));

    private sealed class KnownAnswerJob(KnownAnswer test) : IRowJob
    {
        public int Count => test.Verdicts.Length;

        public bool IsRight { get; private set; } = true;

        public void Fill(int first, Span<byte> rows) => test.Inputs.AsSpan(first * test.Plan.InputLength, rows.Length).CopyTo(rows);

        public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed) => IsRight &=
            rows.SequenceEqual(test.Results.AsSpan(first * test.Plan.ResultLength, rows.Length)) && passed.SequenceEqual(test.Verdicts.AsSpan(first, passed.Length));
    }
}
