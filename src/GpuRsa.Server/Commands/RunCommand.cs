using System.Runtime.InteropServices;
using GpuRsa.Server.Hosting;
using GpuRsa.Server.Monitoring;

namespace GpuRsa.Server.Commands;

/// <summary>Serves until a signal says to stop.</summary>
internal static class RunCommand
{
    public static async Task RunAsync(string path, Journal journal)
    {
        TaskCompletionSource<PosixSignal> stop = new(TaskCreationOptions.RunContinuationsAsynchronously);
        TaskCompletionSource<TransitServer> ready = new(TaskCreationOptions.RunContinuationsAsynchronously);
        using PosixSignalRegistration terminate = On(PosixSignal.SIGTERM, () => stop.TrySetResult(PosixSignal.SIGTERM));
        using PosixSignalRegistration interrupt = On(PosixSignal.SIGINT, () => stop.TrySetResult(PosixSignal.SIGINT));
        using PosixSignalRegistration hangUp = On(PosixSignal.SIGHUP, () => _ = ReloadAsync(ready.Task));

        // Parsing a large body holds a pool thread for long, and the pool adds threads slowly beyond one for each
        // core. With spare ones, a health check need not wait. The engine has threads of its own.
        ThreadPool.GetMinThreads(out _, out int ioThreads);
        ThreadPool.SetMinThreads(2 * Environment.ProcessorCount, ioThreads);

        using RsaEngine engine = GpuEngine.CreateHybrid(
            onGpuFailure: cause => journal.Write($"computing on the CPU: {cause.Message}"));
        await using TransitServer server = new(path, engine, journal, TimeProvider.System);
        await server.ListenAsync();
        await server.WarmUpAsync();
        journal.Write($"serving {server.Settings.Summary} on {server.Address}");
        ready.SetResult(server);

        await WindDownAsync(server, await stop.Task, journal);
    }

    /// <summary>Drains after SIGTERM. Whoever presses Ctrl+C has no load balancer to wait for.</summary>
    public static Task WindDownAsync(TransitServer server, PosixSignal signal, Journal journal)
    {
        if (signal != PosixSignal.SIGTERM)
            return Task.CompletedTask;
        Task drained = server.DrainAsync();
        journal.Write("draining");
        return drained;
    }

    private static async Task ReloadAsync(Task<TransitServer> ready)
    {
        TransitServer server = await ready;
        await Task.Run(server.ReloadAsync);
    }

    private static PosixSignalRegistration On(PosixSignal signal, Action action) =>
        PosixSignalRegistration.Create(signal, context =>
        {
            context.Cancel = true;
            action();
        });
}
