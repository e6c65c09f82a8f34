using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families.Chains;

/// <summary>
/// Montgomery arithmetic in 32-bit carry chains, for any card and any odd modulus m. R is 2 to the number of bits
/// that a team holds. Every result is below m. May leak: the lengths, never a value.
/// </summary>
/// <remarks>
/// Montgomery's product a·b/R needs no division by m. It takes the words of b from the lowest. For each, it adds a
/// times that word to a sum, adds the multiple of m that makes the sum's lowest word zero, and drops that word. Adding
/// multiples of m changes nothing modulo m, and all the drops together divide by R. In all it has added q·m for some q
/// below R. So if a or b is below m, the sum (a·b + q·m)/R is below 2m, and one subtraction finishes it.
///
/// Each lane of the team holds its own stretch of a, m and the sum. The words of b come in rounds, one lane's stretch
/// to all lanes in each. Carries between lanes wait until the end, when one step settles them all.
/// </remarks>
internal readonly struct ChainRing<TRow> : IRing<TRow> where TRow : unmanaged
{
    private const uint EveryBit = uint.MaxValue;

    private readonly Team _team;
    private readonly TRow _modulus;

    /// <summary>−1/m modulo 2^32. A word times this is the multiple of m that cancels that word.</summary>
    private readonly uint _minusInverse;

    public ChainRing(Team team, ArrayView<uint> memory, Region modulus)
    {
        _team = team;
        _modulus = team.Load<TRow>(memory, modulus);
        _minusInverse = Limbs.MinusInverse(memory[modulus.At(team.Item)]);
    }

    public TRow Unit => RowOps.Small<TRow>(_team.IsFirst);

    private int FirstLane => _team.Lane(0);

    private int NextLane => _team.Lane(_team.Rank + 1);

    public TRow Step(TRow x, bool square, WindowTable<TRow> table, int entries, int digit)
    {
        TRow factor = x;
        if (!square)
            factor = table.Scan(entries, digit);
        return Multiply(x, factor);
    }

    /// <summary>a·b/R, where a or b is below m.</summary>
    public TRow Multiply(TRow a, TRow b)
    {
        Join<TRow, uint> sum = default;
        int round = 0;
        do
        {
            TRow stretch = RowOps.Shuffle(b, _team.Lane(round));
            sum = ChainOps.MultiplyRound(sum, a, stretch, _modulus, _minusInverse, FirstLane, NextLane);
        } while (++round < _team.Size);
        return Finish(sum);
    }

    /// <summary>a²/R, where a is below m. It takes about four fifths of a multiplication's work.</summary>
    public TRow Square(TRow a)
    {
        Join<TRow, uint> sum = default;
        int round = 0;
        do
        {
            TRow stretch = RowOps.Shuffle(a, _team.Lane(round));
            sum = ChainOps.SquareRound(sum, a, stretch, _modulus, _minusInverse, FirstLane, NextLane);
        } while (++round < _team.Size);
        return Finish(sum);
    }

    /// <summary>a + b, whose sum is below 2m.</summary>
    public TRow Add(TRow a, TRow b)
    {
        Join<TRow, uint> total = Settle(ChainOps.Add(a, b, flip: 0, carry: 0));
        return Reduce(total.Low, overflow: total.High);
    }

    /// <summary>a − b, both below m. That is a + (m − b).</summary>
    public TRow Subtract(TRow a, TRow b) => Add(a, Difference(_modulus, b).Low);

    /// <summary>x + overflow·R, which is below 2m.</summary>
    public TRow Reduce(TRow x, uint overflow)
    {
        Join<TRow, uint> difference = Difference(x, _modulus);
        uint reachesModulus = difference.High | overflow;
        return RowOps.Select(0 - reachesModulus, difference.Low, x);
    }

    /// <summary>All ones when a equals b, else zero.</summary>
    public uint Equal(TRow a, TRow b)
    {
        // Adding b with its bits flipped gives a − b − 1, which is all ones just when this lane's stretches are equal.
        TRow lessOne = ChainOps.Add(a, b, flip: EveryBit, carry: 0).Low;
        uint differs = 1 - ChainOps.IsAllOnes(lessOne);
        return Mask.IsZero(_team.Ballot(differs)).Bits;
    }

    /// <summary>a − b modulo R, and 1 if a is at least b. Flipping b's bits and adding 1 negates it.</summary>
    private Join<TRow, uint> Difference(TRow a, TRow b) =>
        Settle(ChainOps.Add(a, b, flip: EveryBit, carry: _team.IsFirst));

    /// <summary>Reduces a product's sum, in which each lane has a top word that belongs to the next lane.</summary>
    private TRow Finish(Join<TRow, uint> sum)
    {
        // Ranks wrap round, so the first lane gets the last one's top word. That is the bit at R, and is not added.
        uint fromBelow = RowOps.Shuffle(sum.High, _team.Lane(_team.Rank - 1));
        uint overflow = fromBelow & _team.IsFirst;
        Join<TRow, uint> total = Settle(ChainOps.AddWord(sum.Low, fromBelow - overflow));
        return Reduce(total.Low, total.High | _team.Ballot(overflow));
    }

    /// <summary>Moves each lane's carry up the team. Every lane gets the carry out of it.</summary>
    private Join<TRow, uint> Settle(Join<TRow, uint> sum)
    {
        ulong carries = _team.Carries(makes: sum.High, passesOn: ChainOps.IsAllOnes(sum.Low));
        uint intoLane = (uint)(carries >> _team.Rank) & 1;
        uint outOfTeam = (uint)(carries >> _team.Size);
        return new(ChainOps.AddWord(sum.Low, intoLane).Low, outOfTeam);
    }
}
