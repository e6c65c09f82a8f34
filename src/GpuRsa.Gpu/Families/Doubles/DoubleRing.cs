using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Doubles;

/// <summary>
/// Montgomery arithmetic on 52-bit limbs held in doubles, for cards with fast FP64 units and any odd modulus m.
/// R is 2 to the number of bits that a team holds, and exceeds 4m: so values stay below 2m with no subtraction.
/// May leak: the lengths, never a value.
/// </summary>
internal readonly struct DoubleRing<TRow> : IRing<TRow> where TRow : unmanaged
{
    private readonly Team _team;
    private readonly TRow _modulus;
    private readonly Join<uint, uint> _minusInverse;

    private DoubleRing(Team team, ArrayView<uint> memory, Region modulus)
    {
        _team = team;
        _modulus = DoubleOps.ToDoubles(team.Load<TRow>(memory, modulus));
        int at = modulus.At(team.Item);
        ulong inverse = Limbs.MinusInverse(memory[at]);
        inverse *= 2 + (memory[at] | (ulong)memory[at + 1] << 32) * inverse; // A Newton step, from 32 bits to 64.
        _minusInverse = new((uint)inverse, (uint)(inverse >> 32));
    }

    public TRow Unit => DoubleOps.ToDoubles(RowOps.Small<TRow>(_team.IsFirst));

    private static bool IsShared => DoubleLimbs.IsShared(RegisterRow.Length<TRow>() / 2);

    /// <summary>The kernel. Its numbers, but for the exponent, are 52-bit integers in memory.</summary>
    public static void Power(ArrayView<uint> memory, PowerArguments arguments)
    {
        Team team = new(arguments.Team);
        DoubleRing<TRow> ring = new(team, memory, arguments.Modulus);
        TRow x = DoubleOps.ToDoubles(team.Load<TRow>(memory, arguments.Values));
        TRow one = DoubleOps.ToDoubles(team.Load<TRow>(memory, arguments.One));
        team.Store(memory, arguments.Values,
            DoubleOps.ToIntegers(WindowedPower.Run(ring, x, one, memory, arguments, team.Item)));
    }

    public TRow Step(TRow x, bool square, WindowTable<TRow> table, int entries, int digit)
    {
        TRow sum = default, factor = default;
        if (!square)
            factor = table.Scan(entries, digit);
        int rank = 0;
        do
            sum = Reduce(square
                ? DoubleOps.Square(sum, x, _team.Lane(rank))
                : DoubleOps.Multiply(sum, x, factor, _team.Lane(rank)));
        while (IsShared && ++rank < _team.Size);
        return DoubleOps.ToDoubles(Settle(sum));
    }

    private TRow Reduce(Join<TRow, TRow> product)
    {
        TRow sum = product.Low;
        for (int limbs = 0; limbs < RegisterRow.Length<TRow>() / 2; limbs += DoubleOps.LimbsPerReduction)
            sum = DoubleOps.Reduce(sum, _modulus, _minusInverse, _team.Lane(0), _team.Lane(_team.Rank + 1));
        return DoubleOps.AddHigh(sum, product.High);
    }

    private TRow Settle(TRow columns)
    {
        Join<TRow, uint> own = DoubleOps.Propagate(columns, 0);
        if (!IsShared || _team.Size == 1)
            return own.Low;
        // The last lane's is zero, as the value is below R.
        uint below = RowOps.Shuffle(own.High, _team.Lane(_team.Rank - 1));
        Join<uint, uint> carries = DoubleOps.WouldCarry(own.Low, below);
        return DoubleOps.Propagate(
            own.Low, below + ((uint)(_team.Carries(carries.Low, carries.High - carries.Low) >> _team.Rank) & 1)).Low;
    }
}
