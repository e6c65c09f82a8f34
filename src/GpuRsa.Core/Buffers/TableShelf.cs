namespace GpuRsa.Buffers;

/// <summary>
/// The tables that engines keep for one key. The key owns its shelf, so finding its tables takes no search, and no
/// cache needs to keep the key alive.
/// </summary>
/// <remarks>
/// The array of entries is never changed, only replaced, so it can be searched without a lock. It is replaced under the
/// shelf's lock, which also keeps tables from being wiped while they are copied out.
/// </remarks>
internal sealed class TableShelf
{
    /// <summary>Nearly always one: there is one for each engine and layout that has used the key.</summary>
    public KeyTableCache.KeptTables[] Entries { get; set; } = [];

    /// <summary>Wipes the tables of every engine. Called once no call uses the key, so none can come back.</summary>
    public void Wipe()
    {
        foreach (KeyTableCache.KeptTables entry in Entries)
            entry.Owner.Evict(this);
    }
}
