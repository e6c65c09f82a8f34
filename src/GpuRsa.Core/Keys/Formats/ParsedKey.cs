using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>What a reader found, not yet validated. Disposing of it wipes the secret numbers.</summary>
/// <param name="Numbers">Big-endian, of any length. Those that the form lacks are null.</param>
/// <param name="Form">The form's name, for people.</param>
internal readonly record struct ParsedKey(RSAParameters Numbers, string Form) : IDisposable
{
    public bool IsPrivate => (Numbers.D ?? Numbers.P ?? Numbers.Q) is not null;

    public bool HasSamePublicHalf(ParsedKey other) =>
        Numbers.Modulus.Digits().SequenceEqual(other.Numbers.Modulus.Digits())
        && Numbers.Exponent.Digits().SequenceEqual(other.Numbers.Exponent.Digits());

    /// <summary>The one key of a list that may repeat it, or null if the list is empty.</summary>
    public static ParsedKey? Only(IEnumerable<ParsedKey> keys, string form)
    {
        ParsedKey? only = null;
        foreach (ParsedKey key in keys)
        {
            if (only is { } seen && !seen.HasSamePublicHalf(key))
                throw Refuse.Several(form);
            if (only is not { IsPrivate: true })
                only = key;
        }
        return only;
    }

    public void Dispose() => Numbers.Wipe();
}
