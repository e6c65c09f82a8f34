using System.Collections;
using GpuRsa.Keys.Formats;
using GpuRsa.Keys.Lists;

namespace GpuRsa;

/// <summary>
/// Every key in a file: a JWK set, a list of recipients, or any forms joined together. A chain of certificates, or a
/// key with its own certificate, is one entry. A key in a comment, or one that the file revokes, is none. Disposing of
/// the list wipes its private keys.
/// </summary>
public sealed class RsaKeyList : IReadOnlyList<RsaKeyFile>, IDisposable
{
    private readonly List<RsaKeyFile> _keys = [];
    private readonly ILookup<string?, RsaKeyFile> _byId;

    private RsaKeyList(KeyEntries entries)
    {
        using (entries)
        {
            try
            {
                foreach (KeyEntry entry in entries.All())
                    _keys.Add(entries.Validate(entry, RsaKeyFile.From));
            }
            catch
            {
                Dispose();
                throw;
            }
            PassedOver = entries.PassedOver;
        }
        _byId = _keys.ToLookup(key => key.KeyId);
    }

    /// <summary>The number of keys, which is at least one.</summary>
    public int Count => _keys.Count;

    /// <summary>
    /// Why each member of a JWK set that is not RSA was left out, as RFC 7517 asks. Before encrypting to the list,
    /// check that there are none. In any other form, a key that cannot be used is thrown instead.
    /// </summary>
    public IReadOnlyList<RsaKeyException> PassedOver { get; }

    /// <summary>The keys are in the file's order.</summary>
    public RsaKeyFile this[int index] => _keys[index];

    /// <summary>Reads and validates every key, finding the forms from the content.</summary>
    /// <inheritdoc cref="RsaPrivateKey.Load(ReadOnlySpan{byte}, ReadOnlySpan{char})"/>
    public static RsaKeyList Load(ReadOnlySpan<byte> data, ReadOnlySpan<char> password = default) =>
        new(KeyReader.Read(data, password));

    /// <summary>Reads and validates every key in a text, such as an issuer's JWK set.</summary>
    /// <inheritdoc cref="RsaPrivateKey.Load(ReadOnlySpan{char}, ReadOnlySpan{char})"/>
    public static RsaKeyList Load(ReadOnlySpan<char> text, ReadOnlySpan<char> password = default) =>
        new(KeyReader.Read(text, password));

    /// <summary>Reads and validates every key in a file.</summary>
    /// <inheritdoc cref="RsaPrivateKey.LoadFile"/>
    public static RsaKeyList LoadFile(string path, ReadOnlySpan<char> password = default) =>
        new(KeyReader.ReadFile(path, password));

    /// <summary>Writes a JWK set to publish.</summary>
    /// <param name="keys">Each key with its kid. For a null one, the key's <see cref="RsaPublicKey.Thumbprint"/> is
    /// written.</param>
    /// <exception cref="ArgumentException">Two different keys have one kid.</exception>
    public static string ExportJwks(IEnumerable<(RsaPublicKey Key, string? KeyId)> keys)
    {
        ArgumentNullException.ThrowIfNull(keys);
        Dictionary<string, string> written = [];
        List<string> members = [];
        foreach ((RsaPublicKey key, string? keyId) in keys)
        {
            ArgumentNullException.ThrowIfNull(key, nameof(keys));
            string id = keyId ?? key.Thumbprint;
            string jwk = JsonWebKey.Write(key.ToParameters(), id);
            if (written.TryAdd(id, jwk))
                members.Add($"\n  {jwk}");
            else if (written[id] != jwk)
                throw new ArgumentException("Two different keys have the same kid.", nameof(keys));
        }
        return $"{{\"keys\":[{string.Join(',', members)}\n]}}\n";
    }

    /// <summary>The key with this kid, or null if there is none.</summary>
    /// <exception cref="RsaKeyException">Several different keys have it.</exception>
    public RsaKeyFile? Find(string keyId)
    {
        ArgumentNullException.ThrowIfNull(keyId);
        return _byId[keyId].Skip(1).FirstOrDefault() is { } second
            ? throw new RsaKeyException(RsaKeyProblem.Ambiguous, "Several keys have the same kid.").At(second.Line)
            : _byId[keyId].FirstOrDefault();
    }

    /// <inheritdoc/>
    public IEnumerator<RsaKeyFile> GetEnumerator() => _keys.GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>Disposes of every private key.</summary>
    public void Dispose() => _keys.ForEach(key => key.Dispose());
}
