namespace GpuRsa.Gpu.Ptx;

/// <summary>An operand of 32 or 64 bits: a known value or, while PTX is being printed, a register.</summary>
internal readonly record struct Word(ulong Value, string? Register = null)
{
    public static implicit operator Word(uint value) => new(value);

    public override string ToString() => Register ?? $"0x{Value:x}";
}

/// <summary>A place in a card's memory.</summary>
/// <param name="Base">The address, in bytes.</param>
/// <param name="Space">Which memory that counts in, as PTX names it: "global" or "shared".</param>
internal readonly record struct Address(Word Base, string Space);

/// <summary>Whether an instruction adds the thread's carry flag in, writes its own carry there, or both.</summary>
[Flags]
internal enum Carry
{
    None = 0,
    In = 1,
    Out = 2,
    Through = In | Out,
}
