using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Devices;

/// <summary>Keeps one card busy with a job's rows.</summary>
/// <remarks>
/// A chunk is padded on the host, copied, computed, copied back and unpadded, and the card would be idle for all but
/// one of those steps. So a call has a ring of a few chunks, each on its own stream, and goes round it. At each chunk
/// it waits for the results, hands them over, and starts the next rows. The card meanwhile has the other chunks to do.
/// </remarks>
internal sealed class Pipeline(Card card, int threads, IEnumerable<Shape>? only, Outage outage) : IDisposable
{
    private const int MaxChunksInRing = 4;

    private readonly StreamPool _streams = new(card);

    public Card Card => card;

    public Outage Outage => outage;

    public KernelChoice Choice { get; } = new(card.Traits, only, card.Spills);

    public bool IsReady(Plan plan) => Untried(plan).Length == 0;

    /// <summary>Compiles the plan's kernels, side by side, and has new ones pass a known-answer test.</summary>
    /// <returns>False if one spills registers. The next plan avoids its shape.</returns>
    public bool TryPrepare(Plan plan, CancellationToken cancellation)
    {
        KernelCode[] untried = Untried(plan);
        if (untried.Length == 0)
            return true;
        Together.ForEach(untried, card.Load);
        if (plan.Shapes.Any(card.Spills))
            return false;

        // A kernel that belongs to no shape has nothing to give way to.
        if (untried.Any(card.Spilling.ContainsKey))
            throw Unfit("spills registers in a kernel that every plan needs");

        KnownAnswer test = plan.Test();
        Run(test.Plan, test, test.WriteKey, new RowQueue(test.Runs), cancellation);
        if (!test.IsRight)
            throw Unfit("failed a known-answer test");
        foreach (KernelCode code in untried)
            card.Trusted[code] = TrustFor(plan);
        return true;
    }

    /// <summary>Computes rows until the queue has no more.</summary>
    /// <returns>The indexes of the keys under which a result failed its check.</returns>
    public int[] Run(Plan plan, IRowJob job, KeyFiller fillKey, RowQueue rows, CancellationToken cancellation)
    {
        Chunk On(CardStream stream) => new(stream, plan, job, fillKey, rows, threads);
        List<Chunk> ring = [On(_streams.Rent(cancellation))];
        try
        {
            int next = 0;
            while (!rows.IsEmpty)
            {
                // At its end the ring grows, if it may and a stream is free. So a short call takes only one stream.
                bool mayGrow = next == ring.Count && ring.Count < MaxChunksInRing;
                if (mayGrow && _streams.TryRent() is { } another)
                    ring.Add(On(another));
                next %= ring.Count;

                ring[next].Finish();
                cancellation.ThrowIfCancellationRequested();
                ring[next].Start();
                next++;
            }

            // A lone short call is worth a busy core. Where there are more, the cores have other work to do.
            if (_streams.Rented == 1)
                ring[0].Stream.Poll();

            // The oldest is likely to be ready first.
            for (int i = 0; i < ring.Count; i++)
                ring[(next + i) % ring.Count].Finish();
            return [.. ring.SelectMany(chunk => chunk.FailedKeys).Distinct()];
        }
        finally
        {
            // Every chunk is wiped before any of the steps that could run out of memory.
            foreach (Chunk chunk in ring)
                Uninterrupted.Wait(chunk, static chunk => chunk.Close());
            foreach (Chunk chunk in ring)
                _streams.Return(chunk.Stream, chunk.StreamWorks);
            foreach (Chunk chunk in ring)
                Uninterrupted.Wait(chunk, static chunk => chunk.PutBackRows());
        }
    }

    public void Dispose() => _streams.Dispose();

    /// <summary>What a plan's kernels need, which is also what its known answer earns them.</summary>
    private static Trust TrustFor(Plan plan) => plan.IsChecked ? Trust.WithCheck : Trust.WithoutCheck;

    /// <summary>The plan's kernels that have yet to pass a known-answer test on this card.</summary>
    private KernelCode[] Untried(Plan plan)
    {
        IEnumerable<KernelCode> kernels = plan.Write(count: 1).Launches.Select(launch => launch.Code);
        return [.. kernels.Where(code => card.Trusted.GetValueOrDefault(code) < TrustFor(plan)).Distinct()];
    }

    private GpuException Unfit(string why) =>
        new(GpuProblem.DeviceError, $"{card.Name} {why}, so it was given no real work. Check the card and its driver.");
}
