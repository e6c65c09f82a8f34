using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

/// <summary>What does not depend on the back end: misuse, faults, cancellation and disposal.</summary>
public sealed class EngineTests : IDisposable
{
    private readonly RsaPrivateKey _key = TestKeys.Create(1024);
    private readonly RsaBatch _messages = RsaBatch.From([[1], [2], [3]]);

    public void Dispose()
    {
        _key.Dispose();
        _messages.Dispose();
    }

    [Fact]
    public void WeakKeyNeedsTheOptInOnlyToEncryptOrSign()
    {
        using RsaEngine strict = RsaEngine.CreateSequential();
        Refuses("AllowWeakKeys", () => strict.Encrypt(_key.PublicKey, _messages, Oaep));
        Refuses("AllowWeakKeys", () => strict.SignData(_key, _messages, Sha256, Pss));
        Refuses("AllowWeakKeys", () => strict.SignHash(_key, _messages, Sha256, Pss));
        Refuses("AllowWeakKeys", () => strict.SignAsync(_key, [], Sha256, Pss));
        Refuses("AllowWeakKeys", () => strict.AsRSA(_key).SignData([], Sha256, Pss));
        Refuses("AllowWeakKeys", () => strict.AsRSA(_key).Encrypt([], Oaep));

        using RsaBatch ciphertexts = TestEngines.Sequential.Encrypt(_key.PublicKey, _messages, Oaep);
        using RsaBatch signatures = TestEngines.Sequential.SignData(_key, _messages, Sha256, Pss);
        Assert.Equal([[1], [2], [3]], strict.Decrypt(_key, ciphertexts, Oaep).Take());
        Assert.Equal([true, true, true], strict.VerifyData(_key.PublicKey, _messages, signatures, Sha256, Pss));
        using RsaPrivateKey justLongEnough = TestKeys.Create(2047);
        Assert.DoesNotContain(null, strict.Encrypt(justLongEnough.PublicKey, _messages, Oaep).Take());
    }

    [Fact]
    public void UnsafeOrImpossiblePaddingIsRefusedWithAHint()
    {
        RsaEngine engine = TestEngines.Sequential;
        Refuses("Pkcs1ImplicitRejection", () => engine.Decrypt(_key, _messages, RSAEncryptionPadding.Pkcs1));
        Refuses("Pkcs1ImplicitRejection", () => engine.DecryptAsync(_key, [], RSAEncryptionPadding.Pkcs1));
        Refuses("pkcs1ImplicitRejection", () => engine.AsRSA(_key).Decrypt([], RSAEncryptionPadding.Pkcs1));
        Refuses("too small", () => engine.Encrypt(_key.PublicKey, _messages, RSAEncryptionPadding.OaepSHA512));
        Refuses("too small", () => engine.DecryptAsync(_key, [], RSAEncryptionPadding.OaepSHA512));
        Refuses("too small", () => engine.SignData(_key, _messages, HashAlgorithmName.SHA512, Pss));
        Refuses("'MD5' is not supported", () => engine.SignData(_key, _messages, HashAlgorithmName.MD5, Pkcs1));
        using RsaPrivateKey tiny = TestKeys.Create(512);
        Refuses("too small", () => engine.SignData(tiny, _messages, HashAlgorithmName.SHA384, Pkcs1));
    }

    [Fact]
    public void MismatchedArgumentsThrow()
    {
        RsaEngine engine = TestEngines.Sequential;
        byte[] memory = new byte[257];
        Assert.Throws<ArgumentException>("signatures", () =>
            engine.VerifyData(_key.PublicKey, _messages, RsaBatch.From([[1]]), Sha256, Pss));
        Assert.Throws<ArgumentException>("source", () =>
            engine.ApplyPublic(_key.PublicKey, memory, memory, new bool[2]));
        Assert.Throws<ArgumentException>("destination", () =>
            engine.ApplyPublic(_key.PublicKey, new byte[128], memory, new bool[1]));
        Assert.Throws<ArgumentException>("destination", () =>
            engine.ApplyPrivate(_key, memory.AsSpan(1), memory.AsSpan(..^1), new bool[2]));
        Assert.Throws<ArgumentException>("succeeded", () =>
            engine.ApplyPrivate(_key, new byte[128], new byte[128], new bool[2]));
        Assert.Throws<ArgumentNullException>("padding", () =>
            engine.Encrypt(_key.PublicKey, _messages, (RSAEncryptionPadding)null));
        Assert.Throws<ArgumentOutOfRangeException>(() => new RsaEngineOptions { Threads = 0 });
        Assert.Throws<ArgumentOutOfRangeException>(() => new RsaEngineOptions { MaxQueuedRequests = 0 });
        Assert.Throws<ArgumentOutOfRangeException>(() => new RsaEngineOptions { MaxQueuedRequests = 1_000_001 });
    }

    [Fact]
    public async Task ResultThatFailedItsCheckIsWithheld()
    {
        using RsaEngine engine = new(new WatchedBackend { FaultyRow = 0 }, TestEngines.Options);
        byte[]?[] signatures = engine.SignData(_key, _messages, Sha256, Pkcs1).Take();
        Assert.Equal([true, false, false], signatures.Select(item => item is null));
        using RsaBatch ciphertexts =
            TestEngines.Sequential.Encrypt(_key.PublicKey, _messages, RSAEncryptionPadding.Pkcs1);
        using RsaBatch plaintexts = engine.Decrypt(_key, ciphertexts, EncryptionPadding.Pkcs1ImplicitRejection);
        Assert.Equal([null, [2], [3]], plaintexts.Take());

        (byte[] block, bool[] succeeded) = (ciphertexts[0].ToArray(), [true]);
        engine.ApplyPrivate(_key, block, block, succeeded);
        Assert.False(succeeded[0]);
        Assert.Equal(new byte[128], block);
        await Assert.ThrowsAsync<CryptographicException>(() => engine.SignAsync(_key, [], Sha256, Pss));
        Refuses("withheld", () => engine.AsRSA(_key).SignData([], Sha256, Pss));
        Refuses("hardware", () => engine.EncryptBlocks(_key.PublicKey, [1], block, new(Sha256), default));
    }

    [Fact]
    public void BadItemBesideAFaultyOneStaysFailed()
    {
        using RsaEngine engine = new(new WatchedBackend { FaultyRow = 0 }, TestEngines.Options);
        using RsaBatch hashes = RsaBatch.From([new byte[32], new byte[31], new byte[32]]);
        using RsaBatch signatures = engine.SignHash(_key, hashes, Sha256, Pkcs1);
        Assert.Equal([false, false, true], Enumerable.Range(0, 3).Select(signatures.Succeeded));
    }

    [Theory, InlineData(1), InlineData(2)]
    public void ListedKeysThatAreDisposedOfDuringACallStillServeIt(int distinct)
    {
        RsaPrivateKey[] keys = [_key, _key, distinct == 1 ? _key : TestKeys.Create(1024)];
        WatchedBackend backend = new() { Before = _ => Array.ForEach(keys, key => key.Dispose()) };
        using RsaEngine engine = new(backend, TestEngines.Options);
        using RSA platform = TestKeys.Platform(1024);
        Assert.Equal(
            Enumerable.Range(1, 3).Select(message => platform.SignData([(byte)message], Sha256, Pkcs1)),
            engine.SignData(keys, _messages, Sha256, Pkcs1).Take());
        Assert.All(keys, key => Assert.False(key.Numbers.P.ContainsAnyExcept((byte)0)));
    }

    [Fact]
    public void CallThatThrowsLeavesNoResult()
    {
        WatchedBackend backend = new() { After = () => throw new OperationCanceledException() };
        using RsaEngine engine = new(backend, new());
        (byte[] blocks, bool[] succeeded) = ([.. Enumerable.Repeat((byte)1, 128)], [true]);
        Assert.Throws<OperationCanceledException>(() => engine.ApplyPrivate(_key, blocks, blocks, succeeded));
        Assert.False(succeeded[0]);
        Assert.Equal(new byte[128], blocks);
        Assert.Throws<OperationCanceledException>(() =>
            TestEngines.Sequential.SignData(_key, _messages, Sha256, Pss, new(canceled: true)));
    }

    [Fact]
    public void DisposalDuringACallWaitsForItsEnd()
    {
        WatchedBackend backend = new();
        RsaEngine engine = new(backend, TestEngines.Options);
        backend.Before = _ =>
        {
            Dispose();
            engine.Dispose();
            Assert.False(backend.IsDisposed);
        };
        using RSA platform = TestKeys.Platform(1024);
        byte[][] signatures = engine.SignData(_key, _messages, Sha256, Pkcs1).Take();
        Assert.Equal(platform.SignData([3], Sha256, Pkcs1), signatures[2]);
        Assert.True(backend.IsDisposed);

        using RsaBatch fresh = RsaBatch.From([[1]]);
        Assert.Throws<ObjectDisposedException>(() => engine.Encrypt(_key.PublicKey, fresh, Oaep));
        Assert.Throws<ObjectDisposedException>(() => engine.ModPow([2], 3, 5));
        Assert.Throws<ObjectDisposedException>(() => TestEngines.Sequential.Decrypt(_key, fresh, Oaep));
        Assert.Throws<ObjectDisposedException>(() => TestEngines.Sequential.Encrypt(_key.PublicKey, _messages, Oaep));
    }

    private static void Refuses(string words, Action call) =>
        Assert.Contains(words, Assert.Throws<CryptographicException>(call).Message);
}
