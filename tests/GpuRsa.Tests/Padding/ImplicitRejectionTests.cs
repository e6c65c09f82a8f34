using System.Security.Cryptography;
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
