using System.Numerics;

namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>A routine whose values have registers.</summary>
/// <param name="Instructions">In the order in which they run.</param>
/// <param name="ScratchVectors">The room that it needs at <see cref="Pointer.Scratch"/>.</param>
internal sealed record Code(List<Instruction> Instructions, int ScratchVectors);

/// <summary>
/// Gives a listing's values registers, step by step. When none is free, it <em>spills</em> a value: that goes to a slot
/// in the scratch, unless memory holds it already, and is read back when it is needed. With no branches the future is
/// known, so it spills the value whose next use is furthest off.
/// </summary>
internal sealed class Allocator
{
    public const int Registers = 32;

    private const int Never = int.MaxValue;

    /// <summary>
    /// Registers are taken from this one on, and round, so that those which Windows wants saved come last.
    /// </summary>
    private const int FirstRegister = 16;

    private readonly List<Step> _steps;
    private readonly List<Instruction> _instructions;
    private readonly Whereabouts[] _values;
    private readonly LaterUses[] _laterUses;
    private readonly int[] _occupants = new int[Registers];
    private readonly Stack<int> _freeSlots = new();

    /// <summary>A bit for each register that is free now, and for each that has ever been used.</summary>
    private uint _freeRegisters = uint.MaxValue, _usedRegisters;
    private int _scratchVectors;

    private Allocator(Listing listing)
    {
        (_steps, _scratchVectors) = (listing.Steps, listing.ReservedScratch);
        _instructions = new(_steps.Count);
        _values = new Whereabouts[_steps.Count];
        _laterUses = new LaterUses[_steps.Count];
    }

    public static Code Allocate(Listing listing, Convention convention)
    {
        Allocator allocator = new(listing);
        allocator.FindUses();
        for (int step = 1; step < listing.Steps.Count; step++)
            allocator.Place(step);
        allocator.Preserve(convention.PreservedRegisters);
        return new(allocator._instructions, allocator._scratchVectors);
    }

    /// <summary>Walks backward, so that each operand learns when its value is needed again.</summary>
    private void FindUses()
    {
        for (int value = 0; value < _values.Length; value++)
            _values[value].NextUse = Never;
        for (int time = _steps.Count - 1; time > 0; time--)
        {
            Step step = _steps[time];
            ref int tied = ref _values[step.Tied.Step].NextUse;
            ref int left = ref _values[step.Left.Step].NextUse;
            ref int right = ref _values[step.Right.Step].NextUse;
            if (step.Tied.Exists && tied != Never)
                throw new InvalidOperationException("A value is overwritten before its last use.");
            _laterUses[time] = new(left, right);
            tied = left = right = time;
        }
    }

    /// <summary>Writes one step as an instruction, after any loads and spills that it needs.</summary>
    private void Place(int time)
    {
        Step step = _steps[time];
        if (step.Op == Op.Input)
        {
            _values[time].Home = step.Place;
            return;
        }

        byte tied = Fetch(step.Tied);
        byte left = Fetch(step.Left);
        byte right = _values[step.Right.Step].Register;
        FixedAddress? memory = MemoryOperand(step);

        // Operands are read before the result is written, so the result may take the register of one that dies here.
        Advance(step.Left, _laterUses[time].Left);
        Advance(step.Right, _laterUses[time].Right);
        Advance(step.Tied, Never);
        byte target = left; // A store makes no value.
        if (step.Op != Op.Store)
            target = Occupy(step.Tied.Exists ? tied : MakeRoom(), time);
        _instructions.Add(step.Op switch
        {
            Op.Zero => new(Op.Zero, target, target, target),
            Op.Store => new(Op.Store, target, Memory: step.Place),
            Op.BroadcastOne or Op.BroadcastTwo => new(step.Op, target, Memory: memory),
            _ => new(step.Op, target, left, memory is null ? right : default, memory, step.Immediate),
        });

        // Only now, or making room could have spilled into a slot that the instruction had yet to read.
        ReleaseSlot(step.Tied);
        ReleaseSlot(step.Left);
        ReleaseSlot(step.Right);

        // A loaded input need never be spilled, since it can be read again from where it came.
        if (step.Op == Op.Copy && !_values[step.Right.Step].IsSpilled)
            _values[time].Home = _values[step.Right.Step].Home;
    }

    /// <summary>Where a step's last operand is read from, or null if from a register.</summary>
    private FixedAddress? MemoryOperand(Step step)
    {
        if (step.Op is not (Op.BroadcastOne or Op.BroadcastTwo))
            return _values[step.Right.Step].IsInRegister ? null : _values[step.Right.Step].Home;
        FixedAddress vector = Save(step.Right.Step);
        return vector with { Bytes = vector.Bytes + step.Immediate * sizeof(long) };
    }

    /// <summary>Makes sure that a value is in a register, and says which.</summary>
    private byte Fetch(Value value)
    {
        ref Whereabouts where = ref _values[value.Step];
        if (value.Exists && !where.IsInRegister)
            _instructions.Add(new(Op.Copy, Occupy(MakeRoom(), value.Step), Memory: where.Home));
        return where.Register;
    }

    /// <summary>Returns a free register.</summary>
    private byte MakeRoom()
    {
        if (_freeRegisters == 0)
        {
            // The operands of the step in hand are needed soonest, so none of them is chosen.
            int victim = _occupants[0];
            foreach (int value in _occupants)
            {
                if (_values[value].NextUse > _values[victim].NextUse)
                    victim = value;
            }
            Save(victim);
            Vacate(victim);
        }
        int distance = BitOperations.TrailingZeroCount(BitOperations.RotateRight(_freeRegisters, FirstRegister));
        return (byte)((FirstRegister + distance) % Registers);
    }

    private byte Occupy(byte register, int value)
    {
        _freeRegisters &= ~(1u << register);
        _usedRegisters |= 1u << register;
        _occupants[register] = value;
        _values[value].IsInRegister = true;
        return _values[value].Register = register;
    }

    private void Vacate(int value)
    {
        _values[value].IsInRegister = false;
        _freeRegisters |= 1u << _values[value].Register;
    }

    /// <summary>Makes sure that a value is in memory, and says where.</summary>
    private FixedAddress Save(int value)
    {
        ref Whereabouts where = ref _values[value];
        if (where.Home is { } home)
            return home;
        int index = _freeSlots.Count > 0 ? _freeSlots.Pop() : _scratchVectors++;
        FixedAddress slot = FixedAddress.OfVector(Pointer.Scratch, index);
        _instructions.Add(new(Op.Store, where.Register, Memory: slot));
        (where.Home, where.IsSpilled) = (slot, true);
        return slot;
    }

    /// <summary>Notes when an operand is next needed, and frees its register if that is never.</summary>
    private void Advance(Value operand, int nextUse)
    {
        _values[operand.Step].NextUse = nextUse;
        if (nextUse == Never && _values[operand.Step].IsInRegister)
            Vacate(operand.Step);
    }

    private void ReleaseSlot(Value operand)
    {
        ref Whereabouts where = ref _values[operand.Step];
        if (where is not { NextUse: Never, IsSpilled: true, Home: { } slot })
            return;
        _freeSlots.Push(slot.Bytes / FixedAddress.VectorBytes);
        (where.Home, where.IsSpilled) = (null, false);
    }

    /// <summary>
    /// Saves, at the start, each register that the caller expects to survive, and restores it at the end.
    /// </summary>
    private void Preserve(uint registers)
    {
        for (uint unsaved = registers & _usedRegisters; unsaved != 0; unsaved &= unsaved - 1)
        {
            byte register = (byte)BitOperations.TrailingZeroCount(unsaved);
            FixedAddress slot = FixedAddress.OfVector(Pointer.Scratch, _scratchVectors++);
            _instructions.Insert(0, new(Op.Store, register, Memory: slot));
            _instructions.Add(new(Op.Copy, register, Memory: slot));
        }
    }

    /// <summary>The steps at which a step's operands are next needed.</summary>
    private readonly record struct LaterUses(int Left, int Right);

    /// <summary>A value is in a register, in memory, or in both.</summary>
    private struct Whereabouts
    {
        public int NextUse;
        public bool IsInRegister;
        public byte Register;

        /// <summary>Where memory holds it, if it does.</summary>
        public FixedAddress? Home;

        /// <summary>Whether that home is a slot of the scratch, which is freed after its last use.</summary>
        public bool IsSpilled;
    }
}
