using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

/// <summary>
/// One row of a schoolbook product: row i stands i words up. A square is a product with emptier rows,
/// so each <see cref="Interleaving"/> is written once and serves both.
/// </summary>
/// <param name="Multiplier">The row's own word.</param>
/// <param name="Factors">What it multiplies, as long as the modulus. Null where there is nothing to multiply.</param>
/// <param name="Top">A word to add just above them.</param>
internal sealed record ProductRow(Word Multiplier, Word?[] Factors, Word? Top = null)
{
    public static ProductRow[] OfProduct(Word[] a, Word[] b) => [.. b.Select(word => new ProductRow(word, [.. a]))];

    /// <summary>Row i multiplies a[i] by itself, and by twice the words above it. That takes n(n + 1)/2 products in place of n².</summary>
    public static ProductRow[] OfSquare(Machine machine, Word[] a)
    {
        Word[] twice = [.. a.Select((word, i) => machine.ShiftLeft(i == 0 ? 0 : a[i - 1], word, 1))];
        Word shiftedOut = machine.Subtract(0, machine.ShiftLeft(a[^1], 0, 1));
        return [.. a.Select((word, i) => i == a.Length - 1
            ? new ProductRow(word, [.. new Word?[i], word])
            : new ProductRow(word, [.. new Word?[i], word, machine.And(twice[i + 1], ~1u), .. twice[(i + 2)..]], machine.And(word, shiftedOut)))];
    }
}
