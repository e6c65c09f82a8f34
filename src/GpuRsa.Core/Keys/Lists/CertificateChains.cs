using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>A chain of certificates, in any order, stands for its leaf alone.</summary>
/// <remarks>
/// Whoever encrypts to a server's chain means the server, and not its authority. So each certificate that issued
/// another is removed. An orphan is a certificate that did not sign itself, and whose issuer is not in the file.
/// </remarks>
internal sealed class CertificateChains
{
    // Many certificates of one name would make the work quadratic. The unit is one check under a 2048-bit key.
    private const int MaxWork = 10_000;
    private int _work;

    public static void RemoveIssuers(List<KeyEntry> entries)
    {
        List<KeyEntry> certificates = entries.FindAll(entry => entry.Certificate is not null);
        if (certificates.Count == 0 || entries.Count < 2)
            return;

        CertificateChains chains = new();
        ILookup<string, KeyEntry> bySubject = certificates.ToLookup(entry => entry.Certificate!.Subject);
        HashSet<KeyEntry> issuers = [];
        HashSet<KeyEntry> orphans = [];
        foreach (KeyEntry entry in certificates.Where(entry => !chains.Issued(entry, entry)))
        {
            IEnumerable<KeyEntry> named = bySubject[entry.Certificate!.Issuer];
            KeyEntry[] itsIssuers = [.. named.Where(other => chains.Issued(other, entry))];
            issuers.UnionWith(itsIssuers);
            if (itsIssuers.Length == 0)
                orphans.Add(entry);
        }
        if (issuers.Count == certificates.Count)
            throw Refuse.Doubtful("The certificates issue each other, and none is a leaf");
        entries.RemoveAll(issuers.Contains);
        SetAsideStrayAuthorities(entries, certificates, orphans);
    }

    /// <summary>
    /// Where a link is missing, nothing shows whether an authority is the rest of that chain or a key of its own.
    /// The same goes for one beside a private key whose own certificate is missing.
    /// </summary>
    private static void SetAsideStrayAuthorities(
        List<KeyEntry> entries, List<KeyEntry> certificates, HashSet<KeyEntry> orphans)
    {
        HashSet<string> certified =
            [.. certificates.Where(entry => entry.HasKey).Select(entry => entry.Key.PublicName)];
        bool hasBareKey = entries.Exists(entry => entry.Key.IsPrivate && !certified.Contains(entry.Key.PublicName));
        HashSet<string> missing = [.. orphans.Select(orphan => orphan.Certificate!.Issuer)];
        foreach (KeyEntry entry in certificates.Where(entry => entry.IsLive && entry.Certificate!.IsAuthority))
        {
            int ownMissing = orphans.Contains(entry) ? 1 : 0; // A gap above an authority casts no doubt on it.
            if (hasBareKey || missing.Count > ownMissing)
                entry.SetAside(Refuse.Doubtful("This authority's certificate may only be an issuer in a broken chain"));
        }
    }

    /// <summary>Names alone would not do: a key that has rolled over keeps its name.</summary>
    private bool Issued(KeyEntry issuer, KeyEntry subject)
    {
        if (issuer.Certificate!.Subject != subject.Certificate!.Issuer)
            return false;
        int size = Math.Clamp(issuer.Key.Numbers.Modulus.Digits().Length / 256, 1, 8);
        _work += size * size;
        if (_work > MaxWork)
            throw Refuse.PastLimit("Too many certificates share a name: the limit is 10,000 checks of an issuer.");
        return subject.Certificate.MayBeSignedBy(issuer.HasKey ? issuer.Key.Numbers : null);
    }
}
