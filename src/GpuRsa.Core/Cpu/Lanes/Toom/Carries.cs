using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;
using static GpuRsa.Cpu.Lanes.Toom.Doubles;

namespace GpuRsa.Cpu.Lanes.Toom;

/// <summary>Turns columns back into limbs with the same total value, whose digits are small again.</summary>
/// <remarks>
/// <para>
/// <b>Coefficients.</b> A column is a polynomial c0 + c1·t + … + c4·t⁴, known by its values v(0), v(1), v(−1), v(2) and
/// v(∞). Two are at hand: c0 = v(0) and c4 = v(∞). Writing out the other values gives
/// <code>
/// twiceOdd    = v(1) − v(−1)  =  2·c1 + 2·c3
/// allButFirst = v(1) − v(0)   =  c1 + c2 + c3 + c4
/// (v(−1) − v(2))/6            = −(c1 + c2 + 3·c3 + 5·c4)/2
/// </code>
/// The last line, plus allButFirst/2, plus 2·c4, is −c3. Then c1 = twiceOdd/2 − c3, and c2 = allButFirst − twiceOdd/2 −
/// c4. The sixth is exact: the double nearest to 1/6 is off by 2^−54 of itself, which is at most half of a last place,
/// so a multiple of 3 times it rounds to the true quotient.
/// </para>
/// <para>
/// <b>Overhang.</b> Let L = 2^LowBits and U = 2^TopBits. The column is worth its polynomial at t = L, and the next
/// starts L²·U further up. So c3 and c4 belong there: times L/U, they are added to its c0 and its c1. That leaves each
/// column three sums, called low, middle and top, which are worth 1, L and L².
/// </para>
/// <para>
/// <b>Carries.</b> Low is rounded to a multiple of L, which moves to middle. Middle is rounded likewise, and that moves
/// to top. What stays of each is at most L/2 in size. Top passes a multiple of U to the next column's low. To choose
/// it exactly we would need the carry from the column before, and a chain would run along the whole number. So it is
/// rounded from top + middle/L, before any carry has come in. Any choice keeps the total exact; a poor one only leaves
/// the top digit larger.
/// </para>
/// <para>
/// <b>The top digit's bound.</b> The rounding leaves U/2. What it overlooked is low/L², and about 1 from the other
/// roundings. In a column of P products, low takes at most P·L²/4 from c0, about P·L²/2 from the overhang, and far less
/// from the carry. So the top digit stays within U/2 + 2P, as <see cref="Radix.Holds"/> assumes.
/// </para>
/// </remarks>
internal readonly unsafe struct Carries<T>(Radix radix) where T : unmanaged
{
    /// <summary>
    /// How many columns before a run are read: the carry comes from the one before, and takes the overhang of the
    /// one before that. Before a number's first column, they must be zero.
    /// </summary>
    public const int Reach = 2;

    private readonly T _lowRounder = Rounder<T>(radix.LowBits), _overLow = All<T>(1.0 / (1 << radix.LowBits));
    private readonly T _topRounder = Rounder<T>(radix.TopBits), _overTop = All<T>(1.0 / (1 << radix.TopBits));
    private readonly T _overhang = All<T>(1 << (radix.LowBits - radix.TopBits));
    private readonly T _minusOverhang = All<T>(-1 << (radix.LowBits - radix.TopBits));

    /// <summary>Makes a limb of each of a run of columns. The limbs must not overlap the columns.</summary>
    [MethodImpl(AggressiveOptimization | NoInlining)]
    public void ToLimbs(Limb<T>* columns, Limb<T>* limbs, nint count)
    {
        T rounder = _lowRounder, overLow = _overLow;
        T topCarry = Interpolate(columns - 1, out _, out _, out T minusC3);
        T low = Low(columns, topCarry, minusC3);
        topCarry = Interpolate(columns, out T middle, out T top, out minusC3);
        for (Limb<T>* last = columns + count - 1; ; limbs++)
        {
            T lowCarry = Round(low, rounder);
            T carriedMiddle = Fma(lowCarry, overLow, middle);
            T middleCarry = Round(carriedMiddle, rounder);
            T lowDigit = low - lowCarry;
            T keptTop = top - topCarry;

            // The next column starts here, so that there is work to do while this one's roundings finish.
            if (columns < last)
            {
                low = Low(columns + 1, topCarry, minusC3);
                topCarry = Interpolate(columns + 1, out middle, out top, out minusC3);
            }
            limbs->Set(lowDigit, carriedMiddle - middleCarry, Fma(middleCarry, overLow, keptTop));
            if (columns++ == last)
                return;
        }
    }

    /// <summary>A column's low sum: its c0, with the overhang and the carry of the column before.</summary>
    [MethodImpl(AggressiveInlining)]
    private T Low(Limb<T>* column, T topCarryBefore, T minusC3Before) =>
        Fma(topCarryBefore, _overTop, Fma(minusC3Before, _minusOverhang, column->AtZero));

    /// <summary>Finds a column's middle and top sums, and returns the multiple of U that the top passes on.</summary>
    [MethodImpl(AggressiveInlining)]
    private T Interpolate(Limb<T>* column, out T middle, out T top, out T minusC3)
    {
        T twiceOdd = column->AtOne - column->AtMinusOne;
        T allButFirst = column->AtOne - column->AtZero;
        T sixth = (column->AtMinusOne - column->AtTwo) * All<T>(1.0 / 6);
        minusC3 = Fma(column->AtInfinity, All<T>(2), Fma(allButFirst, All<T>(0.5), sixth));

        T c1 = Fma(twiceOdd, All<T>(0.5), minusC3);
        middle = Fma(column[-1].AtInfinity, _overhang, c1);
        top = Fma(twiceOdd, All<T>(-0.5), allButFirst) - column->AtInfinity;
        return Round(Fma(middle, _overLow, top), _topRounder);
    }
}
