using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Engine.Serving;

namespace GpuRsa;

/// <summary>
/// Runs batches of RSA operations on one back end. Safe to share between threads.
/// Misuse throws; bad data fails only its own item.
/// </summary>
public sealed partial class RsaEngine : IDisposable
{
    private readonly Lazy<RequestQueue> _requests;

    internal RsaEngine(RsaBackend backend, RsaEngineOptions options, TimeProvider? time = null)
    {
        (Backend, Options) = (backend, options);
        Lifetime = new(nameof(RsaEngine), wipe: backend.Dispose);
        _requests = new(() => new(backend, Lifetime, options.MaxQueuedRequests, time ?? TimeProvider.System));
        bool usesMostCores = 2 * backend.Threads >= Environment.ProcessorCount;
        MostLoneCallers = usesMostCores ? LoneCallersForEachCore * Environment.ProcessorCount : int.MaxValue;
    }

    /// <summary>What computes, for people to read.</summary>
    public string Description => Backend.Description;

    /// <summary>May compute only under a lease on <see cref="Lifetime"/>.</summary>
    internal RsaBackend Backend { get; }

    internal RsaEngineOptions Options { get; }

    internal Lifetime Lifetime { get; }

    /// <summary>An engine that computes on the calling thread.</summary>
    public static RsaEngine CreateSequential(RsaEngineOptions? options = null) =>
        CreateMulticore((options ?? new()) with { Threads = 1 });

    /// <summary>An engine that spreads each batch over the processor's cores.</summary>
    public static RsaEngine CreateMulticore(RsaEngineOptions? options = null)
    {
        options ??= new();
        return new(new CpuBackend(options.Threads, tables: new(options.MaxKeyTableBytes)), options);
    }

    /// <summary>
    /// Refuses new calls, and wipes the engine's tables and buffers as soon as those under way have ended.
    /// </summary>
    public void Dispose()
    {
        Lifetime.End();
        if (_requests.IsValueCreated) // A queue that is made later sees for itself that the engine has ended.
            _requests.Value.Close();
    }
}
