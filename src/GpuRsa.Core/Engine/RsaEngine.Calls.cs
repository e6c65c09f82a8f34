using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Jobs;
using GpuRsa.Engine.Operations;

namespace GpuRsa;

// A direct call computes on its caller's thread, and does not join the queue. Each checks its keys, holds leases on the
// engine, the keys and the inputs, and runs a job for each size class.
public sealed partial class RsaEngine
{
    internal void ThrowIfWeak(RsaPublicKey key)
    {
        if (WeaknessOf(key) is { } weakness)
            throw new CryptographicException(weakness);
    }

    internal void ThrowIfUnfit(RsaPublicKey key, Operation operation)
    {
        if (ProblemWith(key, operation) is { } problem)
            throw new CryptographicException(problem);
    }

    /// <summary>
    /// Computes into the caller's spans. If it throws, no item has succeeded and the slots hold zeros.
    /// </summary>
    private unsafe void RunInto(
        WorkKey key, Operation operation, IItemSource inputs, Results results, CancellationToken cancellation,
        IProgress<int>? progress = null)
    {
        using Lifetime.Lease engineLease = Lifetime.Enter();
        using Lifetime.Lease keyLease = key.Lease();
        fixed (byte* slots = results.Slots)
        fixed (bool* statuses = results.Succeeded)
        fixed (int* lengths = results.Lengths)
        {
            PinnedResults pinned = new(
                new(slots, results.Slots.Length),
                new(statuses, results.Succeeded.Length),
                new(lengths, results.Lengths.Length));
            try
            {
                KeyJob job = new(key, new Call(operation, inputs, pinned)) { Progress = progress };
                job.Run(Backend, cancellation);
            }
            catch
            {
                results.Discard();
                throw;
            }
        }
    }

    /// <summary>A caller's key as an operation uses it.</summary>
    private static WorkKey Use(RsaPublicKey key)
    {
        ArgumentNullException.ThrowIfNull(key);
        return key;
    }

    private static WorkKey Use(RsaPrivateKey key)
    {
        ArgumentNullException.ThrowIfNull(key);
        return key.Numbers;
    }

    private string? WeaknessOf(RsaPublicKey key) => key.IsWeak && !Options.AllowWeakKeys
        ? $"A {key.KeySize}-bit key is too weak to encrypt or sign with. " +
            "Use 2048 bits or more, or set RsaEngineOptions.AllowWeakKeys."
        : null;

    private string? ProblemWith(RsaPublicKey key, Operation operation) =>
        (operation.NeedsStrongKey ? WeaknessOf(key) : null) ?? operation.ProblemWith(key);

    /// <summary>A batch under one key.</summary>
    private RsaBatch Run(WorkKey key, Operation operation, RsaBatch inputs, CancellationToken cancellation)
    {
        ThrowIfUnfit(key.Public, operation);
        using Lifetime.Lease lease = inputs.Lifetime.Enter();
        RsaBatch results = operation.NewResults(key.Public, inputs.Count);
        RunInto(key, operation, inputs, results.Results, cancellation);
        return results;
    }

    /// <summary>A batch with a key for each item.</summary>
    private RsaBatch Run<TKey>(
        IReadOnlyList<TKey> keys, Func<TKey, WorkKey> use, Operation operation, RsaBatch inputs,
        CancellationToken cancellation)
        where TKey : class
    {
        using Leases leases = new();
        leases.Add(inputs.Lifetime);
        ItemKeys sorted = SortKeys(keys, use, operation, inputs.Count, leases);

        RsaBatch results = sorted.NewResults(operation, inputs.Count);
        try
        {
            RunJobs(sorted, new Call(operation, inputs, results), cancellation);
            return results;
        }
        catch
        {
            results.Dispose();
            throw;
        }
    }

    private ItemKeys SortKeys<TKey>(
        IReadOnlyList<TKey> keys, Func<TKey, WorkKey> use, Operation operation, int count, Leases leases)
        where TKey : class
    {
        ArgumentNullException.ThrowIfNull(keys);
        if (keys.Count != count)
            throw new ArgumentException($"There are {keys.Count} keys for {count} items.", nameof(keys));
        return ItemKeys.Sort(keys, use, canServe: key => ProblemWith(key, operation) is null, Backend.Threads, leases);
    }

    private void RunJobs(ItemKeys keys, Call call, CancellationToken cancellation)
    {
        using Lifetime.Lease lease = Lifetime.Enter();
        cancellation.ThrowIfCancellationRequested();
        foreach (KeyJob job in keys.JobsFor(call))
            job.Run(Backend, cancellation);
    }
}
