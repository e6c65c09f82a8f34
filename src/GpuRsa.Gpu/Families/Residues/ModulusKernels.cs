using GpuRsa.Arithmetic;
using ILGPU;

namespace GpuRsa.Gpu.Families.Residues;

/// <param name="Constants">Of the residue system.</param>
/// <param name="Count">How many moduli there are.</param>
/// <param name="Moduli">In limbs.</param>
/// <param name="Words">
/// Gets the modulus words, by which N enters a product: c·W/N for each place of base A, and then N for each of base B.
/// </param>
/// <param name="Flaws">Gets a word for each place of base A, which is set if that prime divides N.</param>
internal readonly record struct ModulusArguments(
    ResidueConstants Constants, int Count, Region Moduli, Region Words, Region Flaws);

/// <param name="Constants">Of the residue system.</param>
/// <param name="Count">How many moduli there are.</param>
/// <param name="Words">See <see cref="ModulusArguments"/>.</param>
/// <param name="Flaws">A place's word is also set if its column of the matrix could overflow.</param>
/// <param name="Matrices">Gets each modulus's matrix to B.</param>
/// <param name="LargestTopByte">Of a digit of the quotient.</param>
/// <param name="MostAdded">See <see cref="ResidueBounds.MostAdded"/>.</param>
internal readonly record struct MatrixArguments(
    ResidueConstants Constants, int Count, Region Words, Region Flaws, Region Matrices,
    uint LargestTopByte, uint MostAdded);

/// <summary>
/// The kernels that work out what a product needs to know of a modulus N, and whether it can serve that N at all.
/// Each has a thread for each place of each modulus. May leak: lengths, never a value.
/// </summary>
internal static class ModulusKernels
{
    public static void BuildWords(ArrayView<uint> memory, ModulusArguments arguments)
    {
        ResidueConstants constants = arguments.Constants;
        int item = Grid.GlobalIndex.X / constants.Places;
        int place = Grid.GlobalIndex.X - item * constants.Places;
        if (item >= arguments.Count)
            return;

        int modulus = arguments.Moduli.At(item);
        WordModulus m = new(memory[constants.PrimesOfA + place]);
        WordModulus p = new(memory[constants.PrimesOfB + place]);
        uint inA = m.Remainder(memory, modulus, constants.Limbs);
        uint inB = p.Remainder(memory, modulus, constants.Limbs);

        int words = arguments.Words.At(item);
        memory[words + place] = m.Multiply(m.Invert(inA), memory[constants.QuotientFactors + place]);
        memory[words + constants.Places + place] = p.Multiply(inB, memory[constants.PlainFactors + place]);
        memory[arguments.Flaws.At(item) + place] = Mask.IsZero(inA).Bits;
    }

    /// <summary>
    /// Builds the column for one prime p, and checks that its sums stay within their bounds for any input.
    /// </summary>
    /// <remarks>
    /// What goes into this matrix is a product in base A, which has yet to be multiplied by c/N to become a digit of
    /// the quotient. So its byte b stands for 2^(8b)·c/N mod m units of that digit. Each unit adds N times its weight
    /// in base B, and the entry is the product of the two.
    /// </remarks>
    public static void BuildMatrix(ArrayView<uint> memory, MatrixArguments arguments)
    {
        ResidueConstants constants = arguments.Constants;
        int item = Grid.GlobalIndex.X / constants.Places;
        int to = Grid.GlobalIndex.X - item * constants.Places;
        if (item >= arguments.Count)
            return;

        int words = arguments.Words.At(item);
        int matrix = arguments.Matrices.At(item);
        WordModulus p = new(memory[constants.PrimesOfB + to]);
        uint modulus = memory[words + constants.Places + to];
        uint wModP = memory[constants.WModP + to];
        uint reciprocal = memory[constants.Reciprocals + to];
        uint topByte = arguments.LargestTopByte;
        ulong largestLow = 0, largestHigh = 0;
        for (int from = 0; from < constants.Places; from++)
        {
            // This word is c·W/N, and reducing it takes the W away.
            WordModulus m = new(memory[constants.PrimesOfA + from]);
            ulong factor = memory[words + from];
            uint weight = p.Multiply(modulus, memory[constants.ToB + from * constants.Places + to]);
            uint first = Pair(p.Multiply(m.Reduce(factor), weight), wModP, reciprocal);
            uint second = Pair(p.Multiply(m.Reduce(factor << 8), weight), wModP, reciprocal);
            uint third = Pair(p.Multiply(m.Reduce(factor << 16), weight), wModP, reciprocal);
            uint fourth = Pair(p.Multiply(m.Reduce(factor << 24), weight), wModP, reciprocal);
            for (int b = 0; b < 4; b++)
            {
                int at = ExtensionMatrix.WordAt(from, to, b, constants.Slots);
                memory[matrix + at] = ExtensionMatrix.Pack(first, second, third, fourth, b);
            }

            // The sums are largest when every byte that goes in is.
            largestLow += 255 * (Low(first) + Low(second) + Low(third)) + topByte * Low(fourth);
            largestHigh += 255 * (High(first) + High(second) + High(third)) + topByte * High(fourth);
        }

        // The room that is left has a top half only if it is negative.
        ulong roomLeft = arguments.MostAdded - largestHigh;
        Mask lowFits = Mask.IsZero((uint)(largestLow >> 32));
        Mask highFits = Mask.IsZero((uint)(roomLeft >> 32));
        memory[arguments.Flaws.At(item) + to] |= (~(lowFits & highFits)).Bits;
    }

    private static uint Low(uint entry) => entry & 0xffff;

    private static uint High(uint entry) => entry >> 16;

    /// <summary>
    /// Writes a residue as L + H·(W mod p), with L in the lower 16 bits and H in the upper. That is L + H·W modulo p.
    /// So the sum of many L and the sum of their H are the two halves of one 64-bit number, which needs no folding.
    /// </summary>
    private static uint Pair(uint residue, uint wModP, uint reciprocal)
    {
        // Multiplying by the reciprocal divides by W mod p, in constant time.
        uint high = (uint)(((ulong)residue * reciprocal) >> ResidueConstants.ReciprocalBits);
        uint low = residue - high * wModP;
        return (high << 16) | low;
    }
}
