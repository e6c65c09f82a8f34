using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Diagnostics;
using GpuRsa.Engine.Jobs;

namespace GpuRsa.Engine.Serving;

/// <summary>
/// Gathers single requests into batches. There is no timer: a free worker takes whatever has arrived, so a lone request
/// starts at once, and batches grow only while the workers are busy.
/// </summary>
internal sealed class RequestQueue(RsaBackend backend, Lifetime engine, int capacity)
{
    /// <summary>One batch is gathered and answered while another is computed. More workers would only make batches smaller.</summary>
    private const int Workers = 2;

    private const int AnswersForEachThread = 512;

    private readonly Mailbox<Request> _mailbox = new(capacity);
    private Operation? _latest;
    private int _started;

    public Task<byte[]> Submit(RsaPrivateKey key, Operation operation, byte[] input, CancellationToken cancellation)
    {
        ObjectDisposedException.ThrowIf(engine.HasEnded, typeof(RsaEngine));
        ObjectDisposedException.ThrowIf(key.Numbers.Lifetime.HasEnded, key);
        if (cancellation.IsCancellationRequested)
            return Task.FromCanceled<byte[]>(cancellation);
        if (Volatile.Read(ref _started) == 0 && Interlocked.Exchange(ref _started, 1) == 0)
        {
            // Threads of their own, since they block for as long as a batch takes.
            for (int i = 0; i < Math.Min(Workers, backend.Threads); i++)
                new Thread(Work) { IsBackground = true, Name = "GpuRsa requests" }.UnsafeStart();
        }

        // Equal requests share one object, which leaves the collector less to move and makes them quick to group.
        Request request = new(_latest is { } latest && latest == operation ? latest : _latest = operation, input, cancellation);
        EngineMetrics.QueuedRequests.Add(1);
        if (!_mailbox.TryPost(request))
        {
            EngineMetrics.QueuedRequests.Add(-1);
            request.Fail(new ObjectDisposedException(nameof(RsaEngine)));
        }
        return request.Task;
    }

    /// <summary>The workers end once they have failed what is still queued.</summary>
    public void Close() => _mailbox.Close();

    private void Work()
    {
        for (List<Request> requests = []; _mailbox.Take(requests); requests.Clear())
        {
            EngineMetrics.QueuedRequests.Add(-requests.Count);
            Serve(requests);
        }
    }

    private void Serve(List<Request> requests)
    {
        requests.RemoveAll(request => request.Task.IsCompleted);
        List<Request>[] batches = requests.Count > 0 && requests.TrueForAll(request => request.Operation == requests[0].Operation)
            ? [requests]
            : [.. requests.GroupBy(request => request.Operation, (_, batch) => batch.ToList())];
        // Many keys make many small batches, none of which would fill the cores.
        Parts.Run(batches.Length, Math.Min(batches.Length, backend.Threads), (first, end) =>
        {
            foreach (List<Request> batch in batches.AsSpan(first..end))
            {
                try
                {
                    Compute(batch);
                }
                catch (Exception failure)
                {
                    foreach (Request request in batch)
                        request.Fail(failure);
                }
            }
        });
    }

    private void Compute(List<Request> batch)
    {
        Operation operation = batch[0].Operation;
        int width = operation.SlotWidth;
        using Scratch slotMemory = new(batch.Count, width);
        PinnedSpan<byte> slots = slotMemory.Share<byte>();
        bool[] succeeded = new bool[batch.Count];
        int[] lengths = new int[batch.Count];
        Array.Fill(lengths, width);
        ArrayItems inputs = new([.. batch.Select(request => request.Input)]);
        using (engine.Enter())
            operation.CreateJob(inputs).Run(backend, new(slotMemory.Bytes, succeeded, lengths), CancellationToken.None);

        Parts.Run(batch.Count, Math.Min(batch.Count / AnswersForEachThread, backend.Threads), (first, end) =>
        {
            for (int i = first; i < end; i++) // Each caller is about to learn its status and length.
            {
                if (succeeded[i])
                    batch[i].Succeed(slots.Slice(i * width, width)[^lengths[i]..]);
                else
                    batch[i].Fail(new CryptographicException(operation.Failure));
            }
        });
    }
}
