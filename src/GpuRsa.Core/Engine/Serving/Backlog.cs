using System.Diagnostics;
using System.Runtime.InteropServices;
using GpuRsa.Backends;
using GpuRsa.Diagnostics;

namespace GpuRsa.Engine.Serving;

/// <summary>
/// The waiting requests of one size class, and the rule for whose turn it is. Its caller holds the queue's lock.
/// </summary>
/// <remarks>
/// <para>
/// Each key has a line of requests, served in order. If all the waiting items fit into one slice, the slice takes them
/// all. Otherwise the lines take turns: each gets an equal share of the slice, and then goes to the back. A request
/// that is longer than its line's share goes on in a later slice.
/// </para>
/// <para>
/// Turns alone would leave a quiet key a whole round behind a burst under thousands of keys. So a quarter of such a
/// slice goes first to the <em>newcomers</em>, the lines that have had no turn since they were last empty. The latest
/// come first, since the earlier ones may be the burst itself. The other three quarters keep the turns moving, so no
/// line waits for ever.
/// </para>
/// <para>
/// A request that is cancelled is not searched for. It stays in its line, and is dropped when its turn comes.
/// </para>
/// </remarks>
internal sealed class Backlog(SliceLimit limit)
{
    private const int ItemsForANewcomer = 8;

    // Every line is in both of these, once.
    private readonly Dictionary<WorkKey, Line> _lines = [];
    private readonly Queue<Line> _turns = [];

    /// <summary>The latest is last. It may also hold lines that have since had a turn, which are passed over.</summary>
    private readonly List<Line> _newcomers = [];

    /// <summary>The line that was last added to, which spares a burst under one key the search for it.</summary>
    private Line? _latestLine;

    /// <summary>The items in all the lines, those of abandoned requests included.</summary>
    private long _waitingItems;

    public SliceLimit Limit => limit;

    public bool IsEmpty => _waitingItems == 0;

    public void Add(IRequest request)
    {
        Debug.Assert(request.Count > 0);
        Line line = LineOf(request.Key);
        if (line.Requests.Count == 0)
        {
            line.IsNew = true;
            _newcomers.Add(line);
        }
        line.Requests.Enqueue(request);
        _waitingItems += request.Count;
    }

    /// <summary>The slice is empty if all that waited were abandoned.</summary>
    public Slice Take(int most)
    {
        Debug.Assert(most > 0);
        Slice slice = new();
        bool isContested = _waitingItems > most;
        if (isContested)
            TakeFromNewcomers(most / 4, slice);
        TakeInTurns(most, isContested, slice);
        _latestLine = null; // It may have been removed.

        // Lines that have since had a turn are swept out only now and then, so that each costs a constant time.
        if (_newcomers.Count > 2 * _lines.Count)
            _newcomers.RemoveAll(line => !line.IsNew);
        return slice;
    }

    /// <summary>Fails all that waits. The backlog is not used again.</summary>
    public void Abandon(Exception failure)
    {
        foreach (IRequest request in _turns.SelectMany(line => line.Requests))
        {
            request.Abandon(failure);
            EngineMetrics.RecordQueued(-1);
        }
    }

    private void TakeFromNewcomers(int most, Slice slice)
    {
        while (slice.Count < most && _newcomers.Count > 0)
        {
            Line line = _newcomers[^1];
            _newcomers.RemoveAt(_newcomers.Count - 1);
            if (line.IsNew)
                TakeFrom(line, Math.Min(ItemsForANewcomer, most - slice.Count), slice);
        }
    }

    /// <summary>
    /// Fills the slice. A line's share is the room that is left, divided by the lines that are left in the round. So
    /// what a short line leaves of its share goes to the lines after it, and then to another round.
    /// </summary>
    private void TakeInTurns(int most, bool isContested, Slice slice)
    {
        int linesLeftInRound = 0;

        // Once no item waits, the loop goes on even if the slice is full, to remove the lines that are empty.
        while (_turns.Count > 0 && (slice.Count < most || IsEmpty))
        {
            if (linesLeftInRound == 0)
                linesLeftInRound = _turns.Count;
            int room = most - slice.Count;
            int share = isContested ? Math.Max(1, room / linesLeftInRound) : room;

            Line line = _turns.Dequeue();
            TakeFrom(line, share, slice);
            if (line.Requests.Count > 0)
                _turns.Enqueue(line);
            else
                _lines.Remove(line.Key);
            linesLeftInRound--;
        }
    }

    private Line LineOf(WorkKey key)
    {
        if (_latestLine?.Key == key)
            return _latestLine;
        ref Line? line = ref CollectionsMarshal.GetValueRefOrAddDefault(_lines, key, out _);
        if (line is null)
        {
            line = new(key);
            _turns.Enqueue(line);
        }
        _latestLine = line;
        return line;
    }

    /// <summary>Drops abandoned requests on the way. They use up none of the line's share.</summary>
    private void TakeFrom(Line line, int share, Slice slice)
    {
        line.IsNew = false;
        while (share > 0 && line.Requests.TryPeek(out IRequest? request))
        {
            int left = request.Count - line.TakenOfFirst;
            int wanted = Math.Min(left, share);
            bool isAlive = request.TryTake(wanted);
            if (isAlive)
            {
                slice.Add(request, line.TakenOfFirst, wanted);
                share -= wanted;
            }

            int removed = isAlive ? wanted : left;
            _waitingItems -= removed;
            line.TakenOfFirst += removed;
            if (line.TakenOfFirst == request.Count)
            {
                line.Requests.Dequeue();
                line.TakenOfFirst = 0;
                EngineMetrics.RecordQueued(-1);
            }
        }
    }

    private sealed class Line(WorkKey key)
    {
        public WorkKey Key => key;

        public Queue<IRequest> Requests { get; } = [];

        public bool IsNew { get; set; }

        /// <summary>How many items of the first request have gone into earlier slices.</summary>
        public int TakenOfFirst { get; set; }
    }
}
