using System.Security.Cryptography;
using System.Text;
using GpuRsa.Padding.Hashing;
using GpuRsa.Server.Protocol;

namespace GpuRsa.Server.Operations;

/// <summary>The options that sign and verify share. They apply to a whole request.</summary>
internal readonly struct SignatureParameters
{
    /// <summary>Clients choose what is signed, so a hash that can be forged is not offered.</summary>
    private static readonly Dictionary<string, HashFunction> Hashes =
        HashFunction.Supported.Where(hash => !hash.CanBeForged).ToDictionary(VaultName);

    private readonly int _saltLength;

    /// <param name="body">The request's body.</param>
    /// <param name="request">Its fields.</param>
    /// <param name="hashInPath">Beats the body's.</param>
    public SignatureParameters(Body body, in Fields request, string? hashInPath)
    {
        string? hash = hashInPath ?? body.Word(request, Field.HashAlgorithm);
        if (hashInPath is null && string.IsNullOrEmpty(hash))
            hash = "sha2-256";
        if (!Hashes.TryGetValue(hash!, out HashFunction? known))
            throw new RefusalException($"hash_algorithm must be one of {string.Join(", ", Hashes.Keys)}");
        (Hash, HashLength) = (known.Name, known.Length);

        IsPrehashed = body.Flag(request, Field.Prehashed);
        IsJws = body.Word(request, Field.MarshalingAlgorithm) switch
        {
            null or "asn1" => false,
            "jws" => true,
            _ => throw new RefusalException("marshaling_algorithm must be asn1 or jws"),
        };
        _saltLength = ReadSaltLength(body, request);
        Padding = body.Word(request, Field.SignatureAlgorithm) switch
        {
            null or "" or "pss" => new PssPadding(_saltLength),
            "pkcs1v15" => RSASignaturePadding.Pkcs1,
            _ => null,
        };
    }

    public HashAlgorithmName Hash { get; }

    public int HashLength { get; }

    public bool IsPrehashed { get; }

    public bool IsJws { get; }

    /// <summary>Null if it is unknown, which <see cref="CheckFor"/> reports.</summary>
    public SignaturePadding? Padding { get; }

    /// <summary>The faults that Vault reports for each item, and not for the request.</summary>
    public string? CheckFor(RsaPublicKey key)
    {
        if (Padding is null)
            return "signature_algorithm must be pss or pkcs1v15";

        // RFC 8017, section 9.1.1: the encoding is one bit shorter than the modulus, and holds two bytes of its own.
        int encodedLength = (key.KeySize - 1 + 7) / 8;
        int longestSalt = encodedLength - HashLength - 2;
        return Padding is PssPadding && _saltLength > longestSalt
            ? "salt_length is too long for the key and hash"
            : null;
    }

    private static int ReadSaltLength(Body body, in Fields request)
    {
        Extent extent = request[Field.SaltLength];
        ReadOnlySpan<byte> text = body[extent];
        if (extent.IsAbsent || Ascii.EqualsIgnoreCase(text, "auto"u8))
            return PssPadding.AnySaltLength;
        if (Ascii.EqualsIgnoreCase(text, "hash"u8))
            return PssPadding.SaltLengthOfHash;
        return Body.ParseInteger(text) switch
        {
            0 => PssPadding.AnySaltLength,
            -1 => PssPadding.SaltLengthOfHash,
            int length and > 0 => length,
            _ => throw new RefusalException("salt_length must be auto, hash or a number of bytes"),
        };
    }

    /// <summary>Vault names the family of SHA-2 as it does that of SHA-3: sha2-256, like sha3-256.</summary>
    private static string VaultName(HashFunction hash) =>
        hash.Word is ['s', 'h', 'a', _, _, _] ? hash.Word.Insert("sha".Length, "2-") : hash.Word;
}
