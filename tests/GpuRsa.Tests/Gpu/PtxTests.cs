using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Families.Tensor;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Tests.Gpu;

/// <summary>Every kernel is compiled to PTX, which needs no GPU, and read.</summary>
public sealed class PtxTests
{
    [Theory]
    [InlineData(PtxTarget.Sm60, "sm_60"), InlineData(PtxTarget.Sm80, "sm_80"), InlineData(PtxTarget.Sm90a, "sm_90a")]
    internal void EachKernelIsOneFunctionWithNoLocalMemory(PtxTarget target, string name) =>
        Assert.All(Kernels(Traits(target)), code =>
        {
            (string entry, string ptx) = PtxCompiler.Compile(code, target);
            Assert.Contains($".target {name}\n", ptx.ReplaceLineEndings("\n"), StringComparison.Ordinal);
            Assert.Contains($".entry {entry}(", ptx, StringComparison.Ordinal);
            Assert.DoesNotMatch(@"\.func|\.local|\bcall\b", ptx);

            bool usesHoppersTensorCores = target == PtxTarget.Sm90a && code.SharedWords > 0;
            Assert.Equal(usesHoppersTensorCores, ptx.Contains("wgmma", StringComparison.Ordinal));
        });

    /// <summary>The public operation has one loop on the bits of e, which it loads like any other word.</summary>
    [Theory, InlineData(PtxTarget.Sm60), InlineData(PtxTarget.Sm80), InlineData(PtxTarget.Sm90a)]
    internal void NothingThatAKernelLoadsSteersABranchOrAnAddress(PtxTarget target) =>
        Assert.All(Kernels(Traits(target)), code =>
        {
            int allowed = code.Method.Name == nameof(ChainKernels<>.PublicPowerVarTime) ? 1 : 0;
            Assert.Equal(allowed, PtxTaint.Leaks(PtxCompiler.Compile(code, target).Ptx).Count);
        });

    [Theory, InlineData(nameof(Leaky.Branch)), InlineData(nameof(Leaky.LookUp))]
    public void TheSameSearchFindsAPlantedLeak(string kernel)
    {
        KernelCode code = new(typeof(Leaky).GetMethod(kernel)!, Threads: 128, Groups: 1);
        Assert.NotEmpty(PtxTaint.Leaks(PtxCompiler.Compile(code, PtxTarget.Sm80).Ptx));
    }

    [Fact]
    public void CompilingAgainGivesTheSameTextForTheDriversCache()
    {
        KernelCode code = new TensorShape(16).Power(Traits(PtxTarget.Sm80));
        KernelCode again = code with { SharedWords = code.SharedWords + 1 }; // Only to miss our own cache.
        Assert.Equal(PtxCompiler.Compile(code, PtxTarget.Sm80), PtxCompiler.Compile(again, PtxTarget.Sm80));
    }

    internal static IEnumerable<KernelCode> Kernels(CardTraits card)
    {
        Shape[] shapes = [.. KernelChoice.Shapes.Where(shape => shape.Suits(card))];
        Assert.NotEmpty(shapes);
        return shapes.SelectMany(shape => shape.Kernels(card)).Append(Repacking.Code(card)).Distinct();
    }

    private static CardTraits Traits(PtxTarget target) => new(100, target, FastDoubles: true, 227 << 10);

    private static class Leaky
    {
        /// <summary>The secret reaches the branch only on a later turn.</summary>
        public static void Branch(ArrayView<uint> memory, int count)
        {
            uint last = 0;
            for (int i = 0; i < count; last = memory[i++])
            {
                if (last == 7)
                    memory[count + i] = 1;
            }
        }

        public static void LookUp(ArrayView<uint> memory, int at) => memory[at] = memory[(int)(memory[at] & 15)];
    }
}
