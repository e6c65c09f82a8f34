using System.Security.Cryptography;

namespace GpuRsa.Keys.Formats;

/// <summary>What a reader found, not yet validated. Disposing of it wipes the secret numbers.</summary>
/// <param name="Numbers">Big-endian, of any length. Those that the form lacks are null.</param>
/// <param name="Form">The form's name, for people.</param>
internal readonly record struct ParsedKey(RSAParameters Numbers, string Form) : IDisposable
{
    public bool IsPrivate => Numbers.IsPrivate();

    public bool HasSamePublicHalf(ParsedKey other) =>
        Numbers.Modulus.Digits().SequenceEqual(other.Numbers.Modulus.Digits())
        && Numbers.Exponent.Digits().SequenceEqual(other.Numbers.Exponent.Digits());

    /// <summary>For lists, which may repeat their key but hold no other. A private copy wins over a public one.</summary>
    public static ParsedKey Same(ParsedKey? seen, ParsedKey next, string form) =>
        seen is not { } first ? next
        : !first.HasSamePublicHalf(next) ? throw Refuse.Several(form)
        : first.IsPrivate ? first : next;

    public void Dispose() => Numbers.Wipe();
}
