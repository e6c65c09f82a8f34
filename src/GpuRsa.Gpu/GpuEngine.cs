using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Devices.Cuda;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Hybrid;

namespace GpuRsa;

/// <summary>Makes engines that compute on NVIDIA GPUs. They need the card's driver, and no CUDA toolkit.</summary>
public static class GpuEngine
{
    /// <summary>An engine that computes every batch on the GPUs, and never on the CPU.</summary>
    /// <exception cref="GpuException">No GPU is usable. Its calls throw it too, if every GPU fails.</exception>
    public static RsaEngine Create(RsaEngineOptions? options = null) => CreateForced(only: null, options);

    /// <summary>
    /// An engine that gives each batch to the CPU, to the GPUs or to both, whichever it has measured to be faster. It
    /// touches no GPU until there is enough work to repay starting one, and works on a machine that has none.
    /// </summary>
    /// <param name="options">The defaults, when null.</param>
    /// <param name="onGpuFailure">
    /// Told, on any thread, why a GPU that was wanted is absent or has failed. The other GPUs or the CPU finish the
    /// batch. What it throws is ignored.
    /// </param>
    public static RsaEngine CreateHybrid(RsaEngineOptions? options = null, Action<GpuException>? onGpuFailure = null)
    {
        options ??= new();
        CpuBackend cpu = new(options.Threads, tables: new(options.MaxKeyTableBytes));
        Card[] FindCards() => Discovery.Open(options.Devices);
        HybridBackend hybrid = new(cpu, FindCards, TimeProvider.System, onGpuFailure);
        return new(hybrid, options);
    }

    /// <summary>Every NVIDIA card, usable or not.</summary>
    /// <exception cref="GpuException">There is no driver, or no card.</exception>
    public static IReadOnlyList<GpuDevice> ListDevices() => Discovery.List();

    /// <summary>
    /// For tests and benchmarks: an engine whose exponentiations take <paramref name="only"/> some shapes.
    /// </summary>
    internal static RsaEngine CreateForced(IEnumerable<Shape>? only, RsaEngineOptions? options = null)
    {
        options ??= new();
        GpuBackend backend = new(Discovery.Open(options.Devices), options.Threads, only);
        backend.Open();
        return new(backend, options);
    }
}
