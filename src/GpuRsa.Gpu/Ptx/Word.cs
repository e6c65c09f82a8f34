namespace GpuRsa.Gpu.Ptx;

/// <summary>An operand of 32 or 64 bits: a known value or, while PTX is being printed, a register.</summary>
internal readonly record struct Word(ulong Value, string? Register = null)
{
    public static implicit operator Word(uint value) => new(value);

    public override string ToString() => Register ?? $"0x{Value:x}";
}

/// <summary>Where a row starts, with the PTX state space outside which that means nothing.</summary>
internal readonly record struct Address(Word Base, string Space);

/// <summary>How an instruction uses the one carry flag.</summary>
[Flags]
internal enum Carry
{
    None = 0,
    In = 1,
    Out = 2,
    Through = In | Out,
}
