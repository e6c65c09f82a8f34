using GpuRsa.Keys.Formats;
using GpuRsa.Keys.Lists;

namespace GpuRsa;

/// <summary>
/// What a key file holds, for callers that take a private and a public key alike. Disposing of it wipes the private
/// key.
/// </summary>
public sealed class RsaKeyFile : IDisposable
{
    private RsaKeyFile(KeyEntry entry)
    {
        ParsedKey parsed = entry.Key;
        PrivateKey = parsed.IsPrivate ? RsaPrivateKey.FromParameters(parsed.Numbers) : null;
        PublicKey = PrivateKey?.PublicKey ?? RsaPublicKey.FromParameters(parsed.Numbers);
        (Form, KeyId, Line) = (parsed.Form, entry.Id, entry.Line);
    }

    /// <summary>The most bytes, or characters of text, that any <c>Load</c> takes: 1 MB.</summary>
    public static int MaxLength => KeyReader.MaxLength;

    /// <summary>The public key, or the public half of the private one.</summary>
    public RsaPublicKey PublicKey { get; }

    /// <summary>The private key, if there is one.</summary>
    public RsaPrivateKey? PrivateKey { get; }

    /// <summary>The name of the form that was found, such as <c>PKCS #8</c>. It is for people to read.</summary>
    public string Form { get; }

    /// <summary>A JSON Web Key's <c>kid</c>, if it has one.</summary>
    public string? KeyId { get; }

    /// <summary>The line on which the key starts, counted from 1. Null in a binary file.</summary>
    public int? Line { get; }

    /// <inheritdoc cref="RsaPrivateKey.Load(ReadOnlySpan{byte}, ReadOnlySpan{char})"/>
    public static RsaKeyFile Load(ReadOnlySpan<byte> data, ReadOnlySpan<char> password = default) =>
        Choose(KeyReader.Read(data, password));

    /// <inheritdoc cref="RsaPrivateKey.Load(ReadOnlySpan{char}, ReadOnlySpan{char})"/>
    public static RsaKeyFile Load(ReadOnlySpan<char> text, ReadOnlySpan<char> password = default) =>
        Choose(KeyReader.Read(text, password));

    /// <inheritdoc cref="RsaPrivateKey.LoadFile"/>
    public static RsaKeyFile LoadFile(string path, ReadOnlySpan<char> password = default) =>
        Choose(KeyReader.ReadFile(path, password));

    /// <summary>Disposes of <see cref="PrivateKey"/>.</summary>
    public void Dispose() => PrivateKey?.Dispose();

    internal static RsaKeyFile From(KeyEntry entry) => new(entry);

    private static RsaKeyFile Choose(KeyEntries entries)
    {
        using (entries)
            return entries.Validate(entries.PrivateOrOnly(), From);
    }
}
