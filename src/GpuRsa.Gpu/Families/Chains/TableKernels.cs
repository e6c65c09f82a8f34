using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Chains;

/// <param name="Team">Threads for each key.</param>
/// <param name="Modulus">Odd.</param>
/// <param name="MinModulusBits">No modulus is shorter.</param>
/// <param name="Bits">The power of two that is wanted.</param>
/// <param name="Results">
/// Zeros so far. Gets 2^Bits·R², and after it each further result, which is the last over R.
/// </param>
/// <param name="Count">How many results a key gets. See <see cref="ReduceArguments"/> for why it is short.</param>
internal readonly record struct ScaleArguments(
    int Team, Region Modulus, int MinModulusBits, int Bits, Region Results, short Count);

/// <param name="Team">Threads for each key.</param>
/// <param name="Modulus">n.</param>
/// <param name="R">R mod n.</param>
/// <param name="RSquared">R² mod n.</param>
/// <param name="Q">The second prime, as long as n.</param>
/// <param name="InverseQ">1/q mod p, as long as n.</param>
/// <param name="ForP">Gets the weight of the power modulo p.</param>
/// <param name="ForQ">Gets the other.</param>
internal readonly record struct WeightArguments(
    int Team, Region Modulus, Region R, Region RSquared, Region Q, Region InverseQ, Region ForP, Region ForQ);

/// <summary>
/// The kernels that build keys' tables, a team for each key. They cost a few multiplications, so every chunk builds its
/// own, and nothing derived from a key outlives the chunk. May leak: lengths, never a value.
/// </summary>
internal static class TableKernels<TRow> where TRow : unmanaged
{
    /// <summary>About this many doublings cost as much as a squaring.</summary>
    private const int MostDoublings = 32;

    /// <summary>Computes powers of two modulo a number, without dividing.</summary>
    public static void Scale(ArrayView<uint> memory, ScaleArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        int words = RegisterRow.Length<TRow>() * team.Size;

        // Start from a power of two that no modulus is below. Doubling it up to R gives 1 in Montgomery form.
        int start = arguments.MinModulusBits - 1;
        if (team.Rank == (start >> 5) / RegisterRow.Length<TRow>())
            memory[arguments.Results.At(team.Item) + (start >> 5)] = 1u << (start & 31);
        TRow x = ring.Reduce(team.Load<TRow>(memory, arguments.Results), 0);

        // Raise 2 to this power, by squaring and doubling. Its first few bits are cheaper by doubling alone.
        int power = arguments.Bits + 32 * words, bit = 0;
        while (power >> bit > MostDoublings)
            bit++;
        for (int doublings = 32 * words - start + (power >> bit); bit >= 0; doublings = power >> --bit & 1)
        {
            for (; doublings > 0; doublings--)
                x = ring.Add(x, x);
            if (bit > 0)
                x = ring.Multiply(x, x);
        }

        for (int i = 0; i < arguments.Count; i++)
        {
            if (i > 0)
                x = ring.Multiply(ring.Unit, x);
            team.Store(memory, arguments.Results.Skip(i * words), x);
        }
    }

    /// <summary>
    /// The CRT's weights, in Montgomery form. The first is q·(1/q mod p), which is 1 modulo p and 0 modulo q.
    /// The second is 1 less that, which is the other way round.
    /// </summary>
    public static void Weigh(ArrayView<uint> memory, WeightArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);

        // Each multiplication divides by R, so the factors q, R², 1/q and R² leave one R.
        TRow weight = team.Load<TRow>(memory, arguments.Q);
        for (int step = 0; step < 3; step++)
            weight =
                ring.Multiply(weight, team.Load<TRow>(memory, step == 1 ? arguments.InverseQ : arguments.RSquared));
        team.Store(memory, arguments.ForP, weight);
        team.Store(memory, arguments.ForQ, ring.Add(ring.Negate(weight), team.Load<TRow>(memory, arguments.R)));
    }
}
