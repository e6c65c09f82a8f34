using System.Collections.Concurrent;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;
using static GpuRsa.Gpu.Devices.Cuda.Driver;

namespace GpuRsa.Gpu.Devices.Cuda;

/// <summary>A real card. It uses the primary context, which other CUDA code in the process shares.</summary>
internal sealed class CudaCard : Card
{
    private const int MaxDynamicSharedBytes = 8;

    private readonly nint _context;
    private readonly ConcurrentDictionary<KernelCode, Lazy<nint>> _functions = new();

    public CudaCard(string name, CardTraits traits, int device) : base(name, traits) => Check(cuDevicePrimaryCtxRetain(out _context, device), "be opened");

    public override void Load(KernelCode code) => Function(code);

    public override CardStream OpenStream() => new CudaStream(this);

    public nint Function(KernelCode code)
    {
        try
        {
            return _functions.GetOrAdd(code, static (code, card) => new(() => card.Compile(code)), this).Value;
        }
        catch (GpuException)
        {
            _functions.TryRemove(code, out _); // A full card may have room next time.
            throw;
        }
    }

    /// <summary>Makes the card current on this thread for a while.</summary>
    public Current Enter()
    {
        Check(cuCtxPushCurrent_v2(_context), "be reached");
        return default;
    }

    /// <summary>The driver turns PTX into the card's own code, and caches that on disk.</summary>
    private nint Compile(KernelCode code)
    {
        (string entry, string ptx) = PtxCompiler.Compile(code, Traits.Target);
        using Current current = Enter();
        Check(cuModuleLoadData(out nint module, ptx), "load a kernel");
        Check(cuModuleGetFunction(out nint function, module, entry), "load a kernel");
        Check(cuFuncSetAttribute(function, MaxDynamicSharedBytes, 4 * code.SharedWords), "load a kernel");
        return function;
    }

    public readonly struct Current : IDisposable
    {
        public void Dispose() => _ = cuCtxPopCurrent_v2(out _);
    }
}
