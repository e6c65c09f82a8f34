using System.Security.Cryptography;

namespace GpuRsa.Padding.Hashing;

/// <summary>A hash that a caller may choose for a padding or a signature. May leak: the messages' lengths.</summary>
/// <remarks>
/// This file is the only list of those hashes, and the only place that asks the platform to compute one for a caller.
/// The tool and the server compile it too, so it uses nothing else of the library.
/// <para>
/// To add a hash that .NET has, add its line to <see cref="All"/>. One that .NET lacks also needs code of its own
/// behind the <c>Hash</c> methods here and behind <see cref="Start"/>, which must then return a type of ours, since
/// <see cref="IncrementalHash"/> is sealed. CONTRIBUTING.md lists the rest.
/// </para>
/// </remarks>
internal sealed partial class HashFunction
{
    public static readonly HashFunction Sha256 = new(HashAlgorithmName.SHA256, 32, "2.16.840.1.101.3.4.2.1");

    /// <summary>Every hash, the likeliest first, with the bytes in its digest and its object identifier.</summary>
    public static readonly HashFunction[] All =
    [
        Sha256,
        new(HashAlgorithmName.SHA384, 48, "2.16.840.1.101.3.4.2.2"),
        new(HashAlgorithmName.SHA512, 64, "2.16.840.1.101.3.4.2.3"),
        new(HashAlgorithmName.SHA1, 20, "1.3.14.3.2.26") { CanBeForged = true },
        new(HashAlgorithmName.SHA3_256, 32, "2.16.840.1.101.3.4.2.8", () => SHA3_256.IsSupported),
        new(HashAlgorithmName.SHA3_384, 48, "2.16.840.1.101.3.4.2.9", () => SHA3_384.IsSupported),
        new(HashAlgorithmName.SHA3_512, 64, "2.16.840.1.101.3.4.2.10", () => SHA3_512.IsSupported),
    ];

    /// <summary>Null if every platform has the hash. Asking loads the platform's library, so it is put off.</summary>
    private readonly Func<bool>? _isSupported;

    private HashFunction(HashAlgorithmName name, int length, string oid, Func<bool>? isSupported = null) =>
        (Name, Length, Oid, _isSupported) = (name, length, oid, isSupported);

    /// <summary>The hashes that this platform has, the likeliest first.</summary>
    public static IEnumerable<HashFunction> Supported => All.Where(hash => hash.IsSupported);

    public HashAlgorithmName Name { get; }

    /// <summary>The name as OpenSSL and our command line spell it, such as <c>sha256</c> or <c>sha3-256</c>.</summary>
    public string Word => Name.Name!.ToLowerInvariant();

    public int Length { get; }

    public string Oid { get; }

    /// <summary>Whether two messages with one digest can be made, so that a signature of one signs both.</summary>
    public bool CanBeForged { get; private init; }

    private bool IsSupported => _isSupported is null || _isSupported();

    public static HashFunction From(HashAlgorithmName name)
    {
        foreach (HashFunction hash in All)
        {
            if (hash.Name != name)
                continue;
            return hash.IsSupported ? hash : throw new PlatformNotSupportedException($"This platform has no {name}.");
        }
        string choices = string.Join(", ", Supported.Select(hash => hash.Name));
        throw new CryptographicException($"The hash '{name}' is not supported. Use one of {choices}.");
    }

    /// <summary>A hash in progress, for a message that comes in pieces or for many messages in turn.</summary>
    public IncrementalHash Start() => IncrementalHash.CreateHash(Name);

    public void Hash(ReadOnlySpan<byte> message, Span<byte> digest) =>
        CryptographicOperations.HashData(Name, message, digest);

    public byte[] Hash(ReadOnlySpan<byte> message) => CryptographicOperations.HashData(Name, message);

    public byte[] Hash(Stream message) => CryptographicOperations.HashData(Name, message);
}
