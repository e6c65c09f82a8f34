namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>How an operating system calls a function on x86-64.</summary>
/// <param name="Arguments">
/// The general register that holds each <see cref="Pointer"/>, by its number in machine code.
/// </param>
/// <param name="PreservedRegisters">A bit for each vector register that must survive a call.</param>
internal sealed record Convention(byte[] Arguments, uint PreservedRegisters)
{
    /// <summary>rdi, rsi, rdx and rcx.</summary>
    public static Convention Linux { get; } = new([7, 6, 2, 1], PreservedRegisters: 0);

    /// <summary>rcx, rdx, r8 and r9. The low 128 bits of vector registers 6 to 15 must survive.</summary>
    public static Convention Windows { get; } = new([1, 2, 8, 9], PreservedRegisters: 0xFFC0);

    public static Convention Current => OperatingSystem.IsWindows() ? Windows : Linux;
}
