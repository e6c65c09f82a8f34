using GpuRsa.Backends;

namespace GpuRsa.Engine.Powers;

/// <summary>
/// The numbers of a <c>ModPow</c> call, and the place for its results. Used from many threads at once.
/// </summary>
internal interface IPowers
{
    const int MaxBits = 16384;

    int Count { get; }

    /// <summary>The smallest shape that holds an item. May leak: lengths, and that the item is refused.</summary>
    /// <exception cref="ArgumentException">The item is not one that can be computed.</exception>
    PowerShape Measure(int index);

    /// <summary>Writes every byte of three big-endian numbers, which are no shorter than measured.</summary>
    void Read(int index, Span<byte> @base, Span<byte> modulus, Span<byte> exponent);

    void WriteResult(int index, ReadOnlySpan<byte> result);

    /// <summary>How many items there are, when each list has one number for each item or one for them all.</summary>
    static int CountOf(int bases, int exponents, int moduli)
    {
        int count = bases != 1 ? bases : exponents != 1 ? exponents : moduli;
        bool Fits(int numbers) => numbers == 1 || numbers == count;
        if (Fits(exponents) && Fits(moduli))
            return count;
        throw new ArgumentException(
            $"There are {bases} bases, {exponents} exponents and {moduli} moduli. " +
            "Give one of each for every item, or one that all items share.");
    }

    static ArgumentException Refuse(string what, int index, string why) => new($"The {what} of item {index} {why}.");
}
