using System.Diagnostics;

namespace GpuRsa.Gpu.Ptx;

/// <summary>A long number that is built up from products of words, in the fewest instructions.</summary>
/// <remarks>
/// A product of two words is two words long. So in a row of products, a[i]·b at position i, each overlaps its
/// neighbours, but those at even positions lie end to end, and so do those at odd positions:
/// <code>
/// position    0    1    2    3    4
/// even sum  [ a0·b   ][ a2·b   ]
/// odd sum        [ a1·b   ][ a3·b   ]
/// </code>
/// We therefore keep two sums, and add them together only when words of the total are wanted. Adding a row is then one
/// carry chain along each sum, in which ptxas fuses the two halves of each product into one 64-bit multiply-add.
///
/// A chain's last carry goes into the word above it, and no further. So callers add rows in the order of their top
/// positions: that word then holds nothing but earlier carries, and cannot overflow.
/// </remarks>
internal sealed class ProductSum
{
    private readonly Machine _machine;

    /// <summary>The even sum and the odd one. Both are indexed by the position in the total.</summary>
    private readonly Word[][] _sums;

    /// <summary>For each sum, the position from which all its words are still zero.</summary>
    private readonly int[] _lengthsInUse;

    /// <summary>The carry out of the words that have been taken.</summary>
    private Word? _savedCarry;
    private int _taken;

    /// <param name="machine">What computes.</param>
    /// <param name="length">Words that the total fits.</param>
    /// <param name="even">A number for the even sum to start from.</param>
    /// <param name="odd">One for the odd sum.</param>
    public ProductSum(Machine machine, int length, ReadOnlySpan<Word> even = default, ReadOnlySpan<Word> odd = default)
    {
        _machine = machine;
        _sums = [new Word[length], new Word[length]];
        _lengthsInUse = [even.Length, odd.Length];
        even.CopyTo(_sums[0]);
        odd.CopyTo(_sums[1]);
    }

    /// <summary>Adds a·b·2^(32·offset).</summary>
    public void AddRow(Word[] a, Word b, int offset) => AddRun(a, [.. Enumerable.Repeat(b, a.Length)], offset);

    /// <summary>Adds each a[i]·b[i]·2^(32·(offset + i)).</summary>
    public void AddRun(Word[] a, Word[] b, int offset)
    {
        Debug.Assert(a.Length == b.Length);
        AddChain(a, b, first: 0, offset, Carry.Out);
        AddChain(a, b, first: 1, offset + 1, Carry.Out);
    }

    /// <summary>
    /// Adds a·b·2^(32·offset), and makes the total's word at that offset readable as <see cref="Gathered"/>, as a
    /// Montgomery step needs. Every lower word must have been gathered. Later rows may still start at the same offset.
    /// </summary>
    public void AddRowAndGather(Word[] a, Word b, int offset)
    {
        Debug.Assert(offset == _taken);
        Word[] repeated = [.. Enumerable.Repeat(b, a.Length)];
        Word[] own = _sums[offset % 2];
        Word[] other = _sums[1 - offset % 2];

        // Move the other sum's word into this one. The carry from that belongs one word up, which is just where the
        // other sum's chain starts, so that chain takes it in.
        own[offset] = _machine.Add(own[offset], other[offset], Carry.Out);
        AddChain(a, repeated, first: 1, offset + 1, Carry.Through);
        AddChain(a, repeated, first: 0, offset, Carry.Out);
        _taken = offset + 1;
    }

    /// <summary>The total's lowest word that has not been gathered, as it stands. It changes nothing.</summary>
    public Word Peek(int offset)
    {
        Debug.Assert(offset == _taken);
        return _machine.Add(_sums[0][offset], _sums[1][offset]);
    }

    public Word Gathered(int offset) => _sums[offset % 2][offset];

    /// <summary>The total's next words, up to <paramref name="end"/>. No later product may fall below that.</summary>
    public Word[] Take(int end)
    {
        Carry link = Carry.Out;
        if (_savedCarry is { } saved)
        {
            _machine.SetCarry(saved);
            link = Carry.Through;
        }

        Word[] words = new Word[end - _taken];
        for (int i = 0; i < words.Length; i++)
        {
            words[i] = _machine.Add(_sums[0][_taken + i], _sums[1][_taken + i], link);
            link = Carry.Through;
        }
        _taken = end;

        // Later rows will overwrite the flag, so its carry waits in a register.
        if (end < _sums[0].Length)
            _savedCarry = _machine.Add(0, 0, Carry.In);
        return words;
    }

    /// <summary>Adds every second product, starting with the one at index <paramref name="first"/>.</summary>
    private void AddChain(Word[] a, Word[] b, int first, int at, Carry link)
    {
        if (first >= a.Length)
            return;
        int parity = at % 2;
        Word[] sum = _sums[parity];
        for (int i = first; i < a.Length; i += 2)
        {
            sum[at] = _machine.MultiplyAddLow(a[i], b[i], sum[at], link);
            sum[at + 1] = _machine.MultiplyAddHigh(a[i], b[i], sum[at + 1], Carry.Through);
            at += 2;
            link = Carry.Through;
        }

        // If the chain's top word started at zero, its last link added a product, one word and a carry. That cannot
        // carry out, since (2^32 - 1)² + (2^32 - 1) + 1 < 2^64. Nor can a chain that ends where the total does.
        bool topWasInUse = at <= _lengthsInUse[parity];
        if (topWasInUse && at < sum.Length)
        {
            sum[at] = _machine.Add(sum[at], 0, Carry.In);
            at++;
        }
        _lengthsInUse[parity] = Math.Max(_lengthsInUse[parity], at);
    }
}
