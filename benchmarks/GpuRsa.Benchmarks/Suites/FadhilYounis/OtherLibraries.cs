using System.Security.Cryptography;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Cli.Speed;
using GpuRsa.Tests.Keys;
using Org.BouncyCastle.Crypto.Engines;
using Org.BouncyCastle.Security;

namespace GpuRsa.Benchmarks.Suites.FadhilYounis;

/// <summary>The libraries that stand where the paper had Crypto++. Like it, they run on one thread.</summary>
internal static class OtherLibraries
{
    public const string Platform = "platform RSA", BouncyCastle = "BouncyCastle";
    private const int Pkcs1Overhead = 11;

    /// <summary>
    /// The platform has no raw operation, so it gets its cheapest padding, and as much of each message as then fits.
    /// </summary>
    public static CheckedCall OnPlatform(int bits, RawRsa batch, bool decrypt)
    {
        RSA rsa = TestKeys.Platform(bits);
        byte[] Seal(byte[] message) => rsa.Encrypt(message, RSAEncryptionPadding.Pkcs1);
        byte[] Open(byte[] ciphertext) => rsa.Decrypt(ciphertext, RSAEncryptionPadding.Pkcs1);
        static byte[] Shorten(byte[] block) => block.AsSpan(Pkcs1Overhead).TrimStart((byte)0).ToArray();

        byte[][] messages = [.. batch.Messages.Chunk(bits / 8).Select(Shorten)];
        CheckedCall call = decrypt
            ? Loop([.. messages.Select(Seal)], Open, outputs => Same(outputs, messages))
            : Loop(messages, Seal, outputs => Same(outputs.Select(Open), messages));
        return call with { Resource = rsa };
    }

    /// <summary>The blinded engine, which is the one that BouncyCastle's own ciphers use.</summary>
    public static CheckedCall OnBouncyCastle(int bits, RawRsa batch, bool decrypt)
    {
        // Making a key would otherwise take seconds, to test that its modulus is not a prime. That is never timed.
        Environment.SetEnvironmentVariable("Org.BouncyCastle.Rsa.MaxMRTests", "0");
        var pair = DotNetUtilities.GetRsaKeyPair(TestKeys.Parameters(bits));
        RsaBlindedEngine engine = new();
        engine.Init(forEncryption: !decrypt, decrypt ? pair.Private : pair.Public);
        byte[] inputs = decrypt ? batch.Ciphertexts : batch.Messages;
        byte[] expected = decrypt ? batch.Messages : batch.Ciphertexts;
        return Loop(
            [.. inputs.Chunk(bits / 8)],
            block => engine.ProcessBlock(block, 0, block.Length),
            outputs => Same(outputs, expected.Chunk(bits / 8)));
    }

    private static CheckedCall Loop(byte[][] inputs, Converter<byte[], byte[]> apply, Func<byte[][], bool> isRight)
    {
        byte[][] outputs = [];
        return new(() => outputs = Array.ConvertAll(inputs, apply), () => isRight(outputs));
    }

    private static bool Same(IEnumerable<byte[]> a, IEnumerable<byte[]> b) =>
        a.Select(number => BigEndian.Number(number)).SequenceEqual(b.Select(number => BigEndian.Number(number)));
}
