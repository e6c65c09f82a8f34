using System.Runtime.Intrinsics.Arm;
using System.Runtime.Intrinsics.X86;

namespace GpuRsa.Arithmetic.Lanes;

/// <summary>A way to multiply that suits some processors.</summary>
/// <param name="Name">For people to read.</param>
/// <param name="Create">Makes a multiplier for moduli of up to so many bits.</param>
internal sealed record LaneKind(string Name, Func<int, Arena, Multiplier> Create)
{
    public static LaneKind Scalar { get; } = new("scalar", TiledMultiplier<ScalarColumns, long, ScalarColumns.Constants>.Create);

    /// <summary>Those that this processor can run, the fastest first.</summary>
    public static IReadOnlyList<LaneKind> Supported { get; } = [.. Vectors(), Scalar];

    public static LaneKind Fastest => Supported[0];

    private static IEnumerable<LaneKind> Vectors()
    {
        if (Avx512DQ.IsSupported)
            yield return new("AVX-512", TiledMultiplier<TwinColumns, TwinColumns.Limb, TwinColumns.Constants>.Create);
        if (Fma.IsSupported || AdvSimd.Arm64.IsSupported)
            yield return new(Fma.IsSupported ? "AVX2" : "NEON", TiledMultiplier<SplitColumns, SplitColumns.Limb, SplitColumns.Constants>.Create);
    }
}
