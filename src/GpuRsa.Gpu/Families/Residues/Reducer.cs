using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Instructions that shorten a number modulo one prime of a base, and leave it not fully reduced. W is 2^32.
/// </summary>
internal abstract class Reducer(Machine machine)
{
    protected Machine Machine => machine;

    /// <summary>W less the prime.</summary>
    protected abstract Word Negated { get; }

    /// <summary>
    /// t/W modulo the prime, for a 64-bit t, by Montgomery's method. Adding the prime times the quotient, −t/prime mod
    /// W, makes the lower word zero, and the upper word is the answer. That is at most t/W plus the prime.
    /// </summary>
    public abstract Word Reduce(Word t);

    /// <summary>
    /// (<paramref name="low"/> mod 2^16)/2^16 + <paramref name="upper"/>, which is at most the prime more than
    /// <paramref name="upper"/>.
    /// </summary>
    public virtual Word Fold(Word low, Word upper) => throw new NotSupportedException("Only a friendly prime folds.");

    public Word Multiply(Word a, Word b) => Reduce(machine.MultiplyWide(a, b));

    /// <summary>Subtracts the prime if it can. If it cannot, the difference wraps round and is the larger.</summary>
    public Word Trim(Word x) => machine.Min(machine.Add(x, Negated), x);

    /// <summary>The upper word of a·b + t, which ptxas makes one instruction.</summary>
    protected Word UpperWord(Word a, Word b, Word[] t)
    {
        machine.MultiplyAddLow(a, b, t[0], Carry.Out);
        return machine.MultiplyAddHigh(a, b, t[1], Carry.In);
    }
}

/// <summary>For any odd prime p.</summary>
internal sealed class PlainReducer(Machine machine, Word p, Word minusInverse) : Reducer(machine)
{
    protected override Word Negated => Machine.Subtract(0, p);

    public override Word Reduce(Word t)
    {
        Word[] halves = Machine.Split(t);
        Word quotient = Machine.MultiplyAddLow(halves[0], minusInverse, 0);
        return UpperWord(quotient, p, halves);
    }
}

/// <summary>For a friendly prime, m = a·2^16 − 1, modulo which 1/2^16 is a.</summary>
internal sealed class FriendlyReducer(Machine machine, Word plusOne, Word a) : Reducer(machine)
{
    /// <summary>−m is a·(−2^16) + 1.</summary>
    protected override Word Negated => Machine.MultiplyAddLow(a, 0xffff0000, 1);

    /// <summary>
    /// W divides (m + 1)², which is m·(m + 2) + 1. So −1/m is m + 2 modulo W. Adding the quotient times m + 1 instead
    /// of m only puts the quotient in the lower word, which would have been zero. So m + 1 is the one constant needed.
    /// </summary>
    public override Word Reduce(Word t)
    {
        Word[] halves = Machine.Split(t);
        Word quotient = Machine.MultiplyAddLow(halves[0], plusOne, halves[0]);
        return UpperWord(quotient, plusOne, halves);
    }

    public override Word Fold(Word low, Word upper) => Machine.MultiplyAddLow(Machine.And(low, 0xffff), a, upper);
}
