using System.Diagnostics;

namespace GpuRsa.Gpu.Ptx;

/// <summary>Arithmetic on numbers that one thread holds whole, least significant word first.</summary>
/// <remarks>
/// A sum is one carry chain: a run of instructions, one for each word, that hand the carry flag on. A product is made
/// row by row as at school, or by Karatsuba's method if it is long.
///
/// A thread has 255 registers, and a long product with its factors would fill them. So products are lazy sequences:
/// the instructions for a word are issued when the caller asks for it, and the caller can store low words before the
/// high ones exist. Words are handed on only between chains, so the caller is free to use the flag.
/// </remarks>
internal static class WideArithmetic
{
    /// <summary>Halves shorter than this multiply faster than Karatsuba's additions would let them.</summary>
    private const int ShortestHalf = 16;

    /// <summary>A longer product's three parts do not fit a thread's 255 registers.</summary>
    private const int LongestSplitProduct = 32;

    /// <summary>How many finished words of a long product wait in registers before they are handed on.</summary>
    private const int Stride = 16;

    /// <summary>a + b, as long as a. The carry out is left in the flag.</summary>
    /// <param name="machine">What computes.</param>
    /// <param name="a">The longer number.</param>
    /// <param name="b">The other.</param>
    /// <param name="first"><see cref="Carry.Through"/> adds the flag in as well.</param>
    public static Word[] Add(this Machine machine, Word[] a, Word[] b, Carry first = Carry.Out) =>
        [.. a.Select((word, i) => machine.Add(word, b.ElementAtOrDefault(i), i == 0 ? first : Carry.Through))];

    /// <summary>a - b, as long as a. The borrow is left in the flag.</summary>
    public static Word[] Subtract(this Machine machine, Word[] a, Word[] b) =>
        [.. a.Select((word, i) => machine.Subtract(word, b.ElementAtOrDefault(i), i == 0 ? Carry.Out : Carry.Through))];

    /// <summary>Sets the flag when <paramref name="word"/> is not zero, and else clears it.</summary>
    public static void SetCarry(this Machine machine, Word word) => machine.Add(word, uint.MaxValue, Carry.Out);

    /// <summary>
    /// a·b, for numbers of one length. Word i comes only once word i of <paramref name="b"/> has been read, so a caller
    /// can write the product over b.
    /// </summary>
    public static IEnumerable<Word> Multiply(this Machine machine, Word[] a, IEnumerable<Word> b)
    {
        int half = a.Length / 2;
        if (half < ShortestHalf || a.Length > LongestSplitProduct)
            return MultiplyByRows(machine, a, b);

        Word[] wholeB = [.. b];
        (Word[] a0, Word[] a1) = (a[..half], a[half..]);
        (Word[] b0, Word[] b1) = (wholeB[..half], wholeB[half..]);
        (Word[] aGap, Word aSign) = Distance(machine, a0, a1);
        (Word[] bGap, Word bSign) = Distance(machine, b1, b0);
        return Karatsuba(machine, () => machine.Multiply(a0, b0), () => machine.Multiply(a1, b1), AddCorrection);

        // (a0 - a1)(b1 - b0) is the product of the gaps, negated if their signs differ. To negate with no branch,
        // flip every bit under the sign's mask, and let the sign carry 1 in.
        Word[] AddCorrection(Word[] number)
        {
            Word sign = machine.Xor(aSign, bSign);
            Word[] magnitude = [.. machine.Multiply(aGap, bGap)];
            Word[] flipped = [.. magnitude.Select(word => machine.Xor(word, sign)), sign];
            machine.SetCarry(sign);
            return machine.Add(number, flipped, Carry.Through);
        }
    }

    /// <summary>a², for an even length.</summary>
    public static IEnumerable<Word> Square(this Machine machine, Word[] a)
    {
        Debug.Assert(a.Length % 2 == 0);
        int half = a.Length / 2;
        if (half < ShortestHalf)
            return SquareByHooks(machine, a);

        (Word[] a0, Word[] a1) = (a[..half], a[half..]);
        (Word[] gap, _) = Distance(machine, a0, a1);
        return Karatsuba(machine, () => machine.Square(a0), () => machine.Square(a1), AddCorrection);

        // (a0 - a1)(a1 - a0) is never positive.
        Word[] AddCorrection(Word[] number) => machine.Subtract(number, [.. machine.Square(gap)]);
    }

    /// <summary>A product from three of half the length, where school takes four.</summary>
    /// <remarks>
    /// Cut the factors in halves, a = a0 + a1·B and b = b0 + b1·B. Let low = a0·b0, high = a1·b1, and the correction
    /// be (a0 - a1)(b1 - b0). The middle term of a·b, which is a0·b1 + a1·b0, equals low + high + correction. So
    /// <code>a·b = F + (F + correction)·B, where F = low + high·B.</code>
    /// Write F as bottom + upper·B. Then bottom is the product's lowest quarter, and the rest of the product is
    /// F + (upper + correction). Forming F first leaves the fewest words in registers while the correction is computed.
    /// </remarks>
    private static IEnumerable<Word> Karatsuba(
        Machine machine, Func<IEnumerable<Word>> lowPart, Func<IEnumerable<Word>> highPart,
        Func<Word[], Word[]> addCorrection)
    {
        Word[] low = [.. lowPart()];
        int half = low.Length / 2;
        Word[] bottom = low[..half];
        foreach (Word word in bottom)
            yield return word;

        // This cannot carry out, since (B - 1)² + (B - 1) < B².
        Word[] upper = machine.Add([.. highPart()], low[half..]);

        // This may be negative, so it gets one more word, whose top bit is then spread to the length of F.
        Word[] corrected = addCorrection([.. upper, 0]);
        Word isNegative = machine.ShiftLeft(low: corrected[^1], high: 0, bits: 1);
        Word sign = machine.Subtract(0, isNegative);
        Word[] extended = [.. corrected, .. Enumerable.Repeat(sign, half - 1)];
        foreach (Word word in machine.Add([.. bottom, .. upper], extended))
            yield return word;
    }

    /// <summary>|a - b|, and a mask that is set when a is the smaller.</summary>
    private static (Word[] Gap, Word Sign) Distance(Machine machine, Word[] a, Word[] b)
    {
        Word[] difference = machine.Subtract(a, b);
        Word sign = machine.Subtract(0, 0, Carry.In);

        // -x is x - 1 with every bit flipped. A set mask does both steps, and a clear one does neither.
        Word[] lessOne = machine.Add(difference, [.. Enumerable.Repeat(sign, a.Length)]);
        return ([.. lessOne.Select(word => machine.Xor(word, sign))], sign);
    }

    /// <summary>Adds a·b[i] at position i, for each i. After k rows, the lowest k words are final.</summary>
    private static IEnumerable<Word> MultiplyByRows(Machine machine, Word[] a, IEnumerable<Word> b)
    {
        ProductSum sum = new(machine, 2 * a.Length);
        bool isLong = a.Length > 2 * Stride;
        int rows = 0;
        foreach (Word limb in b)
        {
            sum.AddRow(a, limb, rows++);

            Word[] finished = [];
            if (rows == a.Length)
                finished = sum.Take(2 * rows);
            else if (isLong && rows % Stride == 0)
                finished = sum.Take(rows);
            foreach (Word word in finished)
                yield return word;
        }
    }

    /// <summary>a² is twice the sum of the products a[i]·a[j] with i below j, plus the squares a[i]².</summary>
    /// <remarks>
    /// In the multiplication table, those products form a triangle, which we cut into nested hooks. The hook for a pair
    /// low, high goes along row low as far as column high, and then down that column. Its products fall on consecutive
    /// positions, from 2·low + 1 to 2·high - 1, so they are one run for <see cref="ProductSum"/>. We start with the
    /// innermost hook, so each ends above all before it, and no chain has a carry to keep.
    /// </remarks>
    private static Word[] SquareByHooks(Machine machine, Word[] a)
    {
        ProductSum cross = new(machine, 2 * a.Length);
        for (int low = a.Length / 2 - 1; low >= 0; low--)
        {
            int high = a.Length - 1 - low;
            Word[] between = a[(low + 1)..high];
            Word[] varying = [.. between, a[high], .. between];
            Word[] along = [.. Enumerable.Repeat(a[low], between.Length + 1)];
            Word[] down = [.. Enumerable.Repeat(a[high], between.Length)];
            cross.AddRun(varying, [.. along, .. down], 2 * low + 1);
        }
        return DoubleAndAddSquares(machine, cross.Take(2 * a.Length), a);
    }

    private static Word[] DoubleAndAddSquares(Machine machine, Word[] cross, Word[] a)
    {
        Word[] words = [.. cross.Select((word, i) => machine.ShiftLeft(i == 0 ? 0 : cross[i - 1], word, 1))];
        for (int i = 0; i < a.Length; i++)
        {
            words[2 * i] = machine.MultiplyAddLow(a[i], a[i], words[2 * i], i == 0 ? Carry.Out : Carry.Through);
            words[2 * i + 1] = machine.MultiplyAddHigh(a[i], a[i], words[2 * i + 1], Carry.Through);
        }
        return words;
    }
}
