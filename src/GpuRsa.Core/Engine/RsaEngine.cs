using GpuRsa.Backends;

namespace GpuRsa;

/// <summary>Runs batches of RSA operations on one back end. Safe to share between threads.</summary>
public sealed partial class RsaEngine : IDisposable
{
    internal RsaEngine(RsaBackend backend, RsaEngineOptions options) => (Backend, Options) = (backend, options);

    /// <summary>What computes, for people to read.</summary>
    public string Description => Backend.Description;

    internal RsaBackend Backend { get; }

    internal RsaEngineOptions Options { get; }

    /// <summary>Wipes the engine's tables and buffers.</summary>
    public void Dispose() => Backend.Dispose();
}
