using System.Diagnostics;
using System.Security.Cryptography;

namespace GpuRsa.Buffers;

/// <summary>
/// Keeps the tables of recently used keys, within a budget of bytes. Tables are copied in once they are whole, and
/// copied out for each use. So a failed build is never kept, and tables can be wiped at any moment, even under a
/// running call.
/// </summary>
/// <remarks>
/// <para>
/// Each entry is in two places: on its key's <see cref="TableShelf"/>, where a read finds it, and in this cache's ring,
/// which decides what to evict. Keeping the ring in order of last use would make every read take the ring's lock. So a
/// read only marks its entry, and room is made by the clock rule. That looks at the oldest entry. If it is marked, it
/// loses the mark and goes to the back for another round, and otherwise it is evicted.
/// </para>
/// <para>
/// A read copies under the shelf's lock. Eviction takes an entry off its shelf under that same lock, and only then
/// wipes it, so a read gets whole tables or none. This cache's entries come and go only under the ring's lock, which is
/// always taken before a shelf's.
/// </para>
/// </remarks>
/// <param name="budget">The most bytes to keep, bookkeeping included.</param>
internal sealed class KeyTableCache(long budget) : IDisposable
{
    public const long DefaultBudget = 128 << 20;

    /// <summary>About what an entry, its node in the ring and the headers of two arrays take.</summary>
    public const int BytesForEachEntry = 192;

    private readonly LinkedList<KeptTables> _ring = [];
    private readonly Lock _lock = new();

    /// <summary>What is kept now, counted as the budget is.</summary>
    public long Bytes { get; private set; }

    /// <summary>Copies a key's tables out, if they are kept.</summary>
    /// <param name="key">The key's shelf.</param>
    /// <param name="layout">Tells one form of a key's tables from another. It is compared by <c>Equals</c>.</param>
    /// <param name="tables">Exactly as long as they were when stored.</param>
    public bool TryRead(TableShelf key, object layout, Span<byte> tables)
    {
        lock (key)
        {
            if (Find(key, layout) is not { } entry)
                return false;
            Debug.Assert(tables.Length == entry.Tables.Length);
            entry.WasRead = true;
            entry.Tables.CopyTo(tables);
            return true;
        }
    }

    /// <summary>
    /// Keeps a copy of finished tables, unless they pass the budget. A private key must be under a lease.
    /// </summary>
    public void Store(TableShelf key, object layout, ReadOnlySpan<byte> tables)
    {
        long cost = Cost(tables.Length);
        if (cost > budget)
            return;
        lock (_lock)
        {
            if (Find(key, layout) is not null) // Another thread built them too.
                return;
            MakeRoom(cost);
            KeptTables entry = new(this, key, layout, tables);
            _ring.AddLast(entry.Node);
            Bytes += cost;
            lock (key)
                key.Entries = [.. key.Entries, entry];
        }
    }

    /// <summary>Wipes a key's tables in every layout, so that its next use builds them afresh.</summary>
    public void Evict(TableShelf key)
    {
        lock (_lock)
        {
            foreach (KeptTables entry in key.Entries)
            {
                if (entry.Owner == this)
                    Remove(entry);
            }
        }
    }

    /// <summary>Wipes all tables.</summary>
    public void Dispose()
    {
        lock (_lock)
        {
            while (_ring.First is { } first)
                Remove(first.Value);
        }
    }

    private static long Cost(int length) => length + BytesForEachEntry;

    private KeptTables? Find(TableShelf key, object layout)
    {
        foreach (KeptTables entry in key.Entries)
        {
            if (entry.Owner == this && Equals(entry.Layout, layout))
                return entry;
        }
        return null;
    }

    private void MakeRoom(long cost)
    {
        // Readers may mark entries as fast as this loop clears them, so marks count for one round of the ring only.
        for (int reprieves = _ring.Count; Bytes + cost > budget; reprieves--)
        {
            KeptTables oldest = _ring.First!.Value;
            if (oldest.WasRead && reprieves > 0)
            {
                oldest.WasRead = false;
                _ring.RemoveFirst();
                _ring.AddLast(oldest.Node);
            }
            else
            {
                Remove(oldest);
            }
        }
    }

    private void Remove(KeptTables entry)
    {
        lock (entry.Shelf)
            entry.Shelf.Entries = Array.FindAll(entry.Shelf.Entries, other => other != entry);
        _ring.Remove(entry.Node);
        Bytes -= Cost(entry.Tables.Length);
        CryptographicOperations.ZeroMemory(entry.Tables);
    }

    /// <summary>
    /// One key's tables in one layout. It is on the key's shelf for exactly as long as it is in the ring.
    /// </summary>
    internal sealed class KeptTables
    {
        public KeptTables(KeyTableCache owner, TableShelf shelf, object layout, ReadOnlySpan<byte> tables)
        {
            (Owner, Shelf, Layout, Node) = (owner, shelf, layout, new(this));

            // Moving the array would leave a copy that nobody wipes.
            Tables = GC.AllocateUninitializedArray<byte>(tables.Length, pinned: true);
            tables.CopyTo(Tables);
        }

        public KeyTableCache Owner { get; }
        public TableShelf Shelf { get; }
        public object Layout { get; }
        public LinkedListNode<KeptTables> Node { get; }
        public byte[] Tables { get; }
        public bool WasRead { get; set; }
    }
}
