using ILGPU;

namespace GpuRsa.Gpu.Families.Residues;

/// <param name="Constants">Of the residue system.</param>
/// <param name="Count">How many numbers there are.</param>
/// <param name="Numbers">In limbs.</param>
/// <param name="Residues">Gets them in base B.</param>
internal readonly record struct EncodeArguments(ResidueConstants Constants, int Count, Region Numbers, Region Residues);

/// <summary>
/// The kernel that takes numbers from limbs to base B, a thread for each residue. May leak: lengths, never a value.
/// </summary>
internal static class ResidueEncoding
{
    public static void Encode(ArrayView<uint> memory, EncodeArguments arguments)
    {
        ResidueConstants constants = arguments.Constants;
        int item = Grid.GlobalIndex.X / constants.Places;
        int place = Grid.GlobalIndex.X - item * constants.Places;
        if (item >= arguments.Count)
            return;

        WordModulus p = new(memory[constants.PrimesOfB + place]);
        uint remainder = p.Remainder(memory, arguments.Numbers.At(item), constants.Limbs);
        memory[arguments.Residues.At(item) + place] = p.Multiply(remainder, memory[constants.StoredFactors + place]);
    }
}
