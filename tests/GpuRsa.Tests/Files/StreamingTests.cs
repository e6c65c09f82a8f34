using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Files.Schemes;
using GpuRsa.Files.Streams;
using GpuRsa.Keys;
using GpuRsa.Tests.Engine;
using static GpuRsa.Tests.Engine.Usual;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Files;

public sealed class StreamingTests
{
    [Theory, MemberData(nameof(HostileFileTests.Formats), MemberType = typeof(HostileFileTests))]
    public void ShortReadsChangeNothing(FileScheme scheme, bool armored)
    {
        SkipUnlessSupported(scheme);
        byte[] data = Data(scheme == FileScheme.Age ? 2 * Chunk : 100);
        using MemoryStream encrypted = new(), decrypted = new();
        EncryptedFile.Encrypt(CpuEngine, [Key.PublicKey], new TrickleStream(data), encrypted, new(scheme, armored));
        EncryptedFile.Open(new TrickleStream(encrypted.ToArray())).Decrypt(CpuEngine, [Key], decrypted);
        AssertSame(data, decrypted.ToArray());
    }

    [Theory, InlineData(FileScheme.Age, 40 * Chunk), InlineData(FileScheme.Blocks, 4200 * 30)]
    public void OnlyPlaintextFromBeforeTheDamageIsReleased(FileScheme scheme, int length)
    {
        byte[] data = Data(length), file = Encrypt(data, new(scheme));
        using MemoryStream output = new();
        EncryptedFile damaged = EncryptedFile.Open(new MemoryStream(file.Flipped(file.Length / 2)));
        Assert.Throws<EncryptedFileException>(() => damaged.Decrypt(CpuEngine, [Key], output));
        Assert.InRange(output.Length, 1, length / 2);
        AssertSame(data[..(int)output.Length], output.ToArray());
    }

    [Theory, InlineData(FileScheme.Age, 20 << 20, 5 << 20), InlineData(FileScheme.Blocks, 100_000, 3 << 20)]
    public void AnEndlessInputIsReadOnlyALittleAheadAndStopsWhenCancelled(
        FileScheme scheme, long enough, long mostAhead)
    {
        SkipUnlessSupported(scheme);
        using EndlessStream input = new([], [1]);
        using CancellationTokenSource cancellation = new();
        long written = 0;
        using WatchedStream output = new(piece =>
        {
            Assert.InRange(input.BytesRead - written, long.MinValue, mostAhead);
            if ((written += piece.Length) > enough)
                cancellation.Cancel();
        });
        Assert.ThrowsAny<OperationCanceledException>(() =>
            EncryptedFile.Encrypt(CpuEngine, [Key.PublicKey], input, output, new(scheme), null, cancellation.Token));
    }

    [Theory, MemberData(nameof(HostileFileTests.Formats), MemberType = typeof(HostileFileTests))]
    public void AProducerThatClosesOnCancellingDoesNotEndTheFile(FileScheme scheme, bool armored)
    {
        SkipUnlessSupported(scheme);
        foreach (int length in (int[])[0, 100, scheme == FileScheme.Age ? 12 * Chunk : 1100 * 30])
        {
            using CancellationTokenSource cancellation = new();
            using EndingStream input = new(Data(length), cancellation.Cancel);
            using MemoryStream output = new();
            Assert.ThrowsAny<OperationCanceledException>(() =>
                EncryptedFile.Encrypt(
                    CpuEngine, [Key.PublicKey], input, output, new(scheme, armored), null, cancellation.Token));
            Refusal(output.ToArray());
        }
    }

    [Fact]
    public void NorIsWhatItGaveSignedOrRewrapped()
    {
        using CancellationTokenSource signing = new(), rewrapping = new();
        Assert.ThrowsAny<OperationCanceledException>(() =>
            FileSignatures.SignStream(
                CpuEngine, Key, new EndingStream(Data(9), signing.Cancel), Sha256, Pss, null, signing.Token));
        EncryptedFile file = EncryptedFile.Open(new EndingStream(Encrypt(Data(Chunk))[..^9], rewrapping.Cancel));
        Assert.ThrowsAny<OperationCanceledException>(() =>
            file.Rewrap(CpuEngine, [Key], [Key.PublicKey], Stream.Null, null, rewrapping.Token));
    }

    [Fact]
    public void AFailedWriteIsThrownAsItIsAndEndsTheWriting()
    {
        SkipUnlessSupported();
        IOException full = new("full");
        int writes = 0;
        using WatchedStream output = new(_ =>
        {
            if (++writes >= 4)
                throw full;
        });
        void Write() => EncryptedFile.Encrypt(CpuEngine, [Key.PublicKey], new EndlessStream([], [1]), output);
        Assert.Same(full, Assert.Throws<IOException>(Write));
        Assert.Equal(4, writes);
    }

    [Fact]
    public void ProgressRisesToTheInputsLength()
    {
        byte[] file = Encrypt(Data(30 * Chunk), new(Armored: true));
        List<FileProgress> reports = [];
        WatchedProgress progress = new(reports.Add);
        EncryptedFile.Open(new MemoryStream(file)).Decrypt(CpuEngine, [Key], Stream.Null, progress);
        Assert.Equal(reports.OrderBy(report => report.BytesDone), reports);
        Assert.InRange(reports[0].BytesDone, 1, file.Length - 1);
        Assert.Equal(new(file.Length, file.Length), reports[^1]);
    }

    [Theory, InlineData(FileScheme.Age, 20 * Chunk), InlineData(FileScheme.Blocks, 1100 * 30)]
    public void EveryBufferIsWipedBeforeItIsFreedAfterAFailureToo(FileScheme scheme, int length)
    {
        EncryptedFile file = EncryptedFile.Open(new MemoryStream(Encrypt(Data(length), new(scheme)).Flipped(^1)));
        using FileKeys fileKey = FileKeys.Unwrap(CpuEngine, [file.Header.Match([Key])], default);
        long freed = 0, dirty = 0;
        Transfer transfer = new(Waiting.Blocking(default), Threads: 2, _ => { })
        {
            BeforeFree = memory =>
                Interlocked.Add(ref memory.ContainsAnyExcept((byte)0) ? ref dirty : ref freed, memory.Length),
        };
        Assert.Throws<EncryptedFileException>(() =>
            Waiting.Finish(file.DecryptUnder(CpuEngine, Key, fileKey[0], Stream.Null, transfer)));
        Assert.Equal(0, dirty);
        Assert.True(freed > length / 2);
    }

    [Fact]
    public void AFaultInWrappingTheFileKeyWritesNothing()
    {
        using RsaEngine engine = new(new OnceWrongBackend(), TestEngines.Options);
        using MemoryStream output = new();
        Assert.Throws<CryptographicException>(() =>
            EncryptedFile.Encrypt(engine, [Key.PublicKey], Stream.Null, output));
        Assert.Equal(0, output.Length);
    }

    [Fact]
    public void MisuseThrows()
    {
        SkipUnlessSupported();
        using RsaEngine strict = RsaEngine.CreateSequential();
        Assert.Throws<CryptographicException>(() => Encrypt([], Age, strict));
        Assert.Throws<ArgumentException>(() => Encrypt([], Blocks, CpuEngine, Key, OtherKey));
        Assert.Throws<ArgumentException>(() => Encrypt([], new((FileScheme)9)));
        Assert.Throws<ArgumentException>(() => EncryptedFile.Encrypt(CpuEngine, [], Stream.Null, Stream.Null));

        EncryptedFile file = EncryptedFile.Open(new MemoryStream(Encrypt([])));
        Assert.Throws<EncryptedFileException>(() => file.Decrypt(strict, [OtherKey], Stream.Null));

        // A wrong key has not used the file up, and a weak one still decrypts.
        file.Decrypt(strict, [Key], Stream.Null);
        Assert.Throws<InvalidOperationException>(() => file.Decrypt(strict, [Key], Stream.Null));
    }

    /// <summary>Its first public operation runs under another modulus, and nothing says so.</summary>
    private sealed class OnceWrongBackend : RsaBackend
    {
        private int _calls;

        public override string Description => "once wrong";

        public override int Threads => 1;

        public override void Run(Work work, IRowJob job, CancellationToken cancellation)
        {
            RSAParameters right = work.Keys[0].Public.ToParameters();
            RsaPublicKey wrong = RsaPublicKey.FromParameters(right with { Modulus = right.Modulus.Flipped(^2) });
            CpuEngine.Backend.Run(_calls++ > 0 ? work : new(wrong), job, cancellation);
        }

        public override void Dispose() { }
    }
}
