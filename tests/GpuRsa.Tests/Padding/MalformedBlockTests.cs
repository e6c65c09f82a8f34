using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Padding;

/// <summary>
/// Blocks built here from RFC 8017, each wrong in one way, so that every check of a padding has an item that only it
/// rejects.
/// </summary>
public sealed class MalformedBlockTests
{
    private static readonly RsaEngine Engine = TestEngines.Sequential;
    private static readonly HashAlgorithmName Sha256 = HashAlgorithmName.SHA256;

    [Fact]
    public void OaepChecksEveryByteOfItsFrame()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        byte[] label = SHA256.HashData([]), data = [.. label, .. new byte[59], 1, 0, 1, 2];
        byte[][] bad =
        [
            Oaep(1, data), Oaep(0, [.. label, .. new byte[63]]),
            .. Enumerable.Range(0, 32 + 59 + 1).Select(at => Oaep(0, data.Flipped(at, 2))),
        ];
        using RsaBatch ciphertexts = Encrypt(key, [Oaep(0, data), .. bad]);
        byte[]?[] messages = Engine.Decrypt(key, ciphertexts, RSAEncryptionPadding.OaepSHA256).Take();
        Assert.Equal([[0, 1, 2], .. new byte[bad.Length][]], messages);
    }

    [Fact]
    public void BadPkcs1BlockDecryptsToOtherBytesEveryTimeTheSame()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        byte[] good = [0, 2, .. Enumerable.Repeat((byte)9, 8), 0, .. Enumerable.Repeat((byte)7, 117)];
        byte[][] bad =
        [
            good.Flipped(0), good.Flipped(1), good.Flipped(1, 3), // The header.
            good.Flipped(10), // No separator.
            good.Flipped(2, 9), good.Flipped(9, 9), // A zero in the first eight bytes of filler.
        ];
        using RsaBatch ciphertexts = Encrypt(key, [good, .. bad]);
        byte[][] messages = Engine.Decrypt(key, ciphertexts, EncryptionPadding.Pkcs1ImplicitRejection).Take();
        Assert.Equal(good[11..], messages[0]);
        Assert.All(messages[1..], message =>
            Assert.True(message.Length <= 117 && !message.AsSpan().EndsWith<byte>([7, 7])));
        Assert.Equal(messages.Length, messages.Select(Convert.ToHexString).Distinct().Count());
        Assert.Equal(messages, Engine.Decrypt(key, ciphertexts, EncryptionPadding.Pkcs1ImplicitRejection).Take());

        // What anyone can see to be wrong is an error, as in OpenSSL.
        using RsaBatch plainlyWrong = RsaBatch.From([new byte[127], new byte[129], TestKeys.Parameters(1024).Modulus]);
        Assert.Equal(
            [null, null, null], Engine.Decrypt(key, plainlyWrong, EncryptionPadding.Pkcs1ImplicitRejection).Take());
    }

    [Theory, InlineData(1024, false), InlineData(1024, true), InlineData(1025, true)]
    public void SignatureWithAnyByteOfItsBlockChangedIsInvalid(int bits, bool pss)
    {
        using RsaPrivateKey key = TestKeys.Create(bits);
        using RSA platform = TestKeys.Platform(bits);
        RSASignaturePadding padding = pss ? RSASignaturePadding.Pss : RSASignaturePadding.Pkcs1;
        (BigInteger n, int length) = (key.PublicKey.Modulus, key.PublicKey.BlockSize);
        BigInteger top = BigInteger.One << (bits - 1);
        // The bit above a PSS encoding is set too, which takes a block that then stays below the modulus.
        BigInteger number = Enumerable.Range(0, 1000)
            .Select(_ => BigInteger.ModPow(TestKeys.Number(platform.SignData([1], Sha256, padding)), 65537, n))
            .First(x => x + top < n);
        byte[] good = TestKeys.Bytes(number, length);
        byte[][] blocks =
        [
            good, TestKeys.Bytes(number + top, length),
            .. Enumerable.Range(0, length).SelectMany(at => (byte[][])[good.Flipped(at), good.Flipped(at, 2)]),
        ];

        SignaturePadding[] verifiers = pss ? [padding, new PssPadding(PssPadding.AnySaltLength)] : [padding];
        foreach (SignaturePadding verifier in verifiers)
            Assert.Equal([true, .. new bool[blocks.Length - 1]], Verify(key, blocks, verifier));
    }

    /// <summary>
    /// Changing the salted hash of a finished block also garbles its data, which other checks refuse. These blocks are
    /// masked after the change, so only the last comparison can.
    /// </summary>
    [Fact]
    public void PssComparesEveryByteOfTheSaltedHash()
    {
        using RsaPrivateKey key = TestKeys.Create(1025);
        byte[] salt = [7, 8, 9], salted = SHA256.HashData([.. new byte[8], .. SHA256.HashData([1]), .. salt]);
        byte[] Block(byte[] hash) => [0, .. Mask(hash, [.. new byte[91], 1, .. salt]), .. hash, 0xbc];
        byte[][] blocks = [Block(salted), .. Enumerable.Range(0, 32).Select(at => Block(salted.Flipped(at)))];
        Assert.Equal([true, .. new bool[32]], Verify(key, blocks, new PssPadding(salt.Length)));
    }

    /// <summary>A verifier that parsed its blocks might take these, and a forger needs no more.</summary>
    [Fact]
    public void Pkcs1SignatureHasOnlyOneEncoding()
    {
        using RsaPrivateKey key = TestKeys.Create(1024);
        byte[] Block(string beforeDigest, string afterDigest = "")
        {
            byte[] tail =
                Convert.FromHexString(beforeDigest + Convert.ToHexString(SHA256.HashData([1])) + afterDigest);
            return [0, 1, .. Enumerable.Repeat((byte)0xff, 128 - 3 - tail.Length), 0, .. tail];
        }
        const string Oid = "0609608648016503040201", Prefix = $"3031300d{Oid}05000420";
        byte[][] blocks =
        [
            Block(Prefix),
            Block(Prefix, afterDigest: "00"),
            Block("00" + Prefix),
            Block(""),
            Block($"302f300b{Oid}0420"), // No parameters.
            Block($"3032300e{Oid}0501000420"), // A byte hidden in them.
            Block($"308131300d{Oid}05000420"), // A length in its long form.
        ];
        Assert.Equal([true, .. new bool[blocks.Length - 1]], Verify(key, blocks, RSASignaturePadding.Pkcs1));
    }

    [Fact]
    public void PssBlockOfOnlyZerosIsInvalid()
    {
        using RsaPrivateKey key = TestKeys.Create(1025);
        byte[] salted = SHA256.HashData([]), block = [0, .. Mask(salted, new byte[95]), .. salted, 0xbc];
        Engine.ApplyPrivate(key, block, block, new bool[1]);
        PssPadding anySalt = new(PssPadding.AnySaltLength);
        bool[] valid = Engine.VerifyData(key.PublicKey, RsaBatch.From([[1]]), RsaBatch.From([block]), Sha256, anySalt);
        Assert.Equal([false], valid);
    }

    [Fact]
    public void Pkcs1SignatureNeedsEightBytesOfFiller()
    {
        // A DigestInfo of SHA-384 has 67 bytes, and its frame three more.
        using RsaPrivateKey enough = RsaPrivateKey.Generate(8 * 78, Engine);
        using RsaPrivateKey tooSmall = RsaPrivateKey.Generate(8 * 77, Engine);
        using RsaBatch messages = RsaBatch.From([[1]]);
        RsaBatch Sign(RsaPrivateKey key) =>
            Engine.SignData(key, messages, HashAlgorithmName.SHA384, RSASignaturePadding.Pkcs1);
        Assert.NotNull(Sign(enough).Take()[0]);
        Assert.Throws<CryptographicException>(() => Sign(tooSmall));
    }

    /// <summary>Whether each block, once signed, passes for a signature of the one byte 1.</summary>
    private static bool[] Verify(RsaPrivateKey key, byte[][] blocks, SignaturePadding padding)
    {
        byte[] signatures = [.. blocks.SelectMany(block => block)];
        Engine.ApplyPrivate(key, signatures, signatures, new bool[blocks.Length]);
        using RsaBatch messages = RsaBatch.From(blocks.Select(_ => new byte[] { 1 }));
        using RsaBatch signed = RsaBatch.From(signatures, key.PublicKey.BlockSize);
        return Engine.VerifyData(key.PublicKey, messages, signed, Sha256, padding);
    }

    private static RsaBatch Encrypt(RsaPrivateKey key, byte[][] blocks) =>
        RsaBatch.From(blocks.Select(block =>
            TestKeys.Bytes(BigInteger.ModPow(TestKeys.Number(block), 65537, key.PublicKey.Modulus), block.Length)));

    private static byte[] Oaep(byte first, byte[] data)
    {
        byte[] seed = SHA256.HashData(data), masked = Mask(seed, data);
        return [first, .. Mask(masked, seed), .. masked];
    }

    private static byte[] Mask(byte[] seed, byte[] target) =>
        [.. target.Zip(Mgf1(seed), (a, b) => (byte)(a ^ b))];

    private static IEnumerable<byte> Mgf1(byte[] seed) =>
        Enumerable.Range(0, 8).SelectMany(counter => SHA256.HashData([.. seed, 0, 0, 0, (byte)counter]));
}
