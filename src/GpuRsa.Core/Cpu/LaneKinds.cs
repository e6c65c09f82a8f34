using System.Numerics;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.Arm;
using System.Runtime.Intrinsics.X86;
using GpuRsa.Cpu.Emitted;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Cpu.Lanes.Tiled;
using GpuRsa.Cpu.Lanes.Toom;

namespace GpuRsa.Cpu;

/// <summary>The kinds of arithmetic that this process can run.</summary>
internal static class LaneKinds
{
    public static LaneKind Scalar { get; } =
        new("scalar", Width: 1, TiledMultiplier<ScalarColumns, long, ScalarConstants>.Create);

    /// <summary>Those that need no emitted code, the fastest first.</summary>
    public static IReadOnlyList<LaneKind> Portable { get; } = FindPortable();

    /// <summary>All of them, the fastest first.</summary>
    public static IReadOnlyList<LaneKind> Supported { get; } = AddEmitted();

    public static LaneKind Fastest => Supported[0];

    /// <summary>AMD's processors call their maker "AuthenticAMD".</summary>
    private static bool IsAmd => X86Base.CpuId(0, 0).Ebx == BitConverter.ToInt32("Auth"u8);

    private static List<LaneKind> FindPortable()
    {
        List<LaneKind> kinds = [];
        string name = AdvSimd.IsSupported ? "NEON" : "AVX2";
        LaneKind narrow = new(name, Vector<double>.Count, ToomMultiplier<Vector<double>>.Create);
        if (Avx512DQ.IsSupported)
        {
            kinds.Add(new("AVX-512F", Digits.Lanes, ToomMultiplier<Vector512<double>>.Create) { ForFew = narrow });

            // The twin form needs a fast 64-bit multiply, which AMD's cores have. On Intel's it is the slower.
            MultiplierFactory twin = TiledMultiplier<TwinColumns, Twin, TwinConstants>.Create;
            kinds.Insert(IsAmd ? 0 : 1, new("AVX-512DQ", Digits.Lanes, twin));
        }
        if (Fma.IsSupported || AdvSimd.Arm64.IsSupported)
            kinds.Add(narrow);
        kinds.Add(Scalar);
        return kinds;
    }

    private static List<LaneKind> AddEmitted()
    {
        List<LaneKind> kinds = new(Portable);
        if (!Processor.CanEmit)
            return kinds;

        // Without IFMA, a full batch is quicker in the portable AVX-512 lanes. NativeAOT may have left those out.
        LaneKind plainSpread = EmittedKinds.SpreadWithoutIfma(NativeRoutine.Load);
        if (Avx512DQ.IsSupported)
            kinds[0] = kinds[0] with { ForFew = plainSpread };
        kinds.Insert(Avx512DQ.IsSupported ? 1 : 0, plainSpread);

        if (Processor.CanEmitIfma)
        {
            LaneKind spread = EmittedKinds.SpreadWithIfma(NativeRoutine.Load);
            kinds.Insert(0, EmittedKinds.Batch(NativeRoutine.Load) with { ForFew = spread });
            kinds.Insert(1, spread);
        }
        return kinds;
    }
}
