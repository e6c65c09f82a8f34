using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

/// <summary>The orders in which Montgomery multiplication can take its word products.</summary>
internal enum Interleaving
{
    /// <summary>One loop adds a partial product, and then another adds q·m.</summary>
    Cios,

    /// <summary>One loop adds both, word by word.</summary>
    Fios,

    /// <summary>Column by column, into a sum of three words.</summary>
    Fips,
}

/// <summary>
/// Montgomery multiplication in one thread, unrolled, in each of the three orders. See <see cref="Intrinsics"/>.
/// </summary>
/// <remarks>
/// For n words it computes a·b / 2^(32n) modulo m, with no division. It adds up the n partial products of a·b, from the
/// lowest. After each it also adds q·m, which changes nothing modulo m. As q is the sum's lowest word times −1/m, that
/// word becomes zero and is dropped, which divides by 2^32. With one operand below m, the sum ends below 2m. A masked
/// subtraction then brings it below m, where Neves and Araujo spend an extra word to do without.
/// </remarks>
internal static class Interleavings
{
    [IntrinsicImplementation]
    public static TRow Multiply<TRow>(int order, TRow a, TRow b, TRow m, uint minusInverse) where TRow : unmanaged =>
        Row<TRow>(Multiply(new(), order, Words(a), Words(b), Words(m), minusInverse));

    [IntrinsicImplementation]
    public static TRow Square<TRow>(int order, TRow a, TRow m, uint minusInverse) where TRow : unmanaged =>
        Row<TRow>(Square(new(), order, Words(a), Words(m), minusInverse));

    private static Word[] Multiply(Machine machine, int order, Word[] a, Word[] b, Word[] m, Word minusInverse) =>
        Reduce(machine, (Interleaving)order, PartialProduct.OfProduct(a, b), m, minusInverse);

    private static Word[] Square(Machine machine, int order, Word[] a, Word[] m, Word minusInverse) =>
        Reduce(machine, (Interleaving)order, PartialProduct.OfSquare(machine, a), m, minusInverse);

    private static Word[] Reduce(
        Machine machine, Interleaving order, PartialProduct[] lines, Word[] m, Word minusInverse)
    {
        // A word longer than m, and below 2m.
        Word[] sum = order switch
        {
            Interleaving.Cios => Cios(machine, lines, m, minusInverse),
            Interleaving.Fios => Fios(machine, lines, m, minusInverse),
            _ => Fips(machine, lines, m, minusInverse),
        };
        Word[] difference = machine.Subtract(sum, m);
        Word borrowed = machine.Subtract(0, 0, Carry.In);
        return [.. m.Select((_, i) => machine.Select(borrowed, sum[i], difference[i]))];
    }

    private static Word[] Cios(Machine machine, PartialProduct[] lines, Word[] m, Word minusInverse)
    {
        Word[] sum = new Word[m.Length + 1];
        foreach (PartialProduct line in lines)
        {
            Word? carry = null;
            for (int j = 0; j < m.Length; j++)
            {
                if (line.Factors[j] is { } factor)
                    (sum[j], carry) = MultiplyAdd(machine, factor, line.Multiplier, sum[j], carry);
            }
            (Word Low, Word High) top = Add(machine, (sum[^1], 0), carry, line.Top);

            Word q = machine.MultiplyAddLow(sum[0], minusInverse, 0);
            carry = MultiplyAdd(machine, m[0], q, sum[0], null).High;
            for (int j = 1; j < m.Length; j++)
                (sum[j - 1], carry) = MultiplyAdd(machine, m[j], q, sum[j], carry);
            (sum[^2], sum[^1]) = Add(machine, top, carry);
        }
        return sum;
    }

    /// <summary>Two carries run side by side, so that none has to ripple.</summary>
    private static Word[] Fios(Machine machine, PartialProduct[] lines, Word[] m, Word minusInverse)
    {
        Word[] sum = new Word[m.Length + 1];
        foreach (PartialProduct line in lines)
        {
            (Word word, Word? productCarry) = (sum[0], null);
            if (line.Factors[0] is { } first)
                (word, productCarry) = MultiplyAdd(machine, first, line.Multiplier, word, null);
            Word q = machine.MultiplyAddLow(word, minusInverse, 0);
            Word reductionCarry = MultiplyAdd(machine, m[0], q, word, null).High;
            for (int j = 1; j < m.Length; j++)
            {
                word = reductionCarry;
                if (line.Factors[j] is { } factor)
                    (word, productCarry) = MultiplyAdd(machine, factor, line.Multiplier, word, productCarry);
                (sum[j - 1], reductionCarry) = MultiplyAdd(machine, m[j], q, sum[j], word);
            }
            (sum[^2], sum[^1]) = Add(machine, (sum[^1], 0), productCarry, reductionCarry, line.Top);
        }
        return sum;
    }

    private static Word[] Fips(Machine machine, PartialProduct[] lines, Word[] m, Word minusInverse)
    {
        int n = m.Length;
        Word[] q = new Word[n], result = new Word[n], sum = new Word[3];
        void Accumulate(Word a, Word b) => sum =
        [
            machine.MultiplyAddLow(a, b, sum[0], Carry.Out),
            machine.MultiplyAddHigh(a, b, sum[1], Carry.Through),
            machine.Add(sum[2], 0, Carry.In),
        ];

        for (int column = 0; column < 2 * n; column++, sum = [sum[1], sum[2], 0])
        {
            if (column >= n && lines[column - n].Top is { } top)
                sum = machine.Add(sum, [top]);
            for (int i = Math.Max(0, column - n + 1); i <= Math.Min(column, n - 1); i++)
            {
                if (lines[i].Factors[column - i] is { } factor)
                    Accumulate(factor, lines[i].Multiplier);
                if (i == column)
                    q[i] = machine.MultiplyAddLow(sum[0], minusInverse, 0);
                Accumulate(m[column - i], q[i]);
            }
            if (column >= n)
                result[column - n] = sum[0];
        }
        return [.. result, sum[0]];
    }

    /// <summary>
    /// a·b + c + d, which fits two words. Adding c and d first gives ptxas the register pair that its wide multiply-add
    /// takes.
    /// </summary>
    private static (Word Low, Word High) MultiplyAdd(Machine machine, Word a, Word b, Word c, Word? d)
    {
        (Word low, Word high) = Add(machine, (c, 0), d);
        return (machine.MultiplyAddLow(a, b, low, Carry.Out), machine.MultiplyAddHigh(a, b, high, Carry.In));
    }

    private static (Word Low, Word High) Add(Machine machine, (Word Low, Word High) sum, params Word?[] words)
    {
        foreach (Word word in words.OfType<Word>())
            sum = (machine.Add(sum.Low, word, Carry.Out), machine.Add(sum.High, 0, Carry.In));
        return sum;
    }
}
