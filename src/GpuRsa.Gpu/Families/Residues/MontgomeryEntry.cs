using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Residues;

/// <param name="Team">Threads for each number.</param>
/// <param name="Constants">Of the residue system.</param>
/// <param name="Modulus">N, in limbs like the rest.</param>
/// <param name="From">The numbers.</param>
/// <param name="To">Gets the results, fully reduced.</param>
internal readonly record struct EnterArguments(
    int Team, ResidueConstants Constants, Region Modulus, Region From, Region To);

/// <summary>
/// The kernel that takes numbers into the Montgomery form whose radix is M. It uses carry chains, whose own radix is
/// R = W^Limbs. May leak: lengths, never a value.
/// </summary>
/// <typeparam name="TRow">A thread's part of a modulus.</typeparam>
internal static class MontgomeryEntry<TRow> where TRow : unmanaged
{
    /// <summary>
    /// From x·R² to x·M. M is longer than a modulus, so it comes as two factors, and each product divides by R.
    /// </summary>
    public static void Enter(ArrayView<uint> memory, EnterArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow x = team.Load<TRow>(memory, arguments.From);
        for (int half = 0; half < 2; half++)
        {
            int factor = arguments.Constants.HalvesOfM + half * arguments.Constants.Limbs;
            x = ring.Multiply(x, team.LoadAt<TRow>(memory, factor));
        }
        team.Store(memory, arguments.To, x);
    }
}
