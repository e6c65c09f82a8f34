namespace GpuRsa.Buffers;

/// <summary>
/// The threads that help a caller with its <see cref="Parts"/>. A thread starts when it is first needed, and ends when
/// it has long been idle.
/// </summary>
/// <remarks>
/// <para>
/// A caller queues one offer for each helper that it could use, and then recruits: it hands offers to idle helpers, or
/// to new ones, and wakes each. A helper that wakes also recruits, before it works, so the number awake doubles at each
/// step. The runtime's pool wakes its threads one after another instead, and the last of sixteen starts when a small
/// batch should have ended. A helper that finishes takes the next offer, if there is one, and else joins the idle.
/// </para>
/// <para>
/// No result depends on the crew, since a caller takes every part that no helper has taken. An offer may therefore be
/// late, or lost for want of memory or a thread, and only speed suffers.
/// </para>
/// <para>
/// One lock guards the offers, the idle and the size. Whoever takes a helper off the idle list decides its fate. If
/// that is a recruiter, it wakes the helper exactly once. If it is the helper itself, the helper ends.
/// </para>
/// </remarks>
/// <param name="startThread">Throws <see cref="OutOfMemoryException"/> if the system has no thread to give.</param>
internal sealed class Crew(Action<ThreadStart> startThread)
{
    private static readonly TimeSpan IdleTime = TimeSpan.FromSeconds(20);

    private readonly Lock _lock = new();
    private readonly Queue<Parts> _offers = new();
    private readonly List<Helper> _idle = [];
    private int _size;

    /// <summary>One helper for each core but the caller's, or as many as any caller has asked for.</summary>
    private int _mostSize = Environment.ProcessorCount - 1;

    /// <summary>The one crew of the process. Only tests make another.</summary>
    public static Crew Shared { get; } =
        new(serve => new Thread(serve) { IsBackground = true, Name = "GpuRsa helper" }.UnsafeStart());

    /// <summary>Asks so many helpers to join in. Those that are busy come when they are free.</summary>
    public void Offer(Parts parts, int helpers)
    {
        try
        {
            lock (_lock)
            {
                _mostSize = Math.Max(_mostSize, helpers);
                for (int i = 0; i < helpers; i++)
                    _offers.Enqueue(parts);
            }
            Recruit();
        }
        catch (OutOfMemoryException)
        {
            // Some helpers may be at work in the caller's memory already, so the caller must go on and wait for them.
        }
    }

    private void Recruit()
    {
        while (TryAssign() is { } helper)
            helper.Wake();
    }

    /// <summary>
    /// Gives an offer to the helper that has been idle for the shortest time, which may still be spinning, or else to a
    /// new one. Null if there is no offer or no helper.
    /// </summary>
    private Helper? TryAssign()
    {
        lock (_lock)
        {
            if (!HasOffer())
                return null;
            Helper helper;
            if (_idle.Count > 0)
            {
                helper = _idle[^1];
                _idle.RemoveAt(_idle.Count - 1);
            }
            else if (_size < _mostSize)
            {
                _idle.EnsureCapacity(_size + 1); // Then joining the idle allocates nothing, and cannot fail.
                helper = new(this);
                _size++;
            }
            else
            {
                return null;
            }
            helper.Offer = _offers.Dequeue();
            return helper;
        }
    }

    /// <summary>Drops offers whose parts have all been taken. The caller holds the lock.</summary>
    private bool HasOffer()
    {
        while (_offers.TryPeek(out Parts? parts) && !parts.HasUntaken)
            _offers.Dequeue();
        return _offers.Count > 0;
    }

    /// <summary>Gives a helper that has finished the next offer, or else puts it among the idle.</summary>
    private bool TryReassign(Helper helper)
    {
        lock (_lock)
        {
            helper.Offer = HasOffer() ? _offers.Dequeue() : null;
            if (helper.Offer is null)
                _idle.Add(helper);
            return helper.Offer is not null;
        }
    }

    /// <summary>False if the helper was given an offer just now, and is about to be woken.</summary>
    private bool TryRetire(Helper helper)
    {
        lock (_lock)
        {
            bool wasIdle = _idle.Remove(helper);
            if (wasIdle)
                _size--;
            return wasIdle;
        }
    }

    /// <summary>If the thread cannot start, the helper gives up its place, so a later offer tries again.</summary>
    private void Start(Helper helper)
    {
        try
        {
            startThread(helper.Serve);
        }
        catch (OutOfMemoryException)
        {
            lock (_lock)
                _size--;
            throw;
        }
    }

#pragma warning disable CA1001 // The event never makes a handle, so it has nothing to dispose of.
    private sealed class Helper(Crew crew)
#pragma warning restore CA1001
    {
        /// <summary>
        /// Some tens of microseconds, which spares a caller that has the next batch ready the cost of a wake.
        /// </summary>
        private const int Spins = 60;

        private readonly ManualResetEventSlim _woken = new(initialState: false, Spins);
        private bool _hasStarted;

        /// <summary>What it is to work on, or null while it is idle. Set under the crew's lock.</summary>
        public Parts? Offer { get; set; }

        public void Wake()
        {
            if (_hasStarted)
            {
                _woken.Set();
                return;
            }
            _hasStarted = true;
            crew.Start(this);
        }

        public void Serve()
        {
            do
            {
                try
                {
                    crew.Recruit();
                }
                catch (OutOfMemoryException)
                {
                    // Those who are at work take the parts that more helpers would have.
                }
                Offer!.TakeAll();
            }
            while (crew.TryReassign(this) || TryAwaitOffer());
        }

        private bool TryAwaitOffer()
        {
            while (!_woken.Wait(IdleTime))
            {
                if (crew.TryRetire(this))
                    return false;
            }
            _woken.Reset();
            return true;
        }
    }
}
