using System.Security.Cryptography;
using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>Decides which of a file's entries count. Disposing of it wipes their numbers.</summary>
internal sealed class KeyEntries : IDisposable
{
    private const int MaxRecoveries = 512;

    private readonly List<KeyEntry> _found, _entries;

    public KeyEntries(List<KeyEntry> found)
    {
        _found = found;
        _entries = found is [{ IsLive: true }] ? found : Settle(found);
    }

    /// <summary>Why each member of a JWK set that is not RSA was passed over.</summary>
    public RsaKeyException[] PassedOver =>
        [.. _entries.Where(other => other.Standing == Standing.OtherJwk).Select(Locate)];

    /// <summary>Every key, in the file's order. Nothing that may be meant as one is left out.</summary>
    public List<KeyEntry> All()
    {
        ThrowIfAny(entry => entry.Standing is Standing.Aside or Standing.Unreadable);
        List<KeyEntry> live = Live();

        // Finding the primes of a key that lacks them takes a power or more, whose cost is cubic in the key's length.
        IEnumerable<RSAParameters> lacking =
            live.Select(entry => entry.Key.Numbers).Where(key => key is { D: not null, P: null });
        static double Cost(RSAParameters key) => Math.Pow(key.Modulus.Digits().Length / 256.0, 3);
        if (live.Count > 1 && lacking.Sum(Cost) > MaxRecoveries)
            throw Refuse.PastLimit("Too many private keys lack their primes: the limit is 512 of 2048 bits.");
        return live;
    }

    /// <summary>The one RSA key.</summary>
    public KeyEntry Only()
    {
        ThrowIfUnreadable();
        return OnlyOf(Live());
    }

    /// <summary>The one private key, whatever certificates lie beside it, or else the one public key.</summary>
    public KeyEntry PrivateOrOnly()
    {
        // The members of a JWK set are peers, so none is preferred.
        bool Counts(KeyEntry entry) => IsPrivate(entry) || (entry.IsLive && entry.Key.Form == JsonWebKey.Form);

        ThrowIfUnreadable();
        return OnlyOf(_entries.Exists(IsPrivate) ? _entries.FindAll(Counts) : Live());
    }

    /// <summary>Checks an entry's numbers by making something of them, and says on which line they are wrong.</summary>
    public T Validate<T>(KeyEntry entry, Func<KeyEntry, T> make)
    {
        try
        {
            return make(entry);
        }
        catch (RsaKeyException refusal) when (_entries.Count > 1)
        {
            throw Locate(refusal, entry);
        }
    }

    public void Dispose()
    {
        foreach (KeyEntry entry in _found)
            entry.Key.Dispose();
    }

    private static bool IsPrivate(KeyEntry entry) => entry.IsLive && entry.Key.IsPrivate;

    private static List<KeyEntry> Settle(List<KeyEntry> found)
    {
        List<KeyEntry> entries = [.. found.OrderBy(entry => (entry.Line, entry.Offset))];
        CertificateChains.RemoveIssuers(entries);

        HashSet<string> revoked = NamesOf(found.Where(entry => entry.Standing == Standing.Revoked));
        entries.RemoveAll(entry => entry.Standing == Standing.Revoked);
        entries.RemoveAll(entry => entry.HasKey && revoked.Contains(entry.Key.PublicName));

        SetAsideUnlike(entries.FindAll(entry => entry.IsLive));
        MergeCopies(entries);
        return entries;
    }

    /// <summary>
    /// A quoted key is the one meant if all are quoted. Beside a plain one, it may be what that one replaces.
    /// </summary>
    private static void SetAsideUnlike(List<KeyEntry> live)
    {
        if (live.Count == 0)
            return;
        KeyEntry usual = live.Find(entry => entry.Distinction is null) ?? live[0];
        HashSet<string> meant = usual.Distinction == KeyEntry.AfterUnclosedComment
            ? [usual.Key.PublicName]
            : NamesOf(live.Where(entry => entry.Distinction == usual.Distinction));
        foreach (KeyEntry entry in live.Where(entry => !meant.Contains(entry.Key.PublicName)))
            entry.SetAside(Refuse.Doubtful($"This key is {entry.Distinction}, and the file has others"));
    }

    private static HashSet<string> NamesOf(IEnumerable<KeyEntry> entries) =>
        [.. entries.Where(entry => entry.HasKey).Select(entry => entry.Key.PublicName)];

    /// <summary>Copies of a key become its first entry, private if any copy is. Each kid keeps an entry.</summary>
    private static void MergeCopies(List<KeyEntry> entries)
    {
        HashSet<KeyEntry> needless = [];
        foreach (IGrouping<string, KeyEntry> copies in entries.Where(e => e.IsLive).GroupBy(e => e.Key.PublicName))
        {
            KeyEntry first = copies.First();
            first.Id ??= copies.FirstOrDefault(copy => copy.Id is not null)?.Id;
            if (copies.FirstOrDefault(IsPrivate) is { } secret)
                first.Key = secret.Key;

            HashSet<string?> ids = [null, first.Id];
            needless.UnionWith(copies.Skip(1).Where(copy => !ids.Add(copy.Id)));
        }
        entries.RemoveAll(needless.Contains);
    }

    private KeyEntry OnlyOf(List<KeyEntry> keys) =>
        keys.Find(other => !other.Key.HasSamePublicHalf(keys[0].Key)) is { } second
            ? throw Locate(Refuse.Several("input"), second)
            : keys[0];

    private List<KeyEntry> Live()
    {
        List<KeyEntry> live = _entries.FindAll(entry => entry.IsLive);
        if (live.Count > 0)
            return live;
        ThrowIfAny(entry => entry.Refusal is not null);
        throw Refuse.Malformed("No key is left: each one is marked as revoked.");
    }

    /// <summary>What cannot be read may be the key that is meant, unless a live private key outranks it.</summary>
    private void ThrowIfUnreadable()
    {
        bool hasPrivate = _entries.Exists(IsPrivate);
        ThrowIfAny(entry => entry.Standing == Standing.Unreadable && (entry.IsMarkedPrivate || !hasPrivate));
    }

    private void ThrowIfAny(Predicate<KeyEntry> stops)
    {
        if (_entries.Find(stops) is { } entry)
            throw Locate(entry);
    }

    private RsaKeyException Locate(KeyEntry refused) => Locate(refused.Refusal!, refused);

    private RsaKeyException Locate(RsaKeyException refusal, KeyEntry entry) =>
        _entries.Count > 1 || entry.Line > 1 ? refusal.At(entry.Line) : refusal;
}
