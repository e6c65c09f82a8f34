using System.Runtime.ExceptionServices;

namespace GpuRsa.Files.Streams;

/// <summary>
/// Takes a payload through a cipher in bounded memory. Each worker reads a segment, transforms it and waits its turn to
/// write it, so the three overlap. A segment is written only if it and all before it were transformed without error.
/// </summary>
internal sealed class SegmentPump
{
    private readonly SegmentCipher _cipher;
    private readonly Transfer _transfer;
    private readonly List<Thread> _helpers = [];

    // Guarded by _reading. Only the byte after a segment shows that the segment is not the last.
    private readonly Lock _reading = new();
    private long _nextToRead;
    private byte _byteAhead;
    private bool _inputEnded;

    // Guarded by _turns.
    private readonly object _turns = new();
    private long _nextToWrite;
    private volatile ExceptionDispatchInfo? _failure;

    private SegmentPump(SegmentCipher cipher, Transfer transfer) => (_cipher, _transfer) = (cipher, transfer);

    /// <summary>Returns, or throws the failure that came first in the payload, only once nothing touches the streams.</summary>
    public static void Run(SegmentCipher cipher, Transfer transfer)
    {
        SegmentPump pump = new(cipher, transfer);
        pump.Work();
        foreach (Thread helper in pump._helpers)
            helper.Join();
        pump._byteAhead = 0;
        pump._failure?.Throw();
    }

    private void Work()
    {
        using SecretBuffer inputs = new(_transfer.BeforeFree), outputs = new(_transfer.BeforeFree);
        long first = 0;
        try
        {
            while (TryRead(inputs, ref first, out ReadOnlySpan<byte> input, out bool isLast))
            {
                if (first == 0 && !isLast)
                    StartHelpers();
                int units = Math.Max(1, (input.Length + _cipher.InputUnit - 1) / _cipher.InputUnit);
                Span<byte> output = outputs.Get(units * _cipher.OutputUnit);
                int length = _cipher.Transform(first, isLast, input, output);
                if (!AwaitTurn(first))
                    return;
                _transfer.Output.Write(output[..length]);
                EndTurn(first + units, failure: null);
            }
        }
        catch (Exception error)
        {
            if (AwaitTurn(first))
                EndTurn(first, ExceptionDispatchInfo.Capture(error));
        }
    }

    private bool TryRead(SecretBuffer buffer, ref long first, out ReadOnlySpan<byte> segment, out bool isLast)
    {
        lock (_reading)
        {
            segment = [];
            isLast = true;
            if (_inputEnded || _failure is not null)
                return false;
            (first, _inputEnded) = (_nextToRead, true); // It stays ended if reading throws.
            _transfer.Cancellation.ThrowIfCancellationRequested();

            int units = _cipher.UnitsAt(first), length = first == 0 ? 0 : 1;
            Span<byte> room = buffer.Get(units * _cipher.InputUnit + 1);
            room[0] = _byteAhead;
            length += _transfer.Input.ReadAtLeast(room[length..], room.Length - length, throwOnEndOfStream: false);
            _inputEnded = isLast = length < room.Length;
            segment = isLast ? room[..length] : room[..^1];
            (_nextToRead, _byteAhead) = (first + units, isLast ? default : room[^1]);
            return true;
        }
    }

    // Threads of their own, since they block, and the engine's batches need the pool.
    private void StartHelpers()
    {
        while (_helpers.Count < _cipher.Workers - 1)
        {
            Thread helper = new(Work) { IsBackground = true, Name = "GpuRsa file" };
            helper.Start();
            _helpers.Add(helper);
        }
    }

    private bool AwaitTurn(long first)
    {
        lock (_turns)
        {
            while (_nextToWrite != first && _failure is null)
                Monitor.Wait(_turns);
            return _failure is null;
        }
    }

    private void EndTurn(long next, ExceptionDispatchInfo? failure)
    {
        lock (_turns)
        {
            (_nextToWrite, _failure) = (next, failure);
            Monitor.PulseAll(_turns);
        }
    }
}
