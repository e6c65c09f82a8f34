using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Chains;

/// <summary>
/// The kernels that have a team for each item: the general exponentiation, and the steps before and after any other.
/// </summary>
internal static class ChainKernels<TRow> where TRow : unmanaged
{
    public static void Power(ArrayView<uint> memory, PowerArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow x = team.Load<TRow>(memory, arguments.Values);
        TRow one = team.Load<TRow>(memory, arguments.One);
        team.Store(memory, arguments.Values, WindowedPower.Run(ring, x, one, memory, arguments, team.Item));
    }

    /// <summary>Reduces an input of two parts modulo a prime, and scales it on the way.</summary>
    public static void Mix(ArrayView<uint> memory, MixArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow a = ring.Multiply(team.Load<TRow>(memory, arguments.A), team.Load<TRow>(memory, arguments.AFactor));
        TRow b = ring.Multiply(team.Load<TRow>(memory, arguments.B), team.Load<TRow>(memory, arguments.BFactor));
        team.Store(memory, arguments.Result, ring.Add(a, b));
    }

    /// <summary>
    /// Joins the two halves by the Chinese remainder theorem. The weight w is 1 modulo p and 0 modulo q, so
    /// modQ + (modP − modQ)·w is modP modulo p and modQ modulo q. See <see cref="TableKernels{TRow}.Weigh"/>.
    /// </summary>
    public static void Recombine(ArrayView<uint> memory, RecombineArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow modQ = team.Load<TRow>(memory, arguments.ModQ);
        TRow gap = ring.Subtract(team.Load<TRow>(memory, arguments.ModP), modQ);
        TRow correction = ring.Multiply(gap, team.Load<TRow>(memory, arguments.Weight));
        team.Store(memory, arguments.Result, ring.Add(modQ, correction));
    }

    /// <summary>
    /// The public operation, and so the check of a private one. It goes down the bits of e, squares for each, and
    /// multiplies for each that is set. Only those public bits steer it.
    /// </summary>
    public static void PublicPowerVarTime(ArrayView<uint> memory, PublicArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        int exponent = arguments.Exponent.At(team.Item);
        int topBit = arguments.ExponentBits - 1;

        // Multiplying by R² gives x·R, the Montgomery form. An e that is shorter than the longest starts from 1·R.
        TRow x = ring.Multiply(team.Load<TRow>(memory, arguments.Values), team.Load<TRow>(memory, arguments.RSquared));
        TRow power = RowOps.Select(BitMask(memory, exponent, topBit), x, team.Load<TRow>(memory, arguments.R));
        for (int bit = topBit - 1; bit >= 0; bit--)
        {
            power = ring.Square(power);

            // The last bit is always set. Multiplying by the plain value then takes the factor R away as well.
            if (bit == 0)
                x = team.Load<TRow>(memory, arguments.Values);

            // A warp's items move in step. So all multiply if any has this bit set, and the others drop the product.
            uint isSet = BitMask(memory, exponent, bit);
            if (RowOps.Ballot(isSet) != 0)
                power = RowOps.Select(isSet, ring.Multiply(power, x), power);
        }

        TRow result = power;
        if (arguments.Verdicts != PublicArguments.NoVerdicts)
        {
            uint passed = ring.Equal(power, team.Load<TRow>(memory, arguments.Expected));
            result = RowOps.Select(passed, x, default);
            if (team.Rank == 0)
                memory.Cast<byte>()[arguments.Verdicts + team.Item] = (byte)(passed & 1);
        }
        team.Store(memory, arguments.Values, result);
    }

    public static void Reduce(ArrayView<uint> memory, ReduceArguments arguments)
    {
        Team team = new(arguments.Team);
        ChainRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow x = team.Load<TRow>(memory, arguments.Values);
        team.Store(memory, arguments.Values, ring.Reduce(x, overflow: 0));
    }

    private static uint BitMask(ArrayView<uint> memory, int number, int bit)
    {
        uint word = memory[number + (bit >> 5)];
        return Mask.FromBit(word >> (bit & 31)).Bits;
    }
}
