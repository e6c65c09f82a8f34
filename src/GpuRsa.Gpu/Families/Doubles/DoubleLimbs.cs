using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Doubles;

/// <summary>Exact products of 52-bit limbs on the FP64 units, after Emmart, Zheng and Weems.</summary>
/// <remarks>
/// A double holds a 52-bit limb exactly, but not the product of two. Write that as a·b = H·2^52 + L. A fused
/// multiply-add rounds only once, at its end, and two of them give both halves:
/// <list type="number">
/// <item>
/// From 2^104 to 2^105, doubles lie 2^52 apart. So a·b + 2^104, rounded toward zero, is 2^104 + H·2^52.
/// </item>
/// <item>
/// Taking that from 2^104 + 2^52 leaves 2^52 - H·2^52. Adding a·b to this gives 2^52 + L, which needs no rounding.
/// </item>
/// </list>
/// A double's bits are a sign, 11 bits of exponent and 52 of fraction. The fractions of those two results are just H
/// and L, and their exponents are always the same. So, read as an integer, each is the half that we want plus a
/// constant, its bias.
///
/// A column is the 64-bit integer sum of all halves that have the same weight in a long product. We add the halves
/// with their biases, since we know how many a column gets, and correct for them all at once. Columns wrap round modulo
/// 2^64, and no bias touches their low 52 bits.
/// </remarks>
internal sealed class DoubleLimbs(Machine machine)
{
    public const int Bits = 52;

    /// <summary>The bits of the doubles 2^52 and 2^104. An exponent is stored with 1023 added.</summary>
    public const ulong LowBias = (1023UL + Bits) << Bits, HighBias = (1023UL + 2 * Bits) << Bits;

    private readonly Word _twoTo52 = machine.Constant64(LowBias);
    private readonly Word _twoTo104 = machine.Constant64(HighBias);

    /// <summary>The next double after 2^104.</summary>
    private readonly Word _twoTo104PlusTwoTo52 = machine.Constant64(HighBias + 1);

    public static Word Mask => new((1UL << Bits) - 1);

    /// <summary>
    /// Whether threads with so many limbs each can share a number. With more, there are no registers left for that.
    /// </summary>
    public static bool AllowsTeam(int limbs) => limbs <= 15;

    /// <summary>The bias that a column gathers in the product of two numbers of n limbs.</summary>
    public static ulong ProductBias(int column, int n)
    {
        // The product of limbs i and j puts its low half in column i + j, and its high half in the next.
        int PairsThatSumTo(int sum) => n - Math.Abs(sum - (n - 1));
        return (ulong)PairsThatSumTo(column) * LowBias + (ulong)PairsThatSumTo(column - 1) * HighBias;
    }

    /// <summary>Pairs a register row's 32-bit words, to make its limbs or columns.</summary>
    public Word[] Join(Word[] words) => [.. words.Chunk(2).Select(pair => machine.Join(pair[0], pair[1]))];

    public Word[] Split(IEnumerable<Word> limbs) => [.. limbs.SelectMany(machine.Split)];

    /// <summary>The same limb of another lane, where each has so many limbs.</summary>
    public Word Shuffle(Word limb, Word lane, int limbs)
    {
        if (!AllowsTeam(limbs))
            return limb;
        Word[] words = RowOps.Shuffle(machine, machine.Split(limb), lane);
        return machine.Join(words[0], words[1]);
    }

    /// <summary>An integer's low 52 bits, x, as a double. Under the exponent of 2^52, they read as 2^52 + x.</summary>
    public Word ToDouble(Word integer)
    {
        Word fraction = machine.And64(integer, Mask);
        Word biased = machine.Or64(fraction, _twoTo52);
        return machine.SubtractDoubles(biased, _twoTo52);
    }

    /// <summary>The reverse: the fraction of x + 2^52 is x.</summary>
    public Word ToInteger(Word limb)
    {
        Word one = machine.Constant64(BitConverter.DoubleToUInt64Bits(1));
        Word biased = machine.MultiplyAddDoubles(limb, one, _twoTo52);
        return machine.And64(biased, Mask);
    }

    /// <summary>Adds the number a times the limb b, with biases, to the columns from an offset on.</summary>
    public void AddProduct(Word[] columns, ReadOnlySpan<Word> a, Word b, int offset)
    {
        for (int i = 0; i < a.Length; i++)
        {
            (Word low, Word high) = Multiply(a[i], b);
            int at = offset + i;
            columns[at] = machine.Add64(columns[at], low);
            columns[at + 1] = machine.Add64(columns[at + 1], high);
        }
    }

    /// <summary>The halves of a·b, each with its bias.</summary>
    private (Word Low, Word High) Multiply(Word a, Word b)
    {
        Word high = machine.MultiplyAddDoubles(a, b, _twoTo104);
        Word cancelsHigh = machine.SubtractDoubles(_twoTo104PlusTwoTo52, high);
        Word low = machine.MultiplyAddDoubles(a, b, cancelsHigh);
        return (low, high);
    }
}
