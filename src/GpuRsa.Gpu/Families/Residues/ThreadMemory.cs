using System.Diagnostics;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>Where one thread sits in its group. All of it follows from the thread's number.</summary>
/// <param name="Rank">In its quad.</param>
/// <param name="FirstLane">Of that quad.</param>
/// <param name="Near">Its first word of shared memory.</param>
/// <param name="Far">Its first word of the buffer.</param>
internal readonly record struct ThreadSeat(int Rank, int FirstLane, int Near, int Far);

/// <summary>One thread's instructions for reaching what a <see cref="ResidueLayout"/> puts in memory.</summary>
internal sealed class ThreadMemory
{
    /// <summary>From one of a thread's slots to the next. The rest of its warp's lie between.</summary>
    private const int SlotWords = 2 * ResidueLayout.Interleaved;

    private readonly Machine _machine;
    private readonly Address _shared, _reducers, _one, _near, _far;
    private readonly BulkCopier _copier;

    /// <param name="machine">What computes.</param>
    /// <param name="buffer">The start of the buffer.</param>
    /// <param name="shared">The start of shared memory.</param>
    /// <param name="seat">The words of a <see cref="ThreadSeat"/>.</param>
    /// <param name="ticket">The layout, as <see cref="Baked"/> knows it.</param>
    public ThreadMemory(Machine machine, Address buffer, Address shared, Word[] seat, int ticket)
    {
        Address Skip(Address start, Word count, uint words) =>
            start with { Base = machine.Add64(start.Base, machine.MultiplyWide(count, 4 * words)) };

        (Word rank, FirstLane, Word near, Word far) = (seat[0], seat[1], seat[2], seat[3]);
        (_machine, _shared, Layout) = (machine, shared, Baked.Value<ResidueLayout>(ticket));
        _reducers = Skip(shared, rank, 2);
        _one = Skip(shared, rank, 1);
        _near = Skip(shared, near, 1);
        _copier = new(machine, buffer, shared, Layout.SignalAt);

        // Far rows skip the first-level cache, where they would only push the exponents out.
        _far = Skip(buffer, far, 1) with { Space = $"{buffer.Space}.cg" };
    }

    public ResidueLayout Layout { get; }

    public Word FirstLane { get; }

    /// <summary>The two words with which this lane reduces by its prime in a slot.</summary>
    public Word[] LoadReducer(Base of, int slot) =>
        _machine.Load(_reducers, 2 * ByteMatrix.Quad * ((int)of * Layout.Slots + slot), 2);

    /// <summary>Both items' modulus words for a slot. Each base has a row of them.</summary>
    public Word[] LoadModulusWords(Base of, int slot) => Load(Layout.ModulusRow + (int)of, slot);

    /// <summary>Both items' words of an entry in the window table.</summary>
    public Word[] LoadEntry(int entry, int slot)
    {
        if (entry > 0 || !Layout.OwnMatrix)
            return Load(Layout.TableRow + entry, slot);
        Word one = _machine.Load(_one, Layout.OneAt + ByteMatrix.Quad * slot, 1)[0];
        return [one, one];
    }

    /// <summary>Words past the row's end go into the next.</summary>
    public void Store(int row, Word[] words)
    {
        foreach ((int slot, Word[] pair) in words.Chunk(2).Index())
        {
            (Address first, int offset) = Find(row, slot);
            _machine.Store(first, offset, pair);
        }
    }

    public void Park(Word[] row) => Store(0, row);

    /// <summary>The load is volatile, so that ptxas cannot keep the parked words in registers instead.</summary>
    public Word[] LoadParked(int slot) =>
        _machine.Load(_near with { Space = $"volatile.{_near.Space}" }, slot * SlotWords, 2);

    public Word[] SwapWithParked(Word[] row)
    {
        List<Word> parked = [];
        foreach ((int slot, Word[] pair) in row.Chunk(2).Index())
        {
            parked.AddRange(LoadParked(slot));
            _machine.Store(_near, slot * SlotWords, pair);
        }
        return [.. parked];
    }

    /// <summary>Some columns of a matrix. Strips must be asked for in order, by the whole group.</summary>
    /// <param name="to">The base that the matrix leads to.</param>
    /// <param name="strip">Which part of it.</param>
    /// <param name="next">The base of the matrix that will be asked for after this one.</param>
    public ByteMatrix Strip(Base to, int strip, Base next)
    {
        int first = Layout.FirstSlot(strip);
        int across = ExtensionMatrix.BlocksInSlot * (Layout.FirstSlot(strip + 1) - first);
        if (!Layout.Streams)
            return new(_shared, Stage((int)to) + Layout.WordsOfSlots(first), Layout.Slots, across);

        // Once this strip has arrived, every thread has finished with the last, so the next can take that one's stage.
        _copier.Await(isOdd: strip % 2 == 1);
        if (strip + 1 < Layout.Tuning.Strips)
            Fetch(to, strip + 1);
        else
            Fetch(next, 0);
        return new(_shared, Stage(strip), Layout.Slots, across);
    }

    public void StartStreaming()
    {
        _copier.Open();
        Fetch(Base.A, strip: 0);
    }

    /// <summary>The last product has sent for a strip that none will use.</summary>
    public void StopStreaming()
    {
        _copier.Await(isOdd: false);
        _copier.Close();
    }

    private void Fetch(Base to, int strip)
    {
        int matrix = to == Base.A ? ResidueConstants.ToA : Layout.Constants.ToB;
        int start = Layout.WordsOfSlots(Layout.FirstSlot(strip));
        int end = Layout.WordsOfSlots(Layout.FirstSlot(strip + 1));
        _copier.Start(matrix + start, Stage(strip), end - start);
    }

    /// <summary>One of the two places for a matrix. Strips use them in turn, so their number must be even.</summary>
    private int Stage(int turn) => Layout.MatricesAt + turn % 2 * Layout.MatrixWords;

    private Word[] Load(int row, int slot)
    {
        (Address first, int offset) = Find(row, slot);
        return _machine.Load(first, offset, 2);
    }

    private (Address First, int Offset) Find(int row, int slot)
    {
        Debug.Assert(row >= 0);
        int index = row * Layout.Slots + slot;
        int nearSlots = Layout.NearRows * Layout.Slots;
        return index < nearSlots ? (_near, index * SlotWords) : (_far, (index - nearSlots) * SlotWords);
    }
}
