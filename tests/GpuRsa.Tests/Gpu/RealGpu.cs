using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Devices.Cuda;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Engine;

namespace GpuRsa.Tests.Gpu;

/// <summary>The machine's own GPU. Asking for it where there is none skips the test.</summary>
internal static class RealGpu
{
    private static readonly Lazy<RsaEngine> Shared = new(() => GpuEngine.Create(TestEngines.Options));

    public static Card Card => OrSkip(() => Discovery.Open(null)[0]);

    public static RsaEngine Engine => OrSkip(() => Shared.Value);

    public static RsaEngine Create(RsaEngineOptions options) => OrSkip(() => GpuEngine.Create(options));

    public static RsaEngine CreateHybrid(RsaEngineOptions options)
    {
        _ = Card;
        return GpuEngine.CreateHybrid(options);
    }

    /// <summary>The same card, given the code for an older instruction set.</summary>
    public static Card CardAs(PtxTarget target)
    {
        Card card = Card;
        PtxTarget older = target < card.Traits.Target ? target : card.Traits.Target;
        int index = Discovery.Select(Discovery.List(), indexes: null)[0].Index;
        return new CudaCard(card.Name, card.Traits with { Target = older }, index);
    }

    private static bool IsAbsence(GpuProblem problem) =>
        problem is GpuProblem.NoDriver or GpuProblem.NoDevice or GpuProblem.TooOld;

    private static T OrSkip<T>(Func<T> open)
    {
        try
        {
            return open();
        }
        catch (GpuException absent) when (IsAbsence(absent.Problem))
        {
            Assert.Skip(absent.Message);
            throw;
        }
    }
}
