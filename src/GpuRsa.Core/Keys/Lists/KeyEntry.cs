using GpuRsa.Keys.Formats;

namespace GpuRsa.Keys.Lists;

/// <summary>What an entry means for those who read its file.</summary>
internal enum Standing
{
    /// <summary>An RSA key to use.</summary>
    Live,

    /// <summary>The file rules the key out, wherever else it lists it.</summary>
    Revoked,

    /// <summary>A member of a JWK set that is of another type, which RFC 7517 tells readers to pass over.</summary>
    OtherJwk,

    /// <summary>
    /// Another algorithm's key, or text that may be meant as a key. A caller that wants every key is refused, and one
    /// that wants a single key passes over it.
    /// </summary>
    Aside,

    /// <summary>
    /// A key that is damaged or locked. Every caller is refused, but one that wants a single key, if the file has a
    /// live private key and this one is not marked as private.
    /// </summary>
    Unreadable,
}

/// <summary>One thing found in a file of keys: a key, or the reason why it gives none.</summary>
internal sealed class KeyEntry
{
    /// <summary>
    /// Keys that all have one <see cref="Distinction"/> are all used, except for this one. The comment may have been
    /// meant to end anywhere among them.
    /// </summary>
    public const string AfterUnclosedComment = "after a comment that is never closed";

    public ParsedKey Key { get; set; }

    public Standing Standing { get; set; }

    /// <summary>Null for a live or a revoked key.</summary>
    public RsaKeyException? Refusal { get; private set; }

    /// <summary>Counted from 1. Null in binary input.</summary>
    public int? Line { get; set; }

    /// <summary>Orders the entries of one line.</summary>
    public int Offset { get; set; }

    /// <summary>A JWK's kid.</summary>
    public string? Id { get; set; }

    public Certificate? Certificate { get; set; }

    /// <summary>How the text sets this entry apart from plain ones, such as "quoted with '>'".</summary>
    public string? Distinction { get; set; }

    /// <summary>Whether its marks call it a private key, even if it cannot be read.</summary>
    public bool IsMarkedPrivate { get; set; }

    public bool IsLive => Standing == Standing.Live;

    public bool HasKey => Key.Form is not null;

    public static KeyEntry Refused(RsaKeyException refusal) =>
        new() { Refusal = refusal, Standing = refusal.IsOtherAlgorithm ? Standing.Aside : Standing.Unreadable };

    public KeyEntry SetAside(RsaKeyException refusal)
    {
        (Standing, Refusal) = (Standing.Aside, refusal);
        return this;
    }
}
