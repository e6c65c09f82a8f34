using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Padding;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Padding;

/// <summary>
/// The openssl command is too slow for the hundreds of ciphertexts that it takes to meet every length.
/// </summary>
public sealed class ImplicitRejectionTests
{
    [Fact]
    public void MessagesOfEveryLengthFollowTheDraft()
    {
        using RsaPrivateKey key = TestKeys.Create(512);
        Random random = new(5);
        byte[][] ciphertexts = [.. Enumerable.Range(0, 600).Select(_ => (byte[])[0, .. random.Bytes(63)])];
        byte[][] expected = [.. ciphertexts.Select(ciphertext => Synthesize(TestKeys.Parameters(512).D, ciphertext))];
        Assert.Equal(Enumerable.Range(0, 54), expected.Select(message => message.Length).Distinct().Order());
        EncryptionPadding padding = EncryptionPadding.Pkcs1ImplicitRejection;
        Assert.Equal(expected, TestEngines.Multicore.Decrypt(key, RsaBatch.From(ciphertexts), padding).Take());
    }

    [Fact]
    public void EachItemTakesItsMessageFromItsOwnKey()
    {
        RSAParameters first = TestKeys.Parameters(512), second = TestKeys.Parameters(256, 256, e: 3);
        using RsaPrivateKey a = RsaPrivateKey.FromParameters(first), b = RsaPrivateKey.FromParameters(second);
        RsaPrivateKey[] keys = [a, b, a, a, b, b, a];
        byte[] ciphertext = [0, .. new Random(6).Bytes(63)];
        using RsaBatch ciphertexts = RsaBatch.From(keys.Select(_ => ciphertext));
        byte[][] expected = [.. keys.Select(key => Synthesize(key == a ? first.D : second.D, ciphertext))];
        Assert.Equal(
            expected,
            TestEngines.Sequential.Decrypt(keys, ciphertexts, EncryptionPadding.Pkcs1ImplicitRejection).Take());

        // An engine may bring the items of one key together, but the padding must not rely on that.
        const int Longest = 53;
        byte[] slots = new byte[keys.Length * Longest];
        int[] lengths = new int[keys.Length];
        WorkKey[] workKeys = [.. keys.Select(key => (WorkKey)key.Numbers)];
        Items items = new(ciphertexts, 0, keys.Length);
        ImplicitRejection.Synthesize(workKeys, items, new Rows(slots, keys.Length, Longest), lengths);
        Assert.Equal(expected, slots.Chunk(Longest).Zip(lengths, (slot, length) => slot[^length..]));
    }

    /// <summary>The steps of draft-irtf-cfrg-rsa-guidance for a 64-byte modulus, with the framework's HMAC.</summary>
    private static byte[] Synthesize(byte[] d, byte[] ciphertext)
    {
        byte[] key = HMACSHA256.HashData(SHA256.HashData(d), ciphertext);
        byte[] Expand(byte[] label, int bits) =>
            [.. Enumerable.Range(0, bits / 256).SelectMany(counter =>
                HMACSHA256.HashData(key, (byte[])[0, (byte)counter, .. label, (byte)(bits >> 8), (byte)bits]))];
        IEnumerable<int> candidates = Expand([.. "length"u8], 2048).Chunk(2).Select(pair => pair[1] & 63);
        int length = candidates.LastOrDefault(candidate => candidate <= 53);
        return Expand([.. "message"u8], 512)[^length..];
    }
}
