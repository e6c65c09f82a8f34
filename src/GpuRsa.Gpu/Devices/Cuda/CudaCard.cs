using System.Collections.Concurrent;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Ptx;
using static GpuRsa.Gpu.Devices.Cuda.Driver;

namespace GpuRsa.Gpu.Devices.Cuda;

/// <summary>A real card.</summary>
/// <remarks>
/// The driver keeps a process's kernels and memory in a context, and each call acts on the context that is current on
/// its thread. We use the card's primary context, which other CUDA code in the process shares. It is current only
/// between <see cref="Enter"/> and the disposal of what that returns, so a borrowed thread is left as it was found.
/// </remarks>
internal sealed class CudaCard(string name, CardTraits traits, int device) : Card(name, traits)
{
    /// <summary>Values of the driver's CUfunction_attribute. Local memory is where registers spill to.</summary>
    private const int LocalBytes = 3, MaxDynamicSharedBytes = 8;

    private readonly ConcurrentDictionary<KernelCode, Lazy<nint>> _functions = new();
    private volatile nint _context;

    /// <summary>A card that is busy now may answer later. Threads that race here get the same context.</summary>
    public override void Open()
    {
        if (_context != 0)
            return;
        Check(cuDevicePrimaryCtxRetain(out nint context, device), "be opened");
        _context = context;
    }

    public override void Load(KernelCode code) => Function(code);

    public override CardStream OpenStream() => new CudaStream(this);

    /// <summary>The driver's handle of a kernel, which is compiled at its first use.</summary>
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
        Open();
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
        Check(cuFuncSetAttribute(function, MaxDynamicSharedBytes, sizeof(uint) * code.SharedWords), "load a kernel");
        Check(cuFuncGetAttribute(out int spilled, LocalBytes, function), "load a kernel");
        if (spilled > 0)
            Spilling[code] = true;
        return function;
    }

    public readonly struct Current : IDisposable
    {
        public void Dispose() => _ = cuCtxPopCurrent_v2(out _);
    }
}
