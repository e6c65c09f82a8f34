using System.Security.Cryptography;
using GpuRsa.Cli.Terminal;
using GpuRsa.Padding.Hashing;

namespace GpuRsa.Cli.Records;

/// <summary>What is done to each record, and how to word an item's failure.</summary>
/// <param name="Key">The key that the items are for.</param>
/// <param name="IsPrivate">Whether each item takes a private operation.</param>
/// <param name="Apply">Takes a group through the engine.</param>
/// <param name="Explain">
/// Says why an item of a given length failed. The engine does not tell, so only the length can.
/// </param>
internal sealed record RecordOperation(
    RsaPublicKey Key, bool IsPrivate, Func<RsaEngine, RecordGroup, Answers> Apply, Func<int, Reason> Explain)
{
    private const string CheckOptions = "check the key, --padding, --hash, --mgf1-hash and --label";

    private static readonly Reason Fault =
        new("its result failed the check for faults", "run it again, and suspect the hardware");
    private static readonly Reason Invalid =
        new("its signature is invalid", "check the key, --padding, --hash and --text");

    /// <summary>Whether the items are ciphertexts. Otherwise they are messages.</summary>
    public bool ReadsBlocks { get; private init; }

    /// <summary>Whether each item has a signature beside it.</summary>
    public bool ReadsSignatures { get; private init; }

    /// <summary>The length of every result, or zero if the results are not ciphertexts or signatures.</summary>
    public int ResultLength { get; private init; }

    private static CancellationToken Token => Interruption.Token;

    public static RecordOperation Encrypt(RsaPublicKey key, EncryptionPadding padding)
    {
        int limit = padding.GetMaxMessageLength(key);
        Reason tooLong = new(
            $"it has more than the {limit} bytes that this key and padding take", "use 'gpursa encrypt' for long data");
        return new(key, IsPrivate: false, Apply, length => length > limit ? tooLong : Fault)
        {
            ResultLength = key.BlockSize,
        };

        Answers Apply(RsaEngine engine, RecordGroup group) => new(engine.Encrypt(key, group.Items, padding, Token));
    }

    public static RecordOperation Decrypt(RsaPrivateKey key, EncryptionPadding padding)
    {
        Reason refused = new("it does not decrypt", CheckOptions);
        return new(key.PublicKey, IsPrivate: true, Apply, length => NotABlock(key, length) ?? refused)
        {
            ReadsBlocks = true,
        };

        Answers Apply(RsaEngine engine, RecordGroup group) => new(engine.Decrypt(key, group.Items, padding, Token));
    }

    public static RecordOperation Rewrap(RsaPrivateKey key, RsaPublicKey newKey, EncryptionPadding padding)
    {
        bool mayNotFit = padding.GetMaxMessageLength(newKey) < padding.GetMaxMessageLength(key.PublicKey);
        Reason refused = new(
            mayNotFit ? "it does not decrypt, or is too long for the new key" : "it does not decrypt", CheckOptions);
        return new(key.PublicKey, IsPrivate: true, Apply, length => NotABlock(key, length) ?? refused)
        {
            ReadsBlocks = true,
            ResultLength = newKey.BlockSize,
        };

        Answers Apply(RsaEngine engine, RecordGroup group)
        {
            using RsaBatch plaintexts = engine.Decrypt(key, group.Items, padding, Token);
            return new(engine.Encrypt(newKey, plaintexts, padding, Token));
        }
    }

    public static RecordOperation Sign(
        RsaPrivateKey key, HashAlgorithmName hash, SignaturePadding padding, bool isPrehashed)
    {
        return new(key.PublicKey, IsPrivate: true, Apply, length => NotAHash(hash, isPrehashed, length) ?? Fault)
        {
            ResultLength = key.PublicKey.BlockSize,
        };

        Answers Apply(RsaEngine engine, RecordGroup group) => new(isPrehashed
            ? engine.SignHash(key, group.Items, hash, padding, Token)
            : engine.SignData(key, group.Items, hash, padding, Token));
    }

    public static RecordOperation Verify(
        RsaPublicKey key, HashAlgorithmName hash, SignaturePadding padding, bool isPrehashed)
    {
        return new(key, IsPrivate: false, Apply, length => NotAHash(hash, isPrehashed, length) ?? Invalid)
        {
            ReadsSignatures = true,
        };

        Answers Apply(RsaEngine engine, RecordGroup group) => new(Verdicts: isPrehashed
            ? engine.VerifyHash(key, group.Items, group.Signatures!, hash, padding, Token)
            : engine.VerifyData(key, group.Items, group.Signatures!, hash, padding, Token));
    }

    private static Reason? NotABlock(RsaPrivateKey key, int length) => length == key.PublicKey.BlockSize ? null : new(
        $"it has {Messages.Count(length, "byte")}, and this key's ciphertexts have {key.PublicKey.BlockSize}",
        "check the key and --encoding, and that no value is wrapped or cut");

    private static Reason? NotAHash(HashAlgorithmName hash, bool isPrehashed, int length)
    {
        int expected = isPrehashed ? HashFunction.From(hash).Length : length;
        return length == expected
            ? null
            : new($"it does not have the {expected} bytes of a {hash.Name} hash", "check --hash and --encoding");
    }
}
