namespace GpuRsa.Gpu.Ptx;

/// <summary>
/// A sum of word products. Those at even and at odd positions are summed apart. Within each sum they do not
/// overlap, so ptxas fuses every low and high pair into one 64-bit multiply-add with carry.
/// </summary>
/// <remarks>Runs of products come in the order of their tops, so a chain's carry lands in a word that holds only carries.</remarks>
internal sealed class ProductSum
{
    private readonly Machine _machine;
    private readonly Word[][] _sums;
    private readonly int[] _lengthsInUse;
    private Word? _savedCarry;
    private int _taken;

    /// <param name="machine">What computes.</param>
    /// <param name="length">Words that the whole sum fits.</param>
    /// <param name="even">A number to start from.</param>
    /// <param name="odd">Another.</param>
    public ProductSum(Machine machine, int length, ReadOnlySpan<Word> even = default, ReadOnlySpan<Word> odd = default)
    {
        (_machine, _sums, _lengthsInUse) = (machine, [new Word[length], new Word[length]], [even.Length, odd.Length]);
        even.CopyTo(_sums[0]);
        odd.CopyTo(_sums[1]);
    }

    /// <summary>Adds a·b·2^(32·offset).</summary>
    public void AddRow(Word[] a, Word b, int offset) => AddRun(a, [.. Enumerable.Repeat(b, a.Length)], offset);

    /// <summary>Adds each a[i]·b[i]·2^(32·(offset + i)).</summary>
    public void AddRun(Word[] a, Word[] b, int offset)
    {
        AddChain(a, b, 0, offset, Carry.Out);
        AddChain(a, b, 1, offset + 1, Carry.Out);
    }

    /// <summary>
    /// Adds a·b·2^(32·offset) and gathers both sums' words at that offset into one, which later rows at the same
    /// offset keep whole. Given that every lower word was gathered too, <see cref="Gathered"/> is that word of the total.
    /// </summary>
    public void AddRowAndGather(Word[] a, Word b, int offset)
    {
        Word[] repeated = [.. Enumerable.Repeat(b, a.Length)], own = _sums[offset % 2], other = _sums[1 - offset % 2];
        own[offset] = _machine.Add(own[offset], other[offset], Carry.Out);
        AddChain(a, repeated, 1, offset + 1, Carry.Through);
        AddChain(a, repeated, 0, offset, Carry.Out);
        _taken = offset + 1;
    }

    public Word Gathered(int offset) => _sums[offset % 2][offset];

    /// <summary>The total's next words, up to <paramref name="end"/>. No later product may fall below that.</summary>
    public Word[] Take(int end)
    {
        Word[] words = new Word[end - _taken];
        if (_savedCarry is { } saved)
            _machine.Add(saved, uint.MaxValue, Carry.Out);
        for (int i = 0; i < words.Length; i++, _taken++)
            words[i] = _machine.Add(_sums[0][_taken], _sums[1][_taken], i == 0 && _savedCarry is null ? Carry.Out : Carry.Through);
        if (end < _sums[0].Length)
            _savedCarry = _machine.Add(0, 0, Carry.In);
        return words;
    }

    private void AddChain(Word[] a, Word[] b, int first, int at, Carry link)
    {
        if (first >= a.Length)
            return;
        int parity = at % 2;
        Word[] sum = _sums[parity];
        for (int i = first; i < a.Length; i += 2, at += 2, link = Carry.Through)
        {
            sum[at] = _machine.MultiplyAddLow(a[i], b[i], sum[at], link);
            sum[at + 1] = _machine.MultiplyAddHigh(a[i], b[i], sum[at + 1], Carry.Through);
        }
        // A chain whose top word started at zero cannot carry out: (2^32 - 1)² + (2^32 - 1) + 1 < 2^64.
        if (at <= _lengthsInUse[parity] && at < sum.Length)
        {
            sum[at] = _machine.Add(sum[at], 0, Carry.In);
            at++;
        }
        _lengthsInUse[parity] = Math.Max(_lengthsInUse[parity], at);
    }
}
