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

    private static bool IsAmd => X86Base.CpuId(0, 0).Ebx == BitConverter.ToInt32("Auth"u8);

    private static IEnumerable<LaneKind> Vectors()
    {
        if (Avx512DQ.IsSupported)
        {
            // The twin form needs a fast 64-bit multiply, which AMD's cores have. On a Sapphire Rapids it ran at half the split form's speed.
            LaneKind twin = new("AVX-512DQ", TiledMultiplier<TwinColumns, TwinColumns.Limb, TwinColumns.Constants>.Create), split = Split<WideDoubles>("AVX-512F");
            yield return IsAmd ? twin : split;
            yield return IsAmd ? split : twin;
        }
        if (Fma.IsSupported)
            yield return Split<NarrowDoubles>("AVX2");
        if (AdvSimd.Arm64.IsSupported)
            yield return Split<NarrowDoubles>("NEON");
    }

    private static LaneKind Split<T>(string name) where T : unmanaged, IDoubles<T> =>
        new(name, TiledMultiplier<SplitColumns<T>, SplitColumns<T>.Limb, SplitColumns<T>.Constants>.Create);
}
