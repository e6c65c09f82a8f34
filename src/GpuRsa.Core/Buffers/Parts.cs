using System.Diagnostics;
using System.Runtime.ExceptionServices;

namespace GpuRsa.Buffers;

/// <summary>
/// A range that is cut into even parts, for several threads to work on. The caller takes parts until none is left, and
/// the <see cref="Crew"/> joins in.
/// </summary>
/// <remarks>
/// A thread takes a part by raising one counter, so each part runs once, and lowers another when the part is finished.
/// By the time that the caller waits, every part has been taken by a thread that is running it. So unlike
/// <see cref="Parallel.For(int, int, Action{int})"/>, it never waits for a thread to become free, and it finishes even
/// when every other thread is blocked, perhaps on this very call's result. It returns or throws only when all the parts
/// are finished, so the work may use the caller's pinned memory. A helper that comes later finds no part to take.
/// </remarks>
internal sealed class Parts
{
    /// <summary>
    /// Helpers start about this much later than the caller. The parts are even, so helpers end that much later too.
    /// </summary>
    private static readonly TimeSpan LongestSpin = TimeSpan.FromMicroseconds(200);

    private readonly Crew _crew;
    private readonly int _length, _count;
    private Action<int, int>? _work;
    private Exception? _failure;
    private int _taken, _unfinished;

    private Parts(Crew crew, int length, int count, Action<int, int> work)
    {
        (_crew, _length, _count, _work) = (crew, length, count, work);
        _unfinished = count;
    }

    public bool HasUntaken => Volatile.Read(ref _taken) < _count;

    private bool IsFinished => Volatile.Read(ref _unfinished) == 0;

    /// <summary>
    /// Cuts 0..<paramref name="length"/> evenly, and passes each part's start and end. Asking for no parts gives one.
    /// Rethrows the first exception as it is.
    /// </summary>
    public static void Run(int length, int parts, Action<int, int> work) => Run(Crew.Shared, length, parts, work);

    /// <inheritdoc cref="Run(int, int, Action{int, int})"/>
    public static void Run(Crew crew, int length, int parts, Action<int, int> work)
    {
        Debug.Assert(length >= 0);
        if (parts < 2)
            work(0, length);
        else
            new Parts(crew, length, parts, work).RunWithCrew();
    }

    /// <summary>Takes and runs one part after another, until none is left. Any thread may call it.</summary>
    public void TakeAll()
    {
        while (TryTake(out int part))
        {
            try
            {
                _work!(Start(part), Start(part + 1));
            }
            catch (Exception failure)
            {
                Interlocked.CompareExchange(ref _failure, failure, null);
            }
            if (Interlocked.Decrement(ref _unfinished) == 0)
            {
                // The caller tests the count and falls asleep under this lock, so it cannot miss the pulse.
                lock (this)
                    Monitor.Pulse(this);
            }
        }
    }

    private void RunWithCrew()
    {
        // Thread.Interrupt can break off any of these three steps at a lock, and each can safely start again.
        Uninterrupted.Wait(this, static parts =>
        {
            parts._crew.Offer(parts, helpers: parts._count - 1);
            parts.TakeAll();
            parts.WaitUntilFinished();
        });
        _work = null; // Offers that no helper took may still be queued, and must not keep a batch alive.
        if (_failure is { } failure)
            ExceptionDispatchInfo.Throw(failure);
    }

    private bool TryTake(out int part)
    {
        part = Interlocked.Increment(ref _taken) - 1;
        return part < _count;
    }

    private int Start(int part) => (int)((long)_length * part / _count);

    private void WaitUntilFinished()
    {
        // A short spin usually spares the caller a sleep.
        long start = Stopwatch.GetTimestamp();
        SpinWait spin = default;
        while (!IsFinished && Stopwatch.GetElapsedTime(start) < LongestSpin)
            spin.SpinOnce(sleep1Threshold: -1);
        lock (this)
        {
            while (!IsFinished)
                Monitor.Wait(this);
        }
    }
}
