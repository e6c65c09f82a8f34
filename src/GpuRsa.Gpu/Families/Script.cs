using System.Diagnostics;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families;

/// <summary>What a launch waits for. A card may always run launches one after another.</summary>
internal enum Order
{
    /// <summary>Every earlier launch, but for those that are still aside.</summary>
    InLine,

    /// <summary>Every earlier launch. Later ones in line need not wait for it.</summary>
    Aside,

    /// <summary>Every earlier launch.</summary>
    Rejoining,
}

/// <param name="Code">The kernel.</param>
/// <param name="Groups">The grid's first dimension.</param>
/// <param name="Halves">Its second: 2 when p and q go side by side.</param>
/// <param name="Arguments">The kernel's struct.</param>
/// <param name="Order">What it waits for.</param>
internal readonly record struct Launch(
    KernelCode Code, int Groups, int Halves, ValueType Arguments, Order Order = Order.InLine);

/// <summary>
/// What a card does with one chunk of a batch: the launches, and the layout of the one buffer that they see.
/// </summary>
/// <remarks>
/// <code>
/// a family's constants | verdicts | declined | the host's rows | keys | whatever the kernels take
/// </code>
/// The host sends all up to the end of the keys, and fetches the verdicts, the declined flags and the rows. The rest
/// starts as zeros, and all of it ends as zeros. A plan writes a script by taking regions and adding launches in turn.
/// </remarks>
internal sealed class Script
{
    /// <summary>
    /// The verdicts, the flags, the keys and each region of rows have room for this many more. The last group's idle
    /// threads work on those, so a kernel needs no bounds check if a group takes at most this many items.
    /// </summary>
    public const int SpareRows = 256;

    /// <summary>The share of a chunk that is all under one key.</summary>
    public const int OneKey = 1 << 30;

    /// <summary>In words: a cache line.</summary>
    private const int Alignment = 32;

    private readonly List<Launch> _launches = [];
    private Order _nextOrder;

    /// <param name="card">Where it runs.</param>
    /// <param name="count">The items, with any that pad a key's run.</param>
    /// <param name="share">See <see cref="Region.Share"/>.</param>
    /// <param name="constantWords">See <see cref="Shape.Constants"/>.</param>
    /// <param name="inputLength">Bytes in one of the host's rows.</param>
    /// <param name="keyWords">In one of the host's keys.</param>
    public Script(CardTraits card, int count, int share, int constantWords, int inputLength, int keyWords)
    {
        Debug.Assert(count > 0 && share > 0);
        (Card, Count) = (card, count);
        KeyCount = (count - 1) / share + 1;
        Take(constantWords);
        VerdictsAt = TakeBytes(count + SpareRows);
        DeclinedAt = TakeBytes(2 * (count + SpareRows));
        RowsAt = TakeBytes(count * inputLength);
        Keys = new(Take((KeyCount + SpareRows) * keyWords), keyWords, Share: share);
        InputEnd = 4 * (Keys.Offset + KeyCount * keyWords);
    }

    public CardTraits Card { get; }

    public int Count { get; }

    /// <summary>A key is counted once for each share of items under it.</summary>
    public int KeyCount { get; }

    /// <summary>
    /// A byte for each item, which the check sets to 1. This place is counted in bytes, like the next three.
    /// </summary>
    public int VerdictsAt { get; }

    /// <summary>
    /// Two bytes for each item, one for each half. A family sets one to 1 if it cannot take that modulus.
    /// </summary>
    public int DeclinedAt { get; }

    /// <summary>The inputs, and in the end the results.</summary>
    public int RowsAt { get; }

    public int InputEnd { get; }

    /// <summary>The keys' own numbers, as the host sends them.</summary>
    public Region Keys { get; }

    /// <summary>The length of the whole buffer.</summary>
    public int Words { get; private set; }

    public IReadOnlyList<Launch> Launches => _launches;

    public static int RoundUp(int number, int multiple) => (number + multiple - 1) / multiple * multiple;

    /// <summary>Sets so many words of the buffer aside, and returns where they start.</summary>
    public int Take(int words)
    {
        int offset = Words;
        Words = checked(Words + RoundUp(words, Alignment));
        return offset;
    }

    /// <summary>A row for each item.</summary>
    public Region TakeRows(int pitch, int halves = 1) => TakeRows(Count, pitch, halves);

    /// <summary>A row for each key, which an item finds by its own number.</summary>
    public Region TakeKeyRows(int pitch, int halves = 1) =>
        TakeRows(KeyCount, pitch, halves) with { Share = Keys.Share };

    /// <summary>A big-endian number in each of the host's rows. All three arguments count bytes.</summary>
    public Packing HostRows(int pitch, int length, int skip = 0)
    {
        // Where it lies on whole words, as it does for all usual sizes, a thread can take four bytes at once.
        bool isOnWords = pitch % 4 == 0 && length % 4 == 0 && skip % 4 == 0;
        int unit = isOnWords ? 4 : 1;
        Region rows = new((RowsAt + skip) / unit, pitch / unit);
        return new(rows, length / unit, Bits: 8 * unit, Endian.Big);
    }

    public void Add(Launch launch)
    {
        _launches.Add(launch with { Order = _nextOrder });
        _nextOrder = Order.InLine;
    }

    /// <summary>Lets the launches so far run beside those that follow, until <see cref="Rejoin"/>.</summary>
    public void SetAside()
    {
        for (int i = 0; i < _launches.Count; i++)
            _launches[i] = _launches[i] with { Order = Order.Aside };
    }

    /// <summary>Makes the next launch wait for those that were set aside.</summary>
    public void Rejoin() => _nextOrder = Order.Rejoining;

    /// <summary>A launch with so many threads for each item.</summary>
    public void Add(KernelCode code, int threadsForEach, ValueType arguments, int halves = 1) =>
        AddThreads(code, (long)Count * threadsForEach, arguments, halves);

    /// <summary>A launch with so many threads for each key. Its regions are <see cref="Region.ByKey"/>.</summary>
    public void AddForKeys(KernelCode code, int threadsForEach, ValueType arguments, int halves = 1) =>
        AddThreads(code, (long)KeyCount * threadsForEach, arguments, halves);

    /// <summary>Copies each item's number into another layout.</summary>
    public void Repack(Packing from, Packing to, int halves = 1) =>
        Add(Repacking.Code(Card), to.Limbs, new RepackArguments(from, to, Count), halves);

    /// <summary>Copies each key's number into another layout.</summary>
    public void RepackKeys(Packing from, Packing to, int halves = 1) =>
        AddForKeys(Repacking.Code(Card), to.Limbs, new RepackArguments(from.ByKey, to.ByKey, KeyCount), halves);

    private void AddThreads(KernelCode code, long threads, ValueType arguments, int halves)
    {
        int groups = (int)((threads + code.Threads - 1) / code.Threads);
        Add(new(code, groups, halves, arguments));
    }

    private int TakeBytes(int bytes) => 4 * Take((bytes + 3) / 4);

    private Region TakeRows(int rows, int pitch, int halves)
    {
        int halfWords = (rows + SpareRows) * pitch;
        return new(Take(halves * halfWords), pitch, HalfPitch: halves == 1 ? 0 : halfWords);
    }
}
