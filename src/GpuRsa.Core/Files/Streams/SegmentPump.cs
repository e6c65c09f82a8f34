using System.Runtime.ExceptionServices;

namespace GpuRsa.Files.Streams;

/// <summary>
/// Takes a payload through a cipher in bounded memory. Each worker reads a segment, transforms it and waits its turn to
/// write it, so the three overlap. A segment is written only if it and all before it were transformed without error.
/// </summary>
/// <remarks>
/// <para>
/// The workers stand in two queues, one for the input and one for the output. A worker joins the writers' queue while
/// it still has the turn to read. So the segments are written in the order in which they were read, whichever is
/// transformed first.
/// </para>
/// <para>
/// A worker that fails also waits for its turn to write, and only then records its failure. So the segments before its
/// own are all written, none after it is, and the failure that is reported is the first in the payload.
/// </para>
/// <para>
/// The last unit is transformed differently, and only the end of the input shows which that is. So the reader asks for
/// one byte more than a segment. If it gets that byte, the segment is not the last, and the byte starts the next.
/// </para>
/// </remarks>
internal sealed class SegmentPump : IDisposable
{
    private readonly SegmentCipher _cipher;
    private readonly Source _input;
    private readonly Sink _output;
    private readonly Transfer _transfer;
    private readonly List<Task> _helpers = [];

    // A failure ends the read that another worker is waiting on, where the stream allows that.
    private readonly CancellationTokenSource _stopReading;

    // Two queues, each held as the task of whoever joined it last. A worker waits for the one that it displaces.
    private Task _lastReader = Task.CompletedTask, _lastWriter = Task.CompletedTask;

    // Touched only by the worker whose turn it is to read.
    private long _nextUnit;
    private byte _byteAhead;
    private bool _inputEnded;

    // Set only by the worker whose turn it is to write.
    private volatile ExceptionDispatchInfo? _failure;

    private SegmentPump(SegmentCipher cipher, Source input, Sink output, Transfer transfer)
    {
        (_cipher, _input, _output, _transfer) = (cipher, input, output, transfer);
        _stopReading = CancellationTokenSource.CreateLinkedTokenSource(transfer.Cancellation);
    }

    private Waiting Waiting => _transfer.Waiting;

    /// <summary>
    /// Ends, or throws the failure that came first in the payload, only once nothing touches the streams.
    /// </summary>
    public static async ValueTask RunAsync(SegmentCipher cipher, Source input, Sink output, Transfer transfer)
    {
        using SegmentPump pump = new(cipher, input, output, transfer);
        await pump.WorkAsync().ConfigureAwait(false);
        foreach (Task helper in pump._helpers)
            await transfer.Waiting.For(helper).ConfigureAwait(false);
        if (pump._failure?.SourceException is OperationCanceledException)
            transfer.Cancellation.ThrowIfCancellationRequested(); // So that it names the caller's token.
        pump._failure?.Throw();
    }

    public void Dispose()
    {
        _byteAhead = 0;
        _stopReading.Dispose();
    }

    private async ValueTask WorkAsync()
    {
        using SecretBuffer inputs = new(_transfer.BeforeFree), outputs = new(_transfer.BeforeFree);
        for (bool goOn = true; goOn;)
        {
            using Turn reading = new(ref _lastReader);
            await Waiting.For(reading.Before).ConfigureAwait(false);
            if (_inputEnded || _failure is not null)
                return;
            using Turn writing = new(ref _lastWriter);
            try
            {
                Segment segment = await ReadAsync(inputs).ConfigureAwait(false);
                reading.Dispose();
                if (segment is { First: 0, IsLast: false })
                    StartHelpers();
                ReadOnlyMemory<byte> result = Transform(segment, outputs);
                await Waiting.For(writing.Before).ConfigureAwait(false);
                if (_failure is null)
                    await _output.WriteAsync(result, Waiting).ConfigureAwait(false);
                goOn = !segment.IsLast;
            }
            catch (Exception error)
            {
                reading.Dispose();
                await Waiting.For(writing.Before).ConfigureAwait(false);
                _failure ??= ExceptionDispatchInfo.Capture(error);
                _stopReading.Cancel();
            }
        }
    }

    private async ValueTask<Segment> ReadAsync(SecretBuffer buffer)
    {
        _inputEnded = true; // It stays ended if reading throws.
        long first = _nextUnit;
        int units = _cipher.UnitsAt(first);
        Memory<byte> room = buffer.Get(units * _cipher.InputUnit + 1);
        int length = 0;
        if (first > 0)
            room.Span[length++] = _byteAhead;
        Waiting untilFailure = Waiting with { Cancellation = _stopReading.Token };
        length += await _input.FillAsync(room[length..], untilFailure).ConfigureAwait(false);
        if (length < room.Length)
            return new(first, room[..length], IsLast: true);

        _nextUnit = first + units;
        _byteAhead = room.Span[^1];
        _inputEnded = false;
        return new(first, room[..^1], IsLast: false);
    }

    private ReadOnlyMemory<byte> Transform(Segment segment, SecretBuffer buffer)
    {
        int units = Math.Max(1, (segment.Bytes.Length + _cipher.InputUnit - 1) / _cipher.InputUnit);
        Memory<byte> room = buffer.Get(units * _cipher.OutputUnit);
        int written = _cipher.Transform(segment.First, segment.IsLast, segment.Bytes.Span, room.Span);
        return room[..written];
    }

    // Helpers that block get threads of their own, since they would hold the pool's for as long as the file takes.
    private void StartHelpers()
    {
        while (_helpers.Count < _cipher.Workers - 1)
        {
            _helpers.Add(Waiting.Blocks
                ? Task.Factory.StartNew(
                    () => Waiting.Finish(WorkAsync()), default, TaskCreationOptions.LongRunning, TaskScheduler.Default)
                : Task.Run(() => WorkAsync().AsTask()));
        }
    }

    /// <summary>A run of units, with the number of its first.</summary>
    private sealed record Segment(long First, ReadOnlyMemory<byte> Bytes, bool IsLast);

    /// <summary>A place in a queue. Disposing of it lets the next one in.</summary>
    private sealed class Turn : IDisposable
    {
        private readonly TaskCompletionSource _ended = new(TaskCreationOptions.RunContinuationsAsynchronously);

        public Turn(ref Task last) => Before = Interlocked.Exchange(ref last, _ended.Task);

        /// <summary>Ends when this turn begins.</summary>
        public Task Before { get; }

        public void Dispose() => _ended.TrySetResult();
    }
}
