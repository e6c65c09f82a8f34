using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Engine.Operations;

namespace GpuRsa.Engine.Jobs;

/// <summary>
/// The keys of a direct call that has a key for each item, sorted into one job for each size class. The items of a key
/// that cannot serve are in no job, and so stay failed.
/// </summary>
internal sealed class ItemKeys
{
    /// <summary>Set if every item has the same key. Then there is nothing to sort: the items are the rows.</summary>
    private readonly WorkKey? _onlyKey;

    /// <summary>Otherwise, the runs of each size class.</summary>
    private readonly KeyRun[][] _classes = [];

    private ItemKeys(WorkKey onlyKey) => _onlyKey = onlyKey;

    private ItemKeys(KeyRun[][] classes) => _classes = classes;

    /// <param name="keys">The key of each item.</param>
    /// <param name="use">Gives a key as the operation uses it.</param>
    /// <param name="canServe">Asked about one key of each size class, which stands for them all.</param>
    /// <param name="threads">How many threads may sort.</param>
    /// <param name="leases">Gets a lease on each private key.</param>
    /// <exception cref="ArgumentException">A key is null.</exception>
    public static ItemKeys Sort<TKey>(
        IReadOnlyList<TKey> keys, Func<TKey, WorkKey> use, Predicate<RsaPublicKey> canServe, int threads, Leases leases)
        where TKey : class
    {
        if (OnlyKey(keys) is { } only && canServe(use(only).Public))
        {
            leases.Add(use(only).Secret?.Lifetime);
            return new(use(only));
        }

        KeyRun[][] classes = KeyRun.Gather(keys, use, threads);
        foreach (KeyRun[] runs in classes)
        {
            foreach (KeyRun run in runs)
                leases.Add(run.Key.Secret?.Lifetime);
        }
        return new(Array.FindAll(classes, runs => canServe(runs[0].Key.Public)));
    }

    /// <summary>Each item gets a slot as wide as its own key needs, and none if its key cannot serve.</summary>
    public RsaBatch NewResults(Operation operation, int count)
    {
        if (_onlyKey is { } key)
            return operation.NewResults(key.Public, count);
        if (_classes is [var onlyClass] && CountItems(onlyClass) == count)
            return operation.NewResults(onlyClass[0].Key.Public, count);

        int[] widths = new int[count];
        foreach (KeyRun[] runs in _classes)
        {
            int width = operation.SlotWidth(runs[0].Key.Public);
            foreach (int item in runs.SelectMany(run => run.Items))
                widths[item] = width;
        }
        return new(widths);
    }

    public IEnumerable<KeyJob> JobsFor(Call call) =>
        _onlyKey is { } key ? [new KeyJob(key, call)] : _classes.Select(runs => JobFor(runs, call));

    private static TKey? OnlyKey<TKey>(IReadOnlyList<TKey> keys) where TKey : class =>
        keys.Count > 0 && keys.All(key => key == keys[0]) ? keys[0] : null;

    private static int CountItems(KeyRun[] runs) => runs.Sum(run => run.Items.Count);

    private static KeyJob JobFor(KeyRun[] runs, Call call)
    {
        RowMap rows = new(rows: CountItems(runs), runs.Length);
        foreach (KeyRun run in runs)
            rows.Add(run.Key, call, run.Items);
        return new(rows);
    }
}
