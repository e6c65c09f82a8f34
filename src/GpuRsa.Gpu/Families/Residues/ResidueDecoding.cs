using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Residues;

/// <param name="Team">Threads for each number.</param>
/// <param name="Constants">Of the residue system.</param>
/// <param name="Modulus">N, in limbs.</param>
/// <param name="Residues">Each result times R, in base B.</param>
/// <param name="Results">Gets them in limbs, fully reduced.</param>
/// <param name="Flaws">What <see cref="ModulusKernels"/> found wrong with each item's modulus.</param>
/// <param name="DeclinedAt">See <see cref="Script.DeclinedAt"/>. An item with a flaw is declined.</param>
internal readonly record struct DecodeArguments(
    int Team, ResidueConstants Constants, Region Modulus, Region Residues, Region Results, Region Flaws,
    int DeclinedAt);

/// <summary>
/// The kernel that takes results from base B to limbs. It finishes with carry chains, whose radix is R = W^Limbs.
/// May leak: lengths, never a value.
/// </summary>
/// <typeparam name="TRow">A thread's part of a modulus.</typeparam>
internal static class ResidueDecoding<TRow> where TRow : unmanaged
{
    public static void Decode(ArrayView<uint> memory, DecodeArguments arguments)
    {
        Team team = new(arguments.Team);
        Join<TRow, uint> number = Combine(memory, team, arguments.Constants, arguments.Residues.At(team.Item));

        // The number is low + high·R, so dividing it by R gives low/R + high. It is below 2QN and 2Q is below R, so
        // high is below N.
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow lower = ring.Multiply(number.Low, ring.Unit);
        TRow upper = RowOps.Small<TRow>(number.High * team.IsFirst);
        team.Store(memory, arguments.Results, ring.Add(lower, upper));

        int flaws = arguments.Flaws.At(team.Item);
        uint flawed = 0;
        for (int place = team.Rank; place < arguments.Constants.Places; place += team.Size)
            flawed |= memory[flaws + place];
        Mask declined = ~Mask.IsZero(team.Ballot(flawed));
        int half = Grid.IdxY;
        if (team.Rank == 0)
            memory.Cast<byte>()[arguments.DeclinedAt + 2 * team.Item + half] = (byte)(declined.Bits & 1);
    }

    /// <summary>
    /// By the Chinese remainder theorem, x = Σ digit·P/p − α·P, where α = ⌊Σ digit/p⌋. It has one limb more than the
    /// team holds, which the first lane gets. Whatever lies above that limb cancels, and so is never computed.
    /// </summary>
    private static Join<TRow, uint> Combine(ArrayView<uint> memory, Team team, ResidueConstants constants, int residues)
    {
        Join<TRow, Join<uint, uint>> sum = default;
        ulong fractions = 0;
        uint top = 0;
        for (int place = 0; place <= constants.Places; place++)
        {
            // The last round takes α as its digit, and −P as its cofactor. The fractions sum to α + x/P and under 2^-17
            // more, and x is below P/2, so their whole part is α.
            uint digit = (uint)(fractions >> ResidueConstants.InverseBits);
            if (place < constants.Places)
            {
                WordModulus p = new(memory[constants.PrimesOfB + place]);
                digit = p.Multiply(memory[residues + place], memory[constants.DigitFactors + place]);
                fractions += (ulong)digit * memory[constants.Inverses + place];
            }

            int cofactor = constants.Cofactors + place * constants.CofactorPitch;
            sum = ResidueOps.AddProduct(sum, team.LoadAt<TRow>(memory, cofactor), digit);
            top += digit * memory[cofactor + constants.Limbs];
        }

        // What has overflowed each lane moves up a lane in each round. From the last, it comes round to the top limb.
        uint takesCarry = team.IsFirst - 1; // All ones, except in the first lane.
        for (int round = 0; round < team.Size; round++)
        {
            Join<uint, uint> carry = RowOps.Shuffle(sum.High, team.Lane(team.Rank - 1));
            top += carry.Low;
            TRow addend = RowOps.Small<TRow>(carry.Low & takesCarry, carry.High & takesCarry);
            Join<TRow, uint> added = ChainOps.Add(sum.Low, addend, flip: 0, carry: 0);
            sum = new(added.Low, new(added.High, 0));
        }
        return new(sum.Low, top);
    }
}
