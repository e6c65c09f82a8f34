using System.Buffers.Binary;
using System.Formats.Asn1;
using System.Security.Cryptography;
using GpuRsa.Buffers;

namespace GpuRsa.Padding.Hashing;

/// <summary>A hash that paddings may use, applied to many messages at once. May leak: the messages' lengths.</summary>
internal sealed class HashFunction
{
    public static readonly HashFunction Sha256 = new(HashAlgorithmName.SHA256, 32, "2.16.840.1.101.3.4.2.1", isSupported: true);

    private static readonly HashFunction[] All =
    [
        Sha256,
        new(HashAlgorithmName.SHA1, 20, "1.3.14.3.2.26", isSupported: true),
        new(HashAlgorithmName.SHA384, 48, "2.16.840.1.101.3.4.2.2", isSupported: true),
        new(HashAlgorithmName.SHA512, 64, "2.16.840.1.101.3.4.2.3", isSupported: true),
        new(HashAlgorithmName.SHA3_256, 32, "2.16.840.1.101.3.4.2.8", SHA3_256.IsSupported),
        new(HashAlgorithmName.SHA3_384, 48, "2.16.840.1.101.3.4.2.9", SHA3_384.IsSupported),
        new(HashAlgorithmName.SHA3_512, 64, "2.16.840.1.101.3.4.2.10", SHA3_512.IsSupported),
    ];

    private readonly byte[] _digestInfoPrefix;
    private readonly bool _isSupported;

    private HashFunction(HashAlgorithmName name, int length, string oid, bool isSupported)
    {
        (Name, Length, _isSupported) = (name, length, isSupported);
        AsnWriter digestInfo = new(AsnEncodingRules.DER);
        using (digestInfo.PushSequence())
        {
            using (digestInfo.PushSequence())
            {
                digestInfo.WriteObjectIdentifier(oid);
                digestInfo.WriteNull();
            }
            digestInfo.WriteOctetString(new byte[length]);
        }
        _digestInfoPrefix = digestInfo.Encode()[..^length];
    }

    public HashAlgorithmName Name { get; }

    public int Length { get; }

    /// <summary>The DER that comes before the digest in a DigestInfo.</summary>
    public ReadOnlySpan<byte> DigestInfoPrefix => _digestInfoPrefix;

    public static HashFunction From(HashAlgorithmName name)
    {
        foreach (HashFunction hash in All)
        {
            if (hash.Name == name)
                return hash._isSupported ? hash : throw new PlatformNotSupportedException($"This platform has no {name}.");
        }
        throw new CryptographicException($"The hash '{name}' is not supported. Use SHA-1, SHA-256, SHA-384, SHA-512 or SHA-3.");
    }

    public byte[] Hash(ReadOnlySpan<byte> message) => CryptographicOperations.HashData(Name, message);

    public void Hash<TMessages>(TMessages messages, Rows digests) where TMessages : IMessages, allows ref struct
    {
        if (this == Sha256 && Sha256Lanes.TryHash(messages, digests))
            return;
        using IncrementalHash hash = IncrementalHash.CreateHash(Name); // Cheaper for each message than the one-shot call.
        for (int i = 0; i < messages.Count; i++)
        {
            hash.AppendData(messages[i]);
            hash.GetHashAndReset(digests[i]);
        }
    }

    /// <summary>XORs each target with MGF1 of its seed (RFC 8017, B.2.1).</summary>
    public void Mask(Rows seeds, Rows targets)
    {
        if (this == Sha256 && Sha256Lanes.TryMask(seeds, targets))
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
}
