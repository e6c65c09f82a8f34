using System.Buffers.Binary;
using System.Diagnostics;
using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Padding.Hashing;

/// <summary>A hash that paddings may use, applied to many messages at once. May leak: the messages' lengths.</summary>
/// <remarks>
/// The platform computes every hash. Only SHA-256, the usual choice, also has code of our own for batches of short
/// messages: see <see cref="Sha256Lanes"/>.
/// </remarks>
internal sealed class HashFunction
{
    public static readonly HashFunction Sha256 = new(HashAlgorithmName.SHA256, 32, "2.16.840.1.101.3.4.2.1");

    /// <summary>
    /// Every hash, the likeliest first. To add one that <see cref="IncrementalHash"/> computes, add a row with its
    /// name, the bytes in its digest and its object identifier. Every padding then takes it.
    /// </summary>
    private static readonly HashFunction[] Known =
    [
        Sha256,
        new(HashAlgorithmName.SHA384, 48, "2.16.840.1.101.3.4.2.2"),
        new(HashAlgorithmName.SHA512, 64, "2.16.840.1.101.3.4.2.3"),
        new(HashAlgorithmName.SHA1, 20, "1.3.14.3.2.26"),
        new(HashAlgorithmName.SHA3_256, 32, "2.16.840.1.101.3.4.2.8", SHA3_256.IsSupported),
        new(HashAlgorithmName.SHA3_384, 48, "2.16.840.1.101.3.4.2.9", SHA3_384.IsSupported),
        new(HashAlgorithmName.SHA3_512, 64, "2.16.840.1.101.3.4.2.10", SHA3_512.IsSupported),
    ];

    private readonly byte[] _digestInfoPrefix;
    private readonly bool _isSupported;

    private HashFunction(HashAlgorithmName name, int length, string oid, bool isSupported = true)
    {
        (Name, Length, _isSupported) = (name, length, isSupported);
        _digestInfoPrefix = EncodeDigestInfo(oid, digest: new byte[length])[..^length];
    }

    /// <summary>The hashes that this platform has, the likeliest first.</summary>
    public static IEnumerable<HashFunction> Supported => Known.Where(hash => hash._isSupported);

    public HashAlgorithmName Name { get; }

    public int Length { get; }

    /// <summary>The DER that names this hash in a PKCS #1 v1.5 signature, where it comes before the digest.</summary>
    public ReadOnlySpan<byte> DigestInfoPrefix => _digestInfoPrefix;

    public static HashFunction From(HashAlgorithmName name)
    {
        foreach (HashFunction hash in Known)
        {
            if (hash.Name != name)
                continue;
            return hash._isSupported ? hash : throw new PlatformNotSupportedException($"This platform has no {name}.");
        }
        string choices = string.Join(", ", Supported.Select(hash => hash.Name));
        throw new CryptographicException($"The hash '{name}' is not supported. Use one of {choices}.");
    }

    public byte[] Hash(ReadOnlySpan<byte> message) => CryptographicOperations.HashData(Name, message);

    public void Hash<TMessages>(TMessages messages, Rows digests) where TMessages : IMessages, allows ref struct
    {
        Debug.Assert(digests.Width >= Length);
        if (this == Sha256 && Sha256Lanes.TryHash(messages, digests))
            return;

        // Reusing one hash object costs less for each message than the one-shot call does.
        using IncrementalHash hash = IncrementalHash.CreateHash(Name);
        for (int i = 0; i < messages.Count; i++)
        {
            hash.AppendData(messages[i]);
            hash.GetHashAndReset(digests[i]);
        }
    }

    /// <summary>
    /// XORs each target with MGF1 of its seed (RFC 8017, B.2.1). That is <c>hash(seed | 0) | hash(seed | 1) | …</c>,
    /// with a counter of four bytes, cut to the target's length.
    /// </summary>
    public void XorMgf1(Rows seeds, Rows targets)
    {
        Debug.Assert(seeds.Count == targets.Count);
        if (this == Sha256 && Sha256Lanes.TryXorMgf1(seeds, targets))
            return;
        using Scratch scratch = new(1, seeds.Width + sizeof(int) + Length);
        using IncrementalHash hash = IncrementalHash.CreateHash(Name);
        Span<byte> input = scratch.Bytes[..^Length], digest = scratch.Bytes[^Length..];
        for (int i = 0; i < seeds.Count; i++)
        {
            seeds[i].CopyTo(input);
            Span<byte> target = targets[i];
            for (int at = 0; at < target.Length; at += Length)
            {
                BinaryPrimitives.WriteInt32BigEndian(input[seeds.Width..], at / Length);
                hash.AppendData(input);
                hash.GetHashAndReset(digest);
                SecretBytes.Xor(digest, target[at..]);
            }
        }
    }

    private static byte[] EncodeDigestInfo(string oid, byte[] digest)
    {
        AsnWriter writer = new(AsnEncodingRules.DER);
        using (writer.PushSequence())
        {
            using (writer.PushSequence())
            {
                writer.WriteObjectIdentifier(oid);
                writer.WriteNull();
            }
            writer.WriteOctetString(digest);
        }
        return writer.Encode();
    }
}
