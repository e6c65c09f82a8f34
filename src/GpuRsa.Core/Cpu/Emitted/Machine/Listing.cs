namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>
/// Eight 64-bit lanes that are assigned once, named by the step that makes them. The default is no value.
/// </summary>
internal readonly record struct Value(int Step)
{
    public bool Exists => Step > 0;
}

/// <summary>An instruction whose operands have no registers yet.</summary>
/// <param name="Op">What it does.</param>
/// <param name="Tied">An operand whose register the result overwrites, so this must be its last use.</param>
/// <param name="Left">An operand that must be in a register.</param>
/// <param name="Right">An operand that may be read from memory.</param>
/// <param name="Immediate">A count of bits or of lanes, or a truth table.</param>
/// <param name="Place">Where an input lies, or a store goes.</param>
internal readonly record struct Step(Op Op, Value Tied, Value Left, Value Right, byte Immediate, FixedAddress Place);

/// <summary>
/// A routine being written, as a straight list of steps. Calling a method computes nothing: it appends a step, and
/// returns a name for what that step will compute. So the caller's loops and conditions, which see only sizes, are
/// unrolled, and the routine has no way to branch or to compute an address.
/// </summary>
/// <param name="reservedScratch">The vectors at the start of the scratch that spills must leave alone.</param>
internal sealed class Listing(int reservedScratch = 0)
{
    /// <summary>The truth table of "the third operand where the second is set, and else the first".</summary>
    private const int SelectTable = 0xB8;

    /// <summary>Step 0 stands for no value.</summary>
    public List<Step> Steps { get; } = [default];

    public int ReservedScratch => reservedScratch;

    /// <summary>
    /// Vectors in memory. Each may be read at any time up to its last use, so it must not change before.
    /// </summary>
    public Value[] Inputs(Pointer pointer, int first, int count)
    {
        Value[] inputs = new Value[count];
        for (int i = 0; i < count; i++)
            inputs[i] = Input(pointer, first + i);
        return inputs;
    }

    public Value Input(Pointer pointer, int index) => Append(Op.Input, place: FixedAddress.OfVector(pointer, index));

    public void Store(Pointer pointer, int index, Value value) =>
        Append(Op.Store, left: value, place: FixedAddress.OfVector(pointer, index));

    /// <summary>Brings an input into a register. Otherwise every step that can read it from memory does.</summary>
    public Value Load(Value input) => Append(Op.Copy, right: input);

    public Value Zero() => Append(Op.Zero);

    public Value OrZero(Value a) => a.Exists ? a : Zero();

    public Value Add(Value a, Value b) => Append(Op.Add, left: a, right: b);

    public Value And(Value a, Value b) => Append(Op.And, left: a, right: b);

    public Value ShiftLeft(Value a, int bits) => Append(Op.ShiftLeft, right: a, immediate: bits);

    public Value ShiftRight(Value a, int bits) => Append(Op.ShiftRight, right: a, immediate: bits);

    public Value ShiftRightSigned(Value a, int bits) => Append(Op.ShiftRightSigned, right: a, immediate: bits);

    /// <summary>Shifts each lane by a count of its own. A count of 64 clears the lane.</summary>
    public Value ShiftRightEach(Value a, Value counts) => Append(Op.ShiftRightEach, left: a, right: counts);

    /// <summary>The product of the low 32 bits of each.</summary>
    public Value Multiply32(Value a, Value b) => Append(Op.Multiply32, left: a, right: b);

    /// <summary>
    /// sum + the low 52 bits of a·b, which overwrites sum. A factor's top 12 bits are ignored. No sum means zero.
    /// </summary>
    public Value AddLow(Value sum, Value a, Value b) => Append(Op.AddLow, OrZero(sum), a, b);

    /// <summary>sum + the high 52 bits of the same product.</summary>
    public Value AddHigh(Value sum, Value a, Value b) => Append(Op.AddHigh, OrZero(sum), a, b);

    /// <summary>Eight of the sixteen lanes of low and high, from the given one on. No value means zero.</summary>
    public Value Align(Value low, Value high, int lane) =>
        Append(Op.Align, left: OrZero(high), right: OrZero(low), immediate: lane);

    /// <summary>
    /// One lane or two, repeated through a vector. It is read from memory, where the vector is first stored if need be,
    /// since a load takes no time from the units that multiply, and a shuffle would.
    /// </summary>
    public Value Broadcast(Value a, int firstLane, int lanes) =>
        Append(lanes == 1 ? Op.BroadcastOne : Op.BroadcastTwo, right: a, immediate: firstLane);

    /// <summary>Chooses bit by bit. Both sides are read in full, and the result overwrites ifClear.</summary>
    public Value Select(Value mask, Value ifClear, Value ifSet) => Append(Op.Select, ifClear, mask, ifSet, SelectTable);

    /// <summary>
    /// A listing that does the work of two independent ones, with the steps of each spread evenly through it.
    /// </summary>
    public static Listing Weave(Listing first, Listing second)
    {
        Listing woven = new(Math.Max(first.ReservedScratch, second.ReservedScratch));
        Value[] firstNames = new Value[first.Steps.Count];
        Value[] secondNames = new Value[second.Steps.Count];
        int taken = 1;
        for (int step = 1; step < first.Steps.Count; step++)
        {
            firstNames[step] = woven.Adopt(first.Steps[step], firstNames);
            long due = (step + 1L) * second.Steps.Count / first.Steps.Count;
            for (; taken < due; taken++)
                secondNames[taken] = woven.Adopt(second.Steps[taken], secondNames);
        }
        return woven;
    }

    /// <summary>Appends another listing's step. The names say what that listing's values are called here.</summary>
    private Value Adopt(Step step, Value[] names)
    {
        (Value tied, Value left, Value right) = (names[step.Tied.Step], names[step.Left.Step], names[step.Right.Step]);
        return Append(step.Op, tied, left, right, step.Immediate, step.Place);
    }

    private Value Append(
        Op op, Value tied = default, Value left = default, Value right = default,
        int immediate = 0, FixedAddress place = default)
    {
        Steps.Add(new(op, tied, left, right, (byte)immediate, place));
        return new(Steps.Count - 1);
    }
}
