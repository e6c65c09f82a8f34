using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

/// <summary>
/// One line of a long multiplication: a word times a number. Partial product i stands i words up in the total. A square
/// is a product with emptier lines, so each <see cref="Interleaving"/> is written once and serves both.
/// </summary>
/// <param name="Multiplier">The word.</param>
/// <param name="Factors">What it multiplies, as long as the modulus. Null where there is nothing to multiply.</param>
/// <param name="Top">A word to add just above them.</param>
internal sealed record PartialProduct(Word Multiplier, Word?[] Factors, Word? Top = null)
{
    public static PartialProduct[] OfProduct(Word[] a, Word[] b) =>
        [.. b.Select(word => new PartialProduct(word, [.. a]))];

    /// <summary>
    /// In a square, a[i]·a[j] and a[j]·a[i] are the same. So line i multiplies a[i] by itself and by twice the words
    /// above it, and leaves out those below. That takes n(n + 1)/2 products in place of n².
    /// </summary>
    public static PartialProduct[] OfSquare(Machine machine, Word[] a)
    {
        Word[] twice = [.. a.Select((word, i) => machine.ShiftLeft(i == 0 ? 0 : a[i - 1], word, 1))];

        // Doubling may shift a bit out of the top word. This mask is all ones if it did.
        Word shiftedOut = machine.Subtract(0, machine.ShiftLeft(a[^1], 0, 1));
        return [.. a.Select(Line)];

        PartialProduct Line(Word word, int i)
        {
            Word?[] nothingBelow = new Word?[i];
            if (i == a.Length - 1)
                return new(word, [.. nothingBelow, word]);

            // The low bit of this word came from a[i], which is not to be doubled.
            Word next = machine.And(twice[i + 1], ~1u);
            return new(word, [.. nothingBelow, word, next, .. twice[(i + 2)..]], Top: machine.And(word, shiftedOut));
        }
    }
}
