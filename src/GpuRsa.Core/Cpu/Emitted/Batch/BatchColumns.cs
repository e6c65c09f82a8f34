using GpuRsa.Cpu.Emitted.Machine;

namespace GpuRsa.Cpu.Emitted.Batch;

/// <summary>
/// Writes the column sums of a long multiplication in radix B = 2^52. A product of two limbs adds its low half to one
/// column and its high half to the next. Nothing is carried until it is asked for.
/// </summary>
/// <remarks>
/// A long number is taken a <em>strip</em> of limbs at a time. The strip stays in registers while the other factor's
/// limbs stream past, and each of those moves the live columns up by one. So nearly every instruction works on
/// registers alone.
/// </remarks>
/// <param name="code">The listing to write to.</param>
/// <param name="sums">What the columns hold at first. No value means zero.</param>
internal sealed class BatchColumns(Listing code, Value[] sums)
{
    public const int LimbBits = 52;

    /// <summary>
    /// A core starts two IFMA instructions a cycle, and each takes four, so it needs eight sums that wait for no other.
    /// Ten keep it busy, and leave registers for a look-up.
    /// </summary>
    public const int StripLimbs = 10;

    private int _finished;

    /// <summary>Called for each column in order, as soon as the last product has been added to it.</summary>
    public Action<int>? Finish { get; set; }

    public ref Value this[int column] => ref sums[column];

    /// <summary>The fewest strips that hold so many limbs.</summary>
    public static int StripCount(int limbs) => (limbs + StripLimbs - 1) / StripLimbs;

    /// <summary>Brings a strip into registers.</summary>
    public Value[] Load(ReadOnlySpan<Value> strip)
    {
        Value[] loaded = new Value[strip.Length];
        for (int i = 0; i < strip.Length; i++)
            loaded[i] = code.Load(strip[i]);
        return loaded;
    }

    /// <summary>Adds limb·strip, from a column up.</summary>
    public void AddLimbProduct(int column, Value limb, ReadOnlySpan<Value> strip)
    {
        for (int i = 0; i < strip.Length; i++)
            sums[column + i] = code.AddLow(sums[column + i], limb, strip[i]);
        for (int i = 0; i < strip.Length; i++)
            sums[column + i + 1] = code.AddHigh(sums[column + i + 1], limb, strip[i]);
    }

    /// <summary>
    /// Adds x·y, from a column up. If it is the last thing to be added, it finishes the columns as it goes.
    /// </summary>
    public void AddProduct(int column, ReadOnlySpan<Value> x, ReadOnlySpan<Value> y, bool isLast)
    {
        for (int part = 0, parts = StripCount(y.Length); part < parts; part++)
        {
            (int from, int to) = (part * y.Length / parts, (part + 1) * y.Length / parts);
            Value[] strip = Load(y[from..to]);

            // A column is finished once this strip has moved past it, unless the next strip starts at or below it.
            int nextStrip = to < y.Length ? column + to : int.MaxValue;
            for (int i = 0; i < x.Length; i++)
            {
                AddLimbProduct(column + from + i, x[i], strip);
                if (isLast)
                    FinishBelow(Math.Min(column + from + i + 1, nextStrip));
            }
        }
        if (isLast)
            FinishBelow(sums.Length);
    }

    /// <summary>
    /// Adds x[i]·x[j] for every i below j, which is half of a square but for its diagonal, and finishes the columns.
    /// </summary>
    public void AddCrossProducts(ReadOnlySpan<Value> x)
    {
        for (int part = 0, parts = StripCount(x.Length); part < parts; part++)
        {
            (int from, int to) = (part * x.Length / parts, (part + 1) * x.Length / parts);
            Value[] strip = Load(x[from..to]);
            int nextStrip = to < x.Length ? to : int.MaxValue;
            for (int i = 0; i < to; i++)
            {
                int j = Math.Max(from, i + 1); // The strip's first limb above limb i.
                Value limb = i < from ? x[i] : strip[i - from];
                AddLimbProduct(i + j, limb, strip.AsSpan(j - from));
                FinishBelow(Math.Min(i + j + 1, nextStrip));
            }
        }
    }

    /// <summary>
    /// Adds what overflows the column below. That column keeps those bits, which are ignored when it is a factor.
    /// </summary>
    public void CarryInto(int column) =>
        sums[column] = code.Add(sums[column], code.ShiftRight(sums[column - 1], LimbBits));

    private void FinishBelow(int column)
    {
        for (; _finished < column; _finished++)
            Finish?.Invoke(_finished);
    }
}
