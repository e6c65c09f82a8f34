using GpuRsa.Tests.Cli;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

public sealed class SequentialFiles() : FileSuite(TestEngines.Sequential, peer: TestEngines.Multicore);

public sealed class MulticoreFiles() : FileSuite(TestEngines.Multicore, peer: TestEngines.Sequential);

/// <summary>
/// Files on one engine, crossed with another engine and with the reference. Both engines must take weak keys.
/// </summary>
public abstract class FileSuite(RsaEngine engine, RsaEngine peer)
{
    [Theory, InlineData(768), InlineData(1024), InlineData(2047), InlineData(2048), InlineData(3072), InlineData(4096)]
    [InlineData(6144), InlineData(8192)]
    public void BlocksCrossAtEveryKeySize(int bits)
    {
        using RsaPrivateKey key = TestKeys.Create(bits);
        byte[] data = Data(2 * key.PublicKey.BlockSize);
        AssertSame(data, Decrypt(Encrypt(data, Blocks, engine, key), key, peer));
        AssertSame(data, Decrypt(Encrypt(data, Blocks, peer, key), key, engine));
        if (bits > 3072)
            return;
        ReferenceFormats reference = new(bits);
        AssertSame(data, Decrypt(reference.Blocks(ReferenceFormats.Cut(data, reference.Width)), key, engine));
    }

    [Theory, InlineData(0, 1), InlineData(1, 1), InlineData(29, 1), InlineData(30, 1), InlineData(31, 2)]
    [InlineData(60, 2), InlineData(1000, 34)]
    public void TheReferenceOpensOurBlocks(int length, int blocks)
    {
        ReferenceFormats reference = new(Bits);
        byte[] file = Encrypt(Data(length), Blocks, engine);
        Assert.Equal(51 + 96 * (1 + blocks), file.Length);
        AssertSame(Data(length), reference.OpenBlocks(file));
        AssertSame(Data(length), Decrypt(file, Key, engine));
    }

    // The first batch has 1,024 blocks and the second 3,072.
    [Theory, InlineData(1024 * 30), InlineData(1024 * 30 + 1), InlineData(4096 * 30 + 1)]
    public void BlocksCrossTheEdgesOfBatches(int length)
    {
        ReferenceFormats reference = new(Bits);
        AssertSame(Data(length), Decrypt(reference.Blocks(ReferenceFormats.Cut(Data(length), 30)), Key, engine));
        AssertSame(Data(length), Decrypt(Encrypt(Data(length), Blocks, engine), Key, engine));
    }

    [Fact]
    public void AFolderOfMixedFormatsAndKeysOpensInOneCall()
    {
        using Sandbox box = new();
        static FileFormat FormatOf(int i) => new(i % 5 == 0 ? FileScheme.Blocks : FileScheme.Age, Armored: i % 3 == 0);
        for (int i = 0; i < 70; i++)
            box.Write($"locked/{i}.age", Encrypt(Data(i), FormatOf(i), peer, i % 2 == 0 ? Key : OtherKey));
        IReadOnlyList<FileResult> results =
            EncryptedFolder.Decrypt(engine, [Key, OtherKey], box["locked"], box["open"]);
        Assert.Equal(70, results.Count(result => result.Status == FileStatus.Done));
        Assert.All(Enumerable.Range(0, 70), i => AssertSame(Data(i), box.Read($"open/{i}")));
    }

    [Theory]
    [InlineData("age-v1.age", FileScheme.Age, false), InlineData("age-v1-armored.age", FileScheme.Age, true)]
    [InlineData("blocks-v1.rsa", FileScheme.Blocks, false)]
    [InlineData("blocks-v1-armored.rsa", FileScheme.Blocks, true)]
    public void WhatTheFirstReleaseWroteStillOpens(string name, FileScheme scheme, bool armored)
    {
        byte[] file = File.ReadAllBytes(Path.Join(AppContext.BaseDirectory, "Fixtures", "Files", name));
        using RsaPrivateKey key = RsaPrivateKey.LoadFile(KeyFixtures.PathOf("written/private.pem"));
        int length = name == "age-v1.age" ? Chunk + 500 : 500;
        Assert.Equal(new(scheme, armored), EncryptedFile.Open(new MemoryStream(file)).Format);
        AssertSame([.. Enumerable.Range(0, length).Select(i => (byte)(i % 251))], Decrypt(file, key, engine));
    }
}
