using GpuRsa.Gpu.Kernels.Chains;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Tests.Gpu;

/// <summary>Every kernel compiles to PTX, with no GPU.</summary>
public sealed class PtxTests
{
    private static readonly string[] ChainSteps =
        [nameof(ChainKernels<>.Mix), nameof(ChainKernels<>.PublicPowerVarTime), nameof(ChainKernels<>.Enter), nameof(ChainKernels<>.Reduce)];

    [Theory, InlineData(PtxTarget.Sm60, "sm_60"), InlineData(PtxTarget.Sm80, "sm_80"), InlineData(PtxTarget.Sm90a, "sm_90a")]
    internal void EachKernelIsOneFunctionForItsTarget(PtxTarget target, string name) => Assert.All(Kernels(Traits(target)), code =>
    {
        (string entry, string ptx) = PtxCompiler.Compile(code, target);
        Assert.Contains($".target {name}\n", ptx.ReplaceLineEndings("\n"), StringComparison.Ordinal);
        Assert.Contains($".entry {entry}(", ptx, StringComparison.Ordinal);
        Assert.DoesNotMatch(@"\.func|\bcall\b", ptx);
        Assert.Equal(target == PtxTarget.Sm90a && code.SharedWords > 0, ptx.Contains("wgmma", StringComparison.Ordinal));
    });

    [Fact]
    public void CompilingAgainGivesTheSameTextForTheDriversCache()
    {
        KernelCode code = Catalog.Power(Traits(PtxTarget.Sm80), new(Family.Tensor, 16, 1)), again = code with { SharedWords = code.SharedWords + 1 };
        Assert.Equal(PtxCompiler.Compile(code, PtxTarget.Sm80), PtxCompiler.Compile(again, PtxTarget.Sm80));
    }

    internal static IEnumerable<KernelCode> Kernels(CardTraits card) => KernelChoice.Shapes
        .Where(shape => shape.Team == 1 && KernelChoice.Suits(card, shape.Family) && Catalog.SharedBytesFit(card, shape))
        .SelectMany(shape => (shape.Family == Family.Chains ? ChainSteps : []).Select(step => Catalog.Chain(card, shape, step)).Append(Catalog.Power(card, shape)))
        .Append(Catalog.Repack(card));

    private static CardTraits Traits(PtxTarget target) => new(100, target, FastDoubles: true, 227 << 10);
}
