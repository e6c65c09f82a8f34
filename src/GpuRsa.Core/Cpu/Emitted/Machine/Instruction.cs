namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>
/// What an instruction does to eight 64-bit lanes. None of these branches, and none uses a mask register.
/// The methods of <see cref="Listing"/> say what each computes.
/// </summary>
internal enum Op : byte
{
    /// <summary>Only in a <see cref="Listing"/>, where it names a vector in memory.</summary>
    Input,
    Zero,
    Copy,
    Store,
    BroadcastOne,
    BroadcastTwo,
    Add,
    And,
    Multiply32,
    AddLow,
    AddHigh,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    ShiftRightEach,
    Align,
    Select,
}

/// <summary>
/// A routine's four arguments. Each routine says what it reads and writes at the first three. Values that do not fit
/// the registers go to <see cref="Scratch"/>, which is wiped, and never to the stack.
/// </summary>
internal enum Pointer : byte { Result, First, Second, Scratch }

/// <summary>A fixed distance from an argument. Memory has no other name, so no address can depend on data.</summary>
internal readonly record struct FixedAddress(Pointer Base, int Bytes)
{
    public const int VectorBytes = 64;

    public static FixedAddress OfVector(Pointer pointer, int index) => new(pointer, index * VectorBytes);
}

/// <summary>
/// One machine instruction on numbered registers. A store writes <paramref name="Target"/> to memory.
/// </summary>
/// <param name="Op">What it does.</param>
/// <param name="Target">The register that it writes.</param>
/// <param name="Left">The first operand.</param>
/// <param name="Right">The last operand, unless that is in memory.</param>
/// <param name="Memory">Where the last operand lies, if it is in memory.</param>
/// <param name="Immediate">A count of bits or of lanes, or a truth table.</param>
internal readonly record struct Instruction(
    Op Op, byte Target, byte Left = 0, byte Right = 0, FixedAddress? Memory = null, byte Immediate = 0);
