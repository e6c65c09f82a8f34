using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu.Emitted.Spread;

/// <summary>Writes the column sums of a <see cref="SpreadForm"/>, a vector of neighbouring columns at a time.</summary>
/// <param name="code">The listing to write to, whose constants are at Second.</param>
/// <param name="form">The layout.</param>
/// <param name="sums">What the vectors of columns hold at first. No value means zero.</param>
internal sealed class SpreadColumns(Listing code, SpreadForm form, Value[] sums)
{
    private const int IfmaBits = 52;

    /// <summary>
    /// With IFMA, the products' high halves. They belong one place up, and are moved there only once.
    /// </summary>
    private readonly Value[] _highSums = new Value[sums.Length];
    private readonly Value _mask = code.Input(Pointer.Second, SpreadForm.MaskAt);

    /// <summary>What the vector before this one passes up, in each of the two moves.</summary>
    private Value _upperBelow, _carryBelow;

    public void AddProduct(int vector, Value a, Value b)
    {
        if (form.UsesIfma)
        {
            sums[vector] = code.AddLow(sums[vector], a, b);
            _highSums[vector] = code.AddHigh(_highSums[vector], a, b);
            return;
        }
        Value product = code.Multiply32(a, b);
        sums[vector] = sums[vector].Exists ? code.Add(product, sums[vector]) : product;
    }

    /// <summary>Makes limbs of a vector of finished columns. It must be called for each vector in turn.</summary>
    /// <remarks>
    /// A full carry would ripple along the lanes. Instead there are two moves, of one place each. The first takes the
    /// upper part of each sum, and leaves columns that are about a dozen bits longer than a limb. The second takes
    /// those bits, which are so few that they can stay where they land: a limb is then at most 1.001·B.
    /// With IFMA the upper part is the high halves. They count in units of 2^52, so they are shifted to count in B.
    /// </remarks>
    public Value Carry(int vector)
    {
        Value sum = code.OrZero(sums[vector]);
        Value lower = form.UsesIfma ? sum : code.And(sum, _mask);
        Value upper = form.UsesIfma
            ? code.ShiftLeft(code.OrZero(_highSums[vector]), IfmaBits - form.LimbBits)
            : code.ShiftRight(sum, form.LimbBits);
        Value column = code.Add(OnePlaceUp(_upperBelow, upper), lower);

        Value carry = code.ShiftRight(column, form.LimbBits);
        Value limbs = code.Add(code.And(column, _mask), OnePlaceUp(_carryBelow, carry));
        (_upperBelow, _carryBelow) = (upper, carry);
        return limbs;
    }

    private Value OnePlaceUp(Value below, Value vector) => code.Align(below, vector, Digits.Lanes - form.Numbers);
}
