using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Devices;

/// <summary>Fills a record with the key that a <see cref="RowRun"/> names, as the card reads them.</summary>
internal delegate void KeyFiller(int keyIndex, Span<uint> record);

/// <summary>Takes a job's rows through one stream, a cardful at a time, for the length of a call.</summary>
/// <remarks>
/// <see cref="Start"/> writes rows and keys into the staging memory, and queues an upload, the launches, a download
/// and a wipe of the card's buffer. The host is then free until <see cref="Finish"/> collects the results. The two
/// alternate while there are rows, and <see cref="Close"/> comes last, even after a failure.
///
/// Both memories hold secrets meanwhile. So each has a count of what is dirty, which is raised before anything is
/// written there. Wherever an exception comes, <see cref="Close"/> then knows how much to wipe.
/// </remarks>
internal sealed class Chunk(CardStream stream, Plan plan, IRowJob job, KeyFiller fillKey, RowQueue rows, int threads)
{
    /// <summary>Less is not worth another thread.</summary>
    private const int PartBytes = 128 << 10;

    /// <summary>Wiping a byte is quicker than padding one, so it counts for this much less.</summary>
    private const int WipeDiscount = 4;

    // The steps of Close. A lambda is allocated at its first use, which for the first two would be during a failure,
    // when memory may have run out. Fields are all made by the first Close, which is a known answer's.
    private static readonly Action<Chunk> ClearStep = chunk => chunk.Stream.Clear(chunk._dirtyCardWords);
    private static readonly Action<Chunk> WaitStep = chunk => chunk.Stream.Wait();
    private static readonly Action<Chunk> WipeStep = chunk => chunk.WipeStaging();

    private readonly ChunkMap _map = new(plan);
    private int _dirtyStagingBytes, _dirtyCardWords;

    /// <summary>What the card is working on, or null.</summary>
    private Script? _script;

    public CardStream Stream => stream;

    public bool IsInFlight => _script is not null;

    /// <summary>Known once it is closed.</summary>
    public bool StreamWorks { get; private set; }

    /// <summary>The indexes of the keys under which a result has failed its check.</summary>
    public HashSet<int> FailedKeys { get; } = [];

    /// <summary>Takes rows, if any are left, and returns once the card has its commands.</summary>
    public void Start()
    {
        Debug.Assert(!IsInFlight);
        int count = _map.TakeFrom(rows);
        if (count == 0)
            return;
        Script script = plan.Write(count);
        Reserve(script);
        Stage(script);
        Send(script);
    }

    /// <summary>Waits for the results, if any are due, and hands them to the job.</summary>
    public void Finish()
    {
        if (_script is not { } script)
            return;
        stream.Wait();
        _script = null;
        _map.Runs.Clear(); // A row is drained once, so from here on these must not be put back.
        InParts(script.Count, bytes: script.Count * plan.ResultLength, (start, end) =>
        {
            foreach (Stretch stretch in _map.Within(start, end))
                DrainAccepted(script, stretch);
        });
    }

    /// <summary>
    /// Leaves both buffers holding zeros, however the call went, and even if memory has run out. If it is interrupted,
    /// it can be called again.
    /// </summary>
    public void Close()
    {
        // The wait comes even if the clearing fails, or a download could land after the wipe.
        bool isCleared = _dirtyCardWords == 0 || Succeeds(ClearStep);
        bool isIdle = !IsInFlight || Succeeds(WaitStep);
        StreamWorks = isCleared && isIdle;

        // Sharing the wipe among threads takes a little memory. Doing it here takes none.
        if (!Succeeds(WipeStep))
            CryptographicOperations.ZeroMemory(stream.Staging[.._dirtyStagingBytes]);
    }

    /// <summary>Returns the rows that it has not finished to the queue.</summary>
    public void PutBackRows() => rows.PutBack(_map.Runs);

    private bool Succeeds(Action<Chunk> step)
    {
        try
        {
            step(this);
            return true;
        }
        catch (Exception failure) when (failure is GpuException or OutOfMemoryException)
        {
            return false; // If this is the card's fault, the call is already failing, with the first cause.
        }
    }

    private void Reserve(Script script)
    {
        // Growing frees the staging memory. If it then fails to get more, there is nothing left for Close to wipe.
        if (script.InputEnd > _dirtyStagingBytes)
            WipeStaging();
        stream.Reserve(script.InputEnd, script.Words);
    }

    /// <summary>Writes all that the card is sent: constants, flags, rows and keys.</summary>
    private void Stage(Script script)
    {
        _dirtyStagingBytes = Math.Max(_dirtyStagingBytes, script.InputEnd);
        MemoryMarshal.AsBytes(plan.Main.Constants).CopyTo(stream.Staging);

        // Where there is a check, an item counts as failed until the card says otherwise.
        stream.Staging[script.VerdictsAt..script.RowsAt].Clear();
        Verdicts(script).Fill(!plan.IsChecked);

        InParts(script.Count, bytes: script.InputEnd - script.RowsAt, (start, end) =>
        {
            FillRows(script, start, end);
            FillKeys(script.Keys, start, end);
        });
    }

    private void Send(Script script)
    {
        _script = script;
        _dirtyCardWords = script.Words;
        stream.Upload(script.InputEnd);
        foreach (Launch launch in script.Launches)
            stream.Launch(launch);
        int resultsEnd = script.RowsAt + script.Count * plan.ResultLength;
        stream.Download(script.VerdictsAt, resultsEnd);
        stream.Clear(script.Words);
        _dirtyCardWords = 0;
    }

    /// <summary>Writes a range of items. One that has no row is zero, which passes its check.</summary>
    private void FillRows(Script script, int start, int end)
    {
        int filled = start;
        foreach ((int item, int row, int count) in _map.Within(start, end))
        {
            Rows(script, filled, item - filled, plan.InputLength).Clear();
            job.Fill(row, Rows(script, item, count, plan.InputLength));
            filled = item + count;
        }
        Rows(script, filled, end - filled, plan.InputLength).Clear();
    }

    /// <summary>Writes the key of each share that starts in a range of items.</summary>
    private void FillKeys(Region keys, int start, int end)
    {
        if (keys.Pitch == 0)
            return; // General powers have no keys.
        Span<uint> words = MemoryMarshal.Cast<byte, uint>(stream.Staging);
        for (int item = Script.RoundUp(start, keys.Share); item < end; item += keys.Share)
        {
            int recordAt = keys.Offset + (item / keys.Share) * keys.Pitch;
            fillKey(_map.KeyOf(item), words.Slice(recordAt, keys.Pitch));
        }
    }

    /// <summary>Drains a stretch, but for the items that the kernel declined. Those go back to the queue.</summary>
    private void DrainAccepted(Script script, Stretch stretch)
    {
        // An item has a flag for each half, and the two are read as one.
        ReadOnlySpan<ushort> declined = MemoryMarshal.Cast<byte, ushort>(stream.Staging[script.DeclinedAt..]);
        Stretch rest = stretch;
        while (plan.Main.MayDecline)
        {
            int accepted = declined.Slice(rest.Item, rest.Count).IndexOfAnyExcept((ushort)0);
            if (accepted < 0)
                break;
            Drain(script, rest with { Count = accepted });
            rows.Decline(new(_map.KeyOf(rest.Item + accepted), rest.Row + accepted, Count: 1));
            rest = rest.Skip(accepted + 1);
        }
        Drain(script, rest);
    }

    private void Drain(Script script, Stretch stretch)
    {
        if (stretch.Count == 0)
            return;
        Span<byte> results = Rows(script, stretch.Item, stretch.Count, plan.ResultLength);
        Span<bool> passed = Verdicts(script).Slice(stretch.Item, stretch.Count);
        if (passed.Contains(false))
            WipeFailed(stretch.Item, results, passed);
        job.Drain(stretch.Row, results, passed);
    }

    /// <summary>The card wipes a failed result itself, but it has just shown that it cannot be relied on.</summary>
    private void WipeFailed(int firstItem, Span<byte> results, ReadOnlySpan<bool> passed)
    {
        for (int i = 0; i < passed.Length; i++)
        {
            if (passed[i])
                continue;
            results.Slice(i * plan.ResultLength, plan.ResultLength).Clear();
            lock (FailedKeys)
                FailedKeys.Add(_map.KeyOf(firstItem + i));
        }
    }

    private void WipeStaging()
    {
        void Wipe(int start, int end) => CryptographicOperations.ZeroMemory(stream.Staging[start..end]);
        InParts(_dirtyStagingBytes, bytes: _dirtyStagingBytes / WipeDiscount, Wipe);
        _dirtyStagingBytes = 0;
    }

    /// <summary>Shares the range from 0 to a count among as many threads as so many bytes of work are worth.</summary>
    private void InParts(int count, int bytes, Action<int, int> work) =>
        Parts.Run(count, Math.Min(threads, bytes / PartBytes), work);

    private Span<bool> Verdicts(Script script) =>
        MemoryMarshal.Cast<byte, bool>(stream.Staging.Slice(script.VerdictsAt, script.Count));

    private Span<byte> Rows(Script script, int item, int count, int length) =>
        stream.Staging.Slice(script.RowsAt + item * length, count * length);
}
