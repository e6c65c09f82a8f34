using System.Security.Cryptography;
using System.Threading.Channels;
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

    // Only this class's own code continues from the channel, and waking a worker must not wait for a busy thread pool.
    private readonly Channel<Request> _channel = Channel.CreateBounded<Request>(new BoundedChannelOptions(capacity) { AllowSynchronousContinuations = true });
    private readonly Lock _gathering = new();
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
        Request request = new(operation, input, cancellation);
        EngineMetrics.QueuedRequests.Add(1);
        if (!_channel.Writer.TryWrite(request))
            _ = EnqueueWhenThereIsRoom(request, cancellation);
        return request.Task;
    }

    /// <summary>The workers end once they have failed what is still queued.</summary>
    public void Close() => _channel.Writer.TryComplete();

    private async Task EnqueueWhenThereIsRoom(Request request, CancellationToken cancellation)
    {
        try
        {
            await _channel.Writer.WriteAsync(request, cancellation).ConfigureAwait(false);
            return;
        }
        catch (ChannelClosedException)
        {
            request.Fail(new ObjectDisposedException(nameof(RsaEngine)));
        }
        catch (OperationCanceledException)
        {
            request.TrySetCanceled(cancellation);
        }
        EngineMetrics.QueuedRequests.Add(-1);
    }

    private void Work()
    {
        for (List<Request> requests = []; Gather(requests); requests.Clear())
            Serve(requests);
    }

    private bool Gather(List<Request> requests)
    {
        lock (_gathering)
        {
            ChannelReader<Request> reader = _channel.Reader;
            if (!reader.WaitToReadAsync().AsTask().GetAwaiter().GetResult())
                return false;
            while (requests.Count < capacity && reader.TryRead(out Request? request))
                requests.Add(request);
        }
        EngineMetrics.QueuedRequests.Add(-requests.Count);
        return true;
    }

    private void Serve(List<Request> requests)
    {
        Request[][] batches = [.. requests.Where(request => !request.Task.IsCompleted).GroupBy(request => request.Operation, (_, batch) => batch.ToArray())];
        // Many keys make many small batches, none of which would fill the cores.
        Parts.Run(batches.Length, Math.Min(batches.Length, backend.Threads), (first, end) =>
        {
            foreach (Request[] batch in batches.AsSpan(first..end))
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

    private void Compute(Request[] batch)
    {
        Operation operation = batch[0].Operation;
        int width = operation.SlotWidth;
        using Scratch slotMemory = new(batch.Length, width);
        PinnedSpan<byte> slots = slotMemory.Share<byte>();
        bool[] succeeded = new bool[batch.Length];
        int[] lengths = new int[batch.Length];
        Array.Fill(lengths, width);
        ArrayItems inputs = new(Array.ConvertAll(batch, request => request.Input));
        using (engine.Enter())
            operation.CreateJob(inputs).Run(backend, new(slotMemory.Bytes, succeeded, lengths), CancellationToken.None);

        Parts.Run(batch.Length, Math.Min(batch.Length / AnswersForEachThread, backend.Threads), (first, end) =>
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
