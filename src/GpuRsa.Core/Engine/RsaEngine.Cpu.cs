using GpuRsa.Backends;

namespace GpuRsa;

public sealed partial class RsaEngine
{
    /// <summary>An engine that computes on the calling thread.</summary>
    public static RsaEngine CreateSequential(RsaEngineOptions? options = null) => CreateMulticore((options ?? new()) with { Threads = 1 });

    /// <summary>An engine that spreads each batch over the processor's cores.</summary>
    public static RsaEngine CreateMulticore(RsaEngineOptions? options = null)
    {
        options ??= new();
        return new(new CpuBackend(options.Threads), options);
    }
}
