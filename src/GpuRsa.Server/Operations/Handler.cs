using GpuRsa.Server.Admission;
using GpuRsa.Server.Buffers;
using GpuRsa.Server.Keys;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

/// <summary>What a handler works with.</summary>
/// <param name="Engine">Computes.</param>
/// <param name="Key">The key in the path.</param>
/// <param name="Now">Decides the latest version, once for the whole request.</param>
/// <param name="Body">The request's JSON, which the handler overwrites.</param>
internal readonly record struct HandlerContext(RsaEngine Engine, NamedKey Key, DateTimeOffset Now, WipedBuffer Body);

/// <summary>
/// Carries out one request to a route that computes: reads its items, computes them, and writes their results. A single
/// request is a batch of one that is answered in another shape.
/// </summary>
internal abstract class Handler(HandlerContext context) : IDisposable
{
    private readonly List<Item> _items = [];
    private readonly WipedBuffer _results = new();

    public int Count => _items.Count;

    /// <summary>For the audit log.</summary>
    public int HighestVersion { get; private set; }

    public int LargestKeyBits { get; private set; }

    protected RsaEngine Engine => context.Engine;

    protected Body Body => new(context.Body);

    protected bool IsBatch { get; private set; }

    protected List<Item> Items => _items;

    protected virtual bool TakesBatches => true;

    /// <exception cref="RefusalException">The request as a whole is wrong, or its only item is.</exception>
    public void Read()
    {
        Fields request = BodyParser.Parse(context.Body.Span, TakesBatches ? AddItem : null);
        IsBatch = Count > 0;
        if (!IsBatch)
            AddItem(request);
        ReadOptions(request);
        ThrowIfSingleFailed();
        foreach (Item item in _items)
        {
            HighestVersion = Math.Max(HighestVersion, (item.Target ?? item.Source)?.Number ?? 0);
            LargestKeyBits = Math.Max(LargestKeyBits, (item.Source ?? item.Target)?.Public.KeySize ?? 0);
        }
    }

    /// <summary>Gives the engine the items of one version at a time, in portions.</summary>
    public async Task ComputeAsync(EnginePace pace, CancellationToken cancellation)
    {
        Item[] pending = PendingByVersion();
        for (int first = 0; first < pending.Length;)
        {
            ArraySegment<Item> portion = NextPortion(pending, first, pace.ItemsInPortion);
            int finished = 0;
            pace.Start();
            try
            {
                await ComputePortionAsync(portion, cancellation);
                finished = portion.Count;
            }
            finally
            {
                pace.Finish(finished);
            }
            first += portion.Count;
        }
        ThrowIfSingleFailed();
    }

    /// <summary>Writes the value of the envelope's "data".</summary>
    public void Write(Reply reply)
    {
        if (!IsBatch)
        {
            reply.Raw("{"u8);
            WriteResult(_items[0], reply);
            reply.Raw("}"u8);
            return;
        }

        const int BytesAroundResult = 80;
        int resultsInBase64 = _results.Length / 3 * 4;
        reply.Reserve(resultsInBase64 + Count * BytesAroundResult);
        SetBatchStatus(reply);
        reply.Raw("{\"batch_results\":["u8);
        for (int i = 0; i < _items.Count; i++)
        {
            reply.Raw(i == 0 ? "{"u8 : ",{"u8);
            WriteBatchResult(_items[i], reply);
            reply.Raw("}"u8);
        }
        reply.Raw("]}"u8);
    }

    public void Dispose() => _results.Dispose();

    /// <summary>Reads one item. The request's own options may come later in the body, and are not known yet.</summary>
    /// <returns>Why the item fails, or null.</returns>
    protected abstract string? ReadItem(in Fields fields, Item item);

    /// <summary>Reads what applies to the whole request, and applies it to the items.</summary>
    protected abstract void ReadOptions(in Fields request);

    /// <summary>Computes items that have the same source and the same target.</summary>
    protected abstract Task ComputePortionAsync(ArraySegment<Item> portion, CancellationToken cancellation);

    /// <summary>Writes the members for an item that succeeded.</summary>
    protected abstract void WriteResult(Item item, Reply reply);

    /// <summary>The members, each with its comma, that Vault writes even for an item that failed.</summary>
    protected abstract ReadOnlySpan<byte> EmptyResult { get; }

    protected virtual void SetBatchStatus(Reply reply)
    {
    }

    /// <summary>Chooses the version that signs or encrypts. Zero asks for the latest.</summary>
    protected string? ChooseTarget(int number, out KeyVersion? target)
    {
        KeyVersion? latest = context.Key.Latest(context.Now);
        target = null;
        if (latest is null)
            return "no version of the key is in use yet: the time in its 'from' has not come";
        if (number > latest.Number)
            return "key_version is higher than the latest version of the key";
        target = number == 0 ? latest : context.Key.Find(number);
        if (target is null)
            return "key_version is no version of the key: it may have been retired";
        return target.HasStarted(context.Now) ? null : "key_version is not in use yet: its 'from' has not come";
    }

    /// <summary>Finds the version that a signature or a ciphertext names.</summary>
    protected string? ChooseSource(int? number, Item item)
    {
        if (number is null)
            return "the value must start with vault:vN:, where N is the key's version";
        item.Source = context.Key.Find(number.Value);
        return item.Source is null
            ? "the version in the prefix is no version of the key: it may have been retired"
            : null;
    }

    /// <summary>A context serves only derived keys, but Vault refuses one that is malformed.</summary>
    private string? CheckContext(in Fields fields)
    {
        Extent text = fields[Field.Context];
        return text.Length == 0 || Body.TryDecode(ref text) ? null : "context is not base64";
    }

    /// <summary>Copies one field of each item into a batch.</summary>
    protected RsaBatch Gather(ArraySegment<Item> portion, Func<Item, Extent> field)
    {
        int[] lengths = new int[portion.Count];
        for (int i = 0; i < portion.Count; i++)
            lengths[i] = field(portion[i]).Length;
        using WipedBuffer packed = new();
        packed.Reserve(lengths.Sum());
        foreach (Item item in portion)
            packed.Append(Body[field(item)]);
        return RsaBatch.From(packed.Span, lengths);
    }

    protected void Keep(Item item, ReadOnlySpan<byte> result)
    {
        item.Result = new(_results.Length, result.Length);
        _results.Append(result);
    }

    /// <param name="portion">The items.</param>
    /// <param name="results">One for each.</param>
    /// <param name="failure">The error of a failed item. Without one, a failure is the server's, and throws.</param>
    protected void Keep(ArraySegment<Item> portion, RsaBatch results, string? failure = null)
    {
        KeyVersion lastUsed = (portion[0].Target ?? portion[0].Source)!;
        _results.Reserve(portion.Count * lastUsed.Public.BlockSize);
        for (int i = 0; i < portion.Count; i++)
        {
            if (failure is null || results.Succeeded(i))
                Keep(portion[i], results[i]);
            else
                portion[i].Error = failure;
        }
    }

    protected ReadOnlySpan<byte> ResultOf(Item item) => item.Result.In(_results.Span);

    /// <summary>The source's number and the target's in one, by which items can be sorted and compared.</summary>
    private static long VersionsOf(Item item)
    {
        long source = item.Source?.Number ?? 0;
        long target = item.Target?.Number ?? 0;
        return (source << 32) | target;
    }

    private static ArraySegment<Item> NextPortion(Item[] pending, int first, int most)
    {
        long versions = VersionsOf(pending[first]);
        int count = 1;
        while (count < most && first + count < pending.Length && VersionsOf(pending[first + count]) == versions)
            count++;
        return new(pending, first, count);
    }

    private Item[] PendingByVersion()
    {
        if (!IsBatch)
            return _items[0].NeedsEngine ? [_items[0]] : [];
        Item[] pending = [.. _items.Where(item => item.NeedsEngine)];
        if (pending.Any(item => VersionsOf(item) != VersionsOf(pending[0])))
            Array.Sort(Array.ConvertAll(pending, VersionsOf), pending);
        return pending;
    }

    private void AddItem(in Fields fields)
    {
        Item item = new() { Reference = fields[Field.Reference] };
        item.Error = ReadItem(fields, item) ?? CheckContext(fields);
        _items.Add(item);
    }

    private void ThrowIfSingleFailed()
    {
        if (!IsBatch && _items[0].Error is { } error)
            throw new RefusalException(error);
    }

    private void WriteBatchResult(Item item, Reply reply)
    {
        if (item.Error is null)
        {
            WriteResult(item, reply);
        }
        else
        {
            reply.Raw(EmptyResult);
            reply.Raw("\"error\":"u8);
            reply.Quoted(item.Error);
        }
        reply.Raw(",\"reference\":\""u8);
        reply.Raw(Body[item.Reference]);
        reply.Raw("\""u8);
    }
}
