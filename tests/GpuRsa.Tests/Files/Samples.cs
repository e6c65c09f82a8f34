using System.Security.Cryptography;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Files;

/// <summary>Whole files in memory, through the public API.</summary>
internal static class Samples
{
    public const int Chunk = 64 << 10;

    /// <summary>The smallest key that both schemes take, and so the quickest.</summary>
    public const int Bits = 768;

    public static readonly FileFormat Age = new(FileScheme.Age), Blocks = new(FileScheme.Blocks);

    public static RsaPrivateKey Key { get; } = TestKeys.Create(Bits);

    public static RsaPrivateKey OtherKey { get; } = TestKeys.Create(1024);

    public static RsaEngine CpuEngine => TestEngines.Multicore;

    /// <summary>The format for tests to which it makes no difference, so that they run on every system.</summary>
    public static FileFormat AnyFormat => ChaCha20Poly1305.IsSupported ? Age : Blocks;

    public static void SkipUnlessSupported(FileScheme scheme = FileScheme.Age) => Assert.SkipUnless(
        scheme != FileScheme.Age || ChaCha20Poly1305.IsSupported,
        "The age scheme needs ChaCha20-Poly1305, which this system lacks.");

    public static byte[] Data(int length) => new Random(length).Bytes(length);

    public static byte[] Encrypt(
        byte[] plaintext, FileFormat format = default, RsaEngine engine = null, params RsaPrivateKey[] keys)
    {
        SkipUnlessSupported(format.Scheme);
        using MemoryStream output = new();
        RsaPublicKey[] recipients = keys is [] ? [Key.PublicKey] : [.. keys.Select(key => key.PublicKey)];
        EncryptedFile.Encrypt(engine ?? CpuEngine, recipients, new MemoryStream(plaintext), output, format);
        return output.ToArray();
    }

    public static byte[] Decrypt(byte[] file, RsaPrivateKey key = null, RsaEngine engine = null)
    {
        using MemoryStream output = new();
        EncryptedFile opened = EncryptedFile.Open(new MemoryStream(file));
        SkipUnlessSupported(opened.Format.Scheme);
        opened.Decrypt(engine ?? CpuEngine, [key ?? Key], output);
        return output.ToArray();
    }

    public static EncryptedFileException Refusal(byte[] file, RsaPrivateKey key = null) =>
        Assert.Throws<EncryptedFileException>(() => Decrypt(file, key));

    /// <summary>Far quicker on long arrays than a comparison of collections.</summary>
    public static void AssertSame(byte[] expected, byte[] actual) =>
        Assert.True(
            expected.AsSpan().SequenceEqual(actual),
            $"{expected.Length} and {actual.Length} bytes differ at {expected.AsSpan().CommonPrefixLength(actual)}.");
}
