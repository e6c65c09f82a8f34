using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Doubles;

/// <summary>Montgomery multiplication modulo any odd m, on 52-bit limbs held in doubles.</summary>
/// <remarks>
/// Reducing a product modulo m would take a division. Montgomery's method instead adds the multiple of m that makes
/// the lowest limb zero, and drops that limb. After a step for each limb, it has x·y/R mod m, where R is 2 to the
/// number of bits in all the limbs. Numbers are kept multiplied by R, so that a product is again of that form.
///
/// The multiples add up to less than R·m. If x and y are below 2m, the result is therefore below 4m²/R + m. We make R
/// exceed 4m, so that is below 2m again, and m is never subtracted.
///
/// A <see cref="Team"/> shares a number, with n limbs in each thread. For each rank in turn, every thread multiplies
/// its own limbs of x by that rank's limbs of y, and the team then takes n steps. Carries are settled once, at the end.
/// May leak: the lengths, never a value.
/// </remarks>
internal readonly struct DoubleRing<TRow> : IRing<TRow> where TRow : unmanaged
{
    private readonly Team _team;
    private readonly TRow _modulus;
    private readonly Join<uint, uint> _minusInverse;

    private DoubleRing(Team team, ArrayView<uint> memory, Region modulus)
    {
        _team = team;
        _modulus = DoubleOps.ToDoubles(team.Load<TRow>(memory, modulus));

        // A step needs -1/m modulo 2^52. If v·m + 1 is a multiple of 2^32, then its square is one of 2^64, and that
        // square is v·(2 + v·m)·m + 1. So one such Newton step takes the inverse from 32 bits to 64.
        int at = modulus.At(team.Item);
        ulong inverse = Limbs.MinusInverse(memory[at]);
        ulong lowestLimb = memory[at] | ((ulong)memory[at + 1] << 32);
        inverse *= 2 + lowestLimb * inverse;
        _minusInverse = new((uint)inverse, (uint)(inverse >> 32));
    }

    public TRow Unit => DoubleOps.ToDoubles(RowOps.Small<TRow>(_team.IsFirst));

    private static int LimbsInThread => RegisterRow.Length<TRow>() / 2;

    private static bool AllowsTeam => DoubleLimbs.AllowsTeam(LimbsInThread);

    /// <summary>The kernel. Its numbers, but for the exponent, are 52-bit integers in memory.</summary>
    public static void Power(ArrayView<uint> memory, PowerArguments arguments)
    {
        Team team = new(arguments.Team);
        DoubleRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow x = DoubleOps.ToDoubles(team.Load<TRow>(memory, arguments.Values));
        TRow one = DoubleOps.ToDoubles(team.Load<TRow>(memory, arguments.One));
        TRow power = WindowedPower.Run(ring, x, one, memory, arguments, team.Item);
        team.Store(memory, arguments.Values, DoubleOps.ToIntegers(power));
    }

    public TRow Step(TRow x, bool square, WindowTable<TRow> table, int entries, int digit)
    {
        TRow sum = default, factor = default;
        if (!square)
            factor = table.Scan(entries, digit);

        // Where there can be no team, the condition is a constant, and the kernel has no loop here.
        int rank = 0;
        do
        {
            Join<TRow, TRow> product = square
                ? DoubleOps.Square(sum, x, _team.Lane(rank))
                : DoubleOps.Multiply(sum, x, factor, _team.Lane(rank));
            sum = Reduce(product);
        } while (AllowsTeam && ++rank < _team.Size);
        return DoubleOps.ToDoubles(Settle(sum));
    }

    /// <summary>Takes n steps. They move the columns down so far that the product's high half lines up.</summary>
    private TRow Reduce(Join<TRow, TRow> product)
    {
        TRow sum = product.Low;
        for (int limbs = 0; limbs < LimbsInThread; limbs += DoubleOps.LimbsPerReduction)
            sum = DoubleOps.Reduce(sum, _modulus, _minusInverse, _team.Lane(0), _team.Lane(_team.Rank + 1));
        return DoubleOps.AddHigh(sum, product.High);
    }

    /// <summary>Turns the team's columns into 52-bit integers, in the same steps wherever the carries run.</summary>
    private TRow Settle(TRow columns)
    {
        Join<TRow, uint> propagated = DoubleOps.Propagate(columns, 0);
        TRow limbs = propagated.Low;
        if (!AllowsTeam || _team.Size == 1)
            return limbs;

        // Each lane takes the carry of the one below. The first gets the last one's: zero, as the value is below R.
        uint fromBelow = RowOps.Shuffle(propagated.High, _team.Lane(_team.Rank - 1));

        // Adding that may carry one more bit out of a lane, which may ripple on. The team works out where it does.
        Join<uint, uint> wouldCarry = DoubleOps.WouldCarry(limbs, fromBelow);
        uint makes = wouldCarry.Low;
        uint passesOn = wouldCarry.High - wouldCarry.Low;
        uint rippled = (uint)(_team.Carries(makes, passesOn) >> _team.Rank) & 1;
        return DoubleOps.Propagate(limbs, fromBelow + rippled).Low;
    }
}
