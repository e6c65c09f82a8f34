using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;
using GpuRsa.Engine.Operations;
using GpuRsa.Engine.Serving;

namespace GpuRsa;

// Single items whose callers wait, as those of AsRSA do. A caller computes on its own thread until there are enough
// callers to fill every core's lanes. Past that, they join the queue and share batches.
public sealed partial class RsaEngine
{
    /// <summary>A core has eight lanes, and a private operation takes two of them, one for each prime.</summary>
    private const int LoneCallersForEachCore = 4;

    private int _blockingCallers;

    /// <summary>The most callers that compute on their own threads.</summary>
    /// <remarks>
    /// An engine that is held to a few threads has no such limit. Its queue would put fewer cores to work than its
    /// callers do by themselves.
    /// </remarks>
    internal int MostLoneCallers { get; init; }

    /// <summary>
    /// Returns false, as the framework's <c>Try</c> methods do, only if the destination is too short.
    /// </summary>
    /// <exception cref="CryptographicException">The key cannot serve, or the item fails.</exception>
    internal unsafe bool TryRunOne(
        WorkKey key, Operation operation, ReadOnlySpan<byte> input, Span<byte> destination, out int bytesWritten)
    {
        ThrowIfUnfit(key.Public, operation);
        if (operation.ProblemWith(key.Public, input.Length) is { } problem)
            throw new CryptographicException(problem);

        using Scratch slot = new(1, operation.SlotWidth(key.Public));
        (bool succeeded, int length) = (false, 0);
        fixed (byte* start = input)
        {
            PinnedItems item = new(new(start, input.Length), count: 1, input.Length);
            PinnedResults result = new(slot.Share<byte>(), new(&succeeded, 1), new(&length, 1));
            RunOne(key, new(operation, item, result));
        }
        if (!succeeded)
            throw new CryptographicException(operation.Failure);
        bool fits = slot.Bytes[^length..].TryCopyTo(destination);
        bytesWritten = fits ? length : 0;
        return fits;
    }

    internal bool VerifyOne(RsaPublicKey key, SignatureScheme scheme, byte[] hash, byte[] signature)
    {
        Verdicts verdict = new(count: 1);
        ArrayItems signed = new([hash]), signatures = new([signature]);
        RunOne(key, new Call(new VerifyOperation(scheme), signatures, verdict, signed));
        return verdict.Valid[0];
    }

    private void RunOne(WorkKey key, Call call)
    {
        using Lifetime.Lease engineLease = Lifetime.Enter();
        using Lifetime.Lease keyLease = key.Lease();
        if (key.Secret is null) // A public operation is over sooner than its thread could sleep and wake.
        {
            new KeyJob(key, call).Run(Backend, default);
            return;
        }
        bool isAlone = Interlocked.Increment(ref _blockingCallers) <= MostLoneCallers;
        try
        {
            if (isAlone || !TryRunInQueue(key, call))
                new KeyJob(key, call).Run(Backend, default);
        }
        finally
        {
            Interlocked.Decrement(ref _blockingCallers);
        }
    }

    /// <summary>
    /// Returns false if the engine or the key was disposed of meanwhile. The caller's leases still let it finish.
    /// </summary>
    private bool TryRunInQueue(WorkKey key, Call call)
    {
        try
        {
            // The results go straight to the call's own sink, so the task's answer means nothing.
            BatchRequest<bool> request = new(key, call, inputs: null, answer: true);
            Task task = _requests.Value.Submit(request, CancellationToken.None);

            // The worker uses this thread's pinned spans until the task ends. Only then may anything be thrown.
            Uninterrupted.Wait(task, static task =>
                task.ConfigureAwait(ConfigureAwaitOptions.SuppressThrowing).GetAwaiter().GetResult());
            task.GetAwaiter().GetResult();
            return true;
        }
        catch (ObjectDisposedException)
        {
            return false;
        }
    }
}
