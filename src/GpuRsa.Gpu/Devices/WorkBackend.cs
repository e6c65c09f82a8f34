using GpuRsa.Backends;
using GpuRsa.Gpu.Plans;
using GpuRsa.Keys;

namespace GpuRsa.Gpu.Devices;

/// <summary>A back end that treats the seam's three operations alike.</summary>
internal abstract class WorkBackend : RsaBackend
{
    public sealed override void ApplyPublic(RsaPublicKey key, IRowJob job, CancellationToken cancellation) => Run(new PublicWork(key), job, cancellation);

    public sealed override void ApplyPrivate(PrivateNumbers key, IRowJob job, CancellationToken cancellation) => Run(new PrivateWork(key), job, cancellation);

    public sealed override void ModPow(PowerShape shape, IRowJob job, CancellationToken cancellation) => Run(new PowerWork(shape), job, cancellation);

    public abstract void Run(Work work, IRowJob job, CancellationToken cancellation);

    /// <summary>Whether such a batch would start at once, with nothing to compile.</summary>
    public virtual bool IsReady(Work work, int count) => true;

    /// <summary>Makes it so. Reads no secret.</summary>
    public virtual void Prepare(Work work, int count) { }

    /// <summary>Runs the first action here and each other on a thread of its own. Waits for all, then rethrows the first exception as it is.</summary>
    protected static void RunTogether(params Action[] actions)
    {
        Task[] others = [.. actions.Skip(1).Select(action => Task.Factory.StartNew(action, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default))];
        Task all = Task.WhenAll(others);
        try
        {
            actions[0]();
        }
        finally
        {
            all.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing).GetAwaiter().GetResult();
        }
        all.GetAwaiter().GetResult();
    }
}
