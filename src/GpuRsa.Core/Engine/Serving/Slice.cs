using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;

namespace GpuRsa.Engine.Serving;

/// <summary>The items that a worker has taken from the queue, to compute as one batch.</summary>
internal sealed class Slice
{
    /// <summary>
    /// Ending a task puts its caller's continuation into the thread pool's one queue. Threads that do so contend for
    /// that queue, so another thread pays only for very many answers.
    /// </summary>
    private const int AnswersForEachThread = 4096;

    private readonly RowMap _rows = new();
    private readonly List<(IRequest Request, int Items)> _shares = [];

    public int Count => _rows.Count;

    public void Add(IRequest request, int firstItem, int count)
    {
        _rows.Add(request.Key, request.Call, firstItem, count);
        _shares.Add((request, count));
    }

    /// <summary>No token stops a slice, since it has many callers. It is short instead.</summary>
    public void Compute(RsaBackend backend) =>
        new KeyJob(_rows, isFromQueue: true).Run(backend, CancellationToken.None);

    /// <summary>Tells each request that its items are done with, which ends those that have no others left.</summary>
    public void Settle(Exception? failure, int threads)
    {
        int parts = Math.Min(_shares.Count / AnswersForEachThread, threads);
        Parts.Run(_shares.Count, parts, (first, end) =>
        {
            for (int i = first; i < end; i++)
                _shares[i].Request.Settle(_shares[i].Items, failure);
        });
    }
}
