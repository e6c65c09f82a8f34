using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics.X86;

namespace GpuRsa.Cpu.Emitted.Machine;

/// <summary>Finds out, once, whether emitted code can run in this process.</summary>
internal static unsafe class Processor
{
    private const int Avx512FoundationBit = 16, IfmaBit = 21;

    static Processor()
    {
        bool isKnownSystem = OperatingSystem.IsLinux() || OperatingSystem.IsWindows();
        if (!isKnownSystem || !X86Base.X64.IsSupported || !MayHaveAvx512)
            return;
        if (IsSwitchedOff)
        {
            Obstacle = "emitting is switched off";
            return;
        }
        try
        {
            if (SystemSavesWideRegisters())
                Guard = new();
        }
        catch (UnauthorizedAccessException)
        {
            Obstacle = "executable pages are refused";
        }
    }

    /// <summary>Null unless emitted code can run.</summary>
    public static VectorGuard? Guard { get; }

    /// <summary>Why emitted code does not run on a processor that could run it, for people to read.</summary>
    public static string? Obstacle { get; }

    public static bool CanEmit => Guard is not null;

    public static bool CanEmitIfma => CanEmit && HasFeature(IfmaBit);

    private static bool IsSwitchedOff => AppContext.TryGetSwitch("GpuRsa.Emit", out bool isOn)
        ? !isOn
        : Environment.GetEnvironmentVariable("GPURSA_EMIT") == "0";

    /// <summary>
    /// With a JIT the runtime's answer stands, so that its own switches hold here too. Under NativeAOT it answers for
    /// the compiler's target and not for this machine.
    /// </summary>
    private static bool MayHaveAvx512 =>
        RuntimeFeature.IsDynamicCodeCompiled ? Avx512F.IsSupported : HasFeature(Avx512FoundationBit);

    private static bool HasFeature(int bit)
    {
        const int FeatureLeaf = 7;
        return X86Base.CpuId(0, 0).Eax >= FeatureLeaf && (X86Base.CpuId(FeatureLeaf, 0).Ebx & (1 << bit)) != 0;
    }

    /// <summary>AVX-512 faults unless the operating system has turned on its registers, which XCR0 shows.</summary>
    private static bool SystemSavesWideRegisters()
    {
        const int HasXgetbv = 1 << 27;
        const int WideRegisters = 0xE6; // SSE, AVX, the masks, the top halves of registers 0 to 15, and 16 to 31.
        if ((X86Base.CpuId(1, 0).Ecx & HasXgetbv) == 0)
            return false;
        ReadOnlySpan<byte> code = [.. Encoder.Entry, 0x31, 0xC9, 0x0F, 0x01, 0xD0, 0xC3]; // xor ecx, ecx; xgetbv; ret
        var readXcr0 = (delegate* unmanaged[SuppressGCTransition]<int>)ExecutableMemory.Create(code);
        return (readXcr0() & WideRegisters) == WideRegisters;
    }
}
