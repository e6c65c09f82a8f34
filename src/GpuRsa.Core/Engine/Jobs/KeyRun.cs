using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using GpuRsa.Backends;
using GpuRsa.Buffers;

namespace GpuRsa.Engine.Jobs;

/// <summary>One key of a call that has a key for each item, and the items that are under it.</summary>
internal readonly record struct KeyRun(WorkKey Key, ArraySegment<int> Items)
{
    /// <summary>Less is not worth another thread.</summary>
    private const int ItemsForEachThread = 8192;

    /// <summary>
    /// Gathers the items of each key, and returns the runs of each size class. Within a run the items keep their order.
    /// </summary>
    /// <remarks>
    /// Meeting a key costs a cache miss, and one thread's misses would take longer than a GPU's arithmetic. So the
    /// items are first dealt into hands, like cards, by the hash of their key. All of a key's items land in one hand,
    /// and each thread can then sort a hand with no word to the others.
    /// </remarks>
    /// <exception cref="ArgumentException">A key is null.</exception>
    public static KeyRun[][] Gather<TKey>(IReadOnlyList<TKey> keys, Func<TKey, WorkKey> use, int threads)
        where TKey : class
    {
        int hands = Math.Clamp(keys.Count / ItemsForEachThread, 1, Math.Min(threads, byte.MaxValue));
        byte[] handOf = new byte[keys.Count];
        Parts.Run(keys.Count, hands, (first, end) =>
        {
            for (int item = first; item < end; item++)
                handOf[item] = (byte)((uint)RuntimeHelpers.GetHashCode(keys[item]) % hands);
        });

        var runsOfHand = new ILookup<SizeClass, KeyRun>[hands];
        Parts.Run(hands, hands, (hand, _) =>
        {
            KeyRun[] runs = Sort(keys, use, ItemsOf((byte)hand, handOf));
            runsOfHand[hand] = runs.ToLookup(run => run.Key.Size);
        });

        IEnumerable<SizeClass> sizes = runsOfHand.SelectMany(hand => hand.Select(runs => runs.Key)).Distinct();
        KeyRun[] RunsOf(SizeClass size) => [.. runsOfHand.SelectMany(hand => hand[size])];
        return [.. sizes.Select(RunsOf)];
    }

    private static int[] ItemsOf(byte hand, ReadOnlySpan<byte> handOf)
    {
        int[] items = new int[handOf.Count(hand)];
        for (int i = 0, next = 0; i < items.Length; i++)
        {
            items[i] = next + handOf[next..].IndexOf(hand);
            next = items[i] + 1;
        }
        return items;
    }

    /// <summary>A counting sort, so that all the runs lie in one array, and a key costs no object of its own.</summary>
    private static KeyRun[] Sort<TKey>(IReadOnlyList<TKey> keys, Func<TKey, WorkKey> use, int[] items)
        where TKey : class
    {
        // Number the keys as they are met, and note each item's number.
        Dictionary<TKey, int> runOfKey = new(ReferenceEqualityComparer.Instance);
        int[] runOf = new int[items.Length];
        for (int i = 0; i < items.Length; i++)
        {
            TKey key = keys[items[i]]
                ?? throw new ArgumentException($"The key of item {items[i]} is null.", nameof(keys));
            ref int run = ref CollectionsMarshal.GetValueRefOrAddDefault(runOfKey, key, out bool wasMet);
            if (!wasMet)
                run = runOfKey.Count - 1;
            runOf[i] = run;
        }

        // Count each run's items, and give the run that much of one array.
        int[] counts = new int[runOfKey.Count];
        foreach (int run in runOf)
            counts[run]++;
        int[] sorted = new int[items.Length];
        int[] nextPlace = new int[runOfKey.Count];
        var runs = new KeyRun[runOfKey.Count];
        int start = 0;
        foreach ((TKey key, int run) in runOfKey)
        {
            runs[run] = new(use(key), new(sorted, start, counts[run]));
            nextPlace[run] = start;
            start += counts[run];
        }

        // Put each item into the next free place of its run.
        for (int i = 0; i < items.Length; i++)
        {
            int place = nextPlace[runOf[i]]++;
            sorted[place] = items[i];
        }
        return runs;
    }
}
