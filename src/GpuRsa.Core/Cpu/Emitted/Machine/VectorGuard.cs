namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>
/// Brackets a thread's work on secrets: it makes multiplies take a fixed time, and later wipes the registers.
/// </summary>
/// <remarks>
/// MXCSR is the floating-point control register.
/// On some of Intel's cores a vector multiply retires one cycle later for certain operands, unless MXCSR holds 0x1FBF
/// (Intel, "MXCSR Configuration Dependent Timing"). That is the usual value with every exception flag raised. The flags
/// are sticky and steer nothing, so managed code between two routines neither minds them nor lowers them.
/// It is done on every processor, since a virtual machine can move to one that needs it.
/// </remarks>
internal sealed unsafe class VectorGuard
{
    public const uint ConstantTimeMxcsr = 0x1FBF;

    private readonly NativeRoutine _wipe = new(Wipe(Convention.Current));
    private readonly delegate* unmanaged[SuppressGCTransition]<uint*, uint*, void> _exchange =
        (delegate* unmanaged[SuppressGCTransition]<uint*, uint*, void>)
        ExecutableMemory.Create(Exchange(Convention.Current));

    /// <summary>Does nothing where emitted code cannot run. The scope must end on the thread that began it.</summary>
    public static Scope Enter() => new(Processor.Guard);

    /// <summary>
    /// Zeroes the vector registers, but for those that must survive a call. Each routine has already put the caller's
    /// values back into those, and its closing vzeroupper has cleared the rest of them.
    /// </summary>
    public static Code Wipe(Convention convention)
    {
        List<Instruction> instructions = [];
        for (byte register = 0; register < Allocator.Registers; register++)
        {
            if ((convention.PreservedRegisters & (1u << register)) == 0)
                instructions.Add(new(Op.Zero, register, register, register));
        }
        return new(instructions, ScratchVectors: 0);
    }

    /// <summary>Returns the value that MXCSR had.</summary>
    public uint ExchangeMxcsr(uint value)
    {
        uint before;
        _exchange(&before, &value);
        return before;
    }

    /// <summary>
    /// The fences keep a multiply from running on the wrong side of the change. Both conventions pass their first two
    /// arguments in registers that ModRM can name without a prefix.
    /// </summary>
    private static byte[] Exchange(Convention convention) =>
    [
        .. Encoder.Entry,
        0x0F, 0xAE, 0xE8,                                     // lfence
        0x0F, 0xAE, (byte)(0x18 | convention.Arguments[0]),   // stmxcsr [first argument]
        0x0F, 0xAE, (byte)(0x10 | convention.Arguments[1]),   // ldmxcsr [second argument]
        0x0F, 0xAE, 0xE8,                                     // lfence
        0xC3,                                                 // ret
    ];

    internal readonly ref struct Scope(VectorGuard? guard)
    {
        private readonly uint _before = guard?.ExchangeMxcsr(ConstantTimeMxcsr) ?? 0;

        public void Dispose()
        {
            if (guard is null)
                return;
            guard._wipe.Run(null, null, null, null);
            guard.ExchangeMxcsr(_before);
        }
    }
}
