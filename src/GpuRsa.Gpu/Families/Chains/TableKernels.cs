using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Chains;

/// <summary>
/// The kernels that build keys' tables, a team for each key. They cost a few multiplications, so every chunk builds its
/// own, and nothing derived from a key outlives the chunk. May leak: lengths, never a value.
/// </summary>
internal static class TableKernels<TRow> where TRow : unmanaged
{
    /// <summary>About this many doublings cost as much as a squaring.</summary>
    private const int MostDoublings = 32;

    /// <summary>Computes powers of two modulo a secret number, without dividing.</summary>
    /// <remarks>
    /// The first result, 2^Bits·R², is the Montgomery form of 2^k, where k is Bits plus the bits of R. In that form,
    /// adding a number to itself adds 1 to its exponent, and a Montgomery squaring doubles the exponent. So we build k
    /// from its top bit down. The start is 2^0, whose form is R itself, and doublings lead there too.
    /// </remarks>
    public static void Scale(ArrayView<uint> memory, ScaleArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        int words = RegisterRow.Length<TRow>() * team.Size;
        int bitsOfR = 32 * words;

        // No modulus is below this power of two. The lane that holds its bit sets it, and then reads it back.
        int start = arguments.MinModulusBits - 1;
        int wordOfStart = start >> 5;
        if (team.Rank == wordOfStart / RegisterRow.Length<TRow>())
            memory[arguments.Results.At(team.Item) + wordOfStart] = 1u << (start & 31);
        TRow x = ring.Reduce(team.Load<TRow>(memory, arguments.Results), overflow: 0);

        // The top few bits of k are cheaper by doubling alone, so they join the doublings that lead up to R.
        int k = arguments.Bits + bitsOfR;
        int bit = 0;
        while (k >> bit > MostDoublings)
            bit++;
        int doublings = bitsOfR - start + (k >> bit);
        while (bit >= 0)
        {
            for (; doublings > 0; doublings--)
                x = ring.Add(x, x);
            if (bit > 0)
                x = ring.Square(x);
            bit--;
            doublings = (k >> bit) & 1;
        }

        // A Montgomery product with the plain number 1 divides by R.
        for (int i = 0; i < arguments.Count; i++)
        {
            if (i > 0)
                x = ring.Multiply(ring.Unit, x);
            team.Store(memory, arguments.Results.Skip(i * words), x);
        }
    }

    /// <summary>
    /// Computes the weight for <see cref="ChainKernels{TRow}.Recombine"/>, in Montgomery form. It is q·(1/q mod p),
    /// which is 1 modulo p and 0 modulo q.
    /// </summary>
    public static void Weigh(ArrayView<uint> memory, WeightArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);

        // Each of three products divides by R, so the factors q, R², 1/q and R² leave one R. The loop keeps the kernel
        // to one copy of the product.
        TRow weight = team.Load<TRow>(memory, arguments.Q);
        for (int step = 0; step < 3; step++)
        {
            Region factor = step == 1 ? arguments.InverseQ : arguments.RSquared;
            weight = ring.Multiply(weight, team.Load<TRow>(memory, factor));
        }
        team.Store(memory, arguments.Weight, weight);
    }
}
