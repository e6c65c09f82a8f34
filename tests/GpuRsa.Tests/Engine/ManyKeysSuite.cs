using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialManyKeys() : ManyKeysSuite(RsaEngine.CreateSequential);

public sealed class MulticoreManyKeys() : ManyKeysSuite(RsaEngine.CreateMulticore);

/// <summary>
/// A key for each item, in batches and through the queue, against the platform's RSA under each key alone.
/// </summary>
public abstract class ManyKeysSuite : IDisposable
{
    private readonly Func<RsaEngineOptions, RsaEngine> _createEngine;
    private readonly RsaEngine _engine;
    private readonly RsaPrivateKey[] _distinct, _keys;
    private readonly RsaPublicKey[] _publicKeys;
    private readonly RSA[] _platform;
    private readonly byte[][] _messages;

    protected ManyKeysSuite(Func<RsaEngineOptions, RsaEngine> createEngine)
    {
        (_createEngine, _engine) = (createEngine, createEngine(TestEngines.Options));
        RSAParameters[] parameters =
        [
            .. TenantKeys.Parameters(1024, 65537, 3, 65521),
            .. TenantKeys.Parameters(1024, (BigInteger.One << 31) - 1)[..1],
            .. TenantKeys.Parameters(2048)[..2],
        ];
        _distinct = [.. parameters.Select(RsaPrivateKey.FromParameters)];
        RSA[] platform = [.. parameters.Select(RSA.Create)];

        Random random = new(13);
        int[] drawn = [.. Enumerable.Range(0, 90).Select(_ => random.Next(parameters.Length))];
        (_keys, _platform) = ([.. drawn.Select(i => _distinct[i])], [.. drawn.Select(i => platform[i])]);
        _publicKeys = [.. _keys.Select(key => key.PublicKey)];
        _messages = [.. drawn.Select((_, i) => random.Bytes(1 + i % 60))];
    }

    private IEnumerable<int> All => Enumerable.Range(0, _messages.Length);

    [Fact]
    public void EachSignatureIsThatOfItsOwnKey()
    {
        byte[][] expected = [.. All.Select(i => _platform[i].SignData(_messages[i], Sha256, Pkcs1))];
        using RsaBatch messages = RsaBatch.From(_messages), hashes = RsaBatch.From(_messages.Select(SHA256.HashData));
        Assert.Equal(expected, _engine.SignData(_keys, messages, Sha256, Pkcs1).Take());
        Assert.Equal(expected, _engine.SignHash(_keys, hashes, Sha256, Pkcs1).Take());
        byte[][] salted = _engine.SignData(_keys, messages, Sha256, Pss).Take();
        Assert.All(All, i => Assert.True(_platform[i].VerifyData(_messages[i], salted[i], Sha256, Pss)));
    }

    [Fact]
    public void ASignatureIsValidOnlyUnderItsOwnKey()
    {
        using RsaBatch messages = RsaBatch.From(_messages), hashes = RsaBatch.From(_messages.Select(SHA256.HashData));
        using RsaBatch signatures = RsaBatch.From(All.Select(i => _platform[i].SignData(_messages[i], Sha256, Pss)));
        RsaPublicKey[] claimed = [.. All.Select(i => _publicKeys[i % 3 == 0 ? (i + 1) % _keys.Length : i])];
        bool[] expected = [.. All.Select(i => claimed[i] == _publicKeys[i])];
        Assert.Contains(false, expected);
        Assert.Equal(expected, _engine.VerifyData(claimed, messages, signatures, Sha256, Pss));
        Assert.Equal(expected, _engine.VerifyHash(claimed, hashes, signatures, Sha256, Pss));
    }

    [Fact]
    public void EachCiphertextOpensOnlyWithItsOwnKey()
    {
        using RsaBatch messages = RsaBatch.From(_messages), ours = _engine.Encrypt(_publicKeys, messages, Oaep);
        Assert.Equal(_messages, All.Select(i => _platform[i].Decrypt(ours[i], Oaep)));

        using RsaBatch theirs = RsaBatch.From(All.Select(i => _platform[i].Encrypt(_messages[i], Oaep)));
        RsaPrivateKey[] tried = [.. All.Select(i => _keys[i % 3 == 0 ? (i + 1) % _keys.Length : i])];
        byte[]?[] opened = _engine.Decrypt(tried, theirs, Oaep).Take();
        Assert.Equal(All.Select(i => tried[i] == _keys[i] ? _messages[i] : null), opened);
    }

    [Fact]
    public void ImplicitRejectionTakesEachItemsOwnKey()
    {
        byte[][] junk = [.. _keys.Select((key, i) => (byte[])[0, .. new Random(i).Bytes(key.PublicKey.BlockSize - 1)])];
        EncryptionPadding padding = EncryptionPadding.Pkcs1ImplicitRejection;
        Assert.Equal(
            All.Select(i => TestEngines.Sequential.Decrypt(_keys[i], RsaBatch.From([junk[i]]), padding).Take()[0]),
            _engine.Decrypt(_keys, RsaBatch.From(junk), padding).Take());
    }

    [Fact]
    public void AKeyThatIsWeakOrTooSmallFailsOnlyItsOwnItems()
    {
        using RsaEngine strict = _createEngine(new());
        using RsaBatch messages = RsaBatch.From(_messages);
        bool[] isLarge = [.. _publicKeys.Select(key => key.KeySize == 2048)];
        static IEnumerable<bool> Statuses(RsaBatch batch) => batch.Take().Select(item => item is not null);

        Assert.Equal(isLarge, Statuses(strict.SignData(_keys, messages, Sha256, Pss)));
        Assert.Equal(isLarge, Statuses(strict.Encrypt(_publicKeys, messages, Oaep)));
        Assert.Equal(isLarge, Statuses(_engine.SignData(_keys, messages, HashAlgorithmName.SHA512, Pss)));
        using RsaBatch wide = _engine.Encrypt(_publicKeys, messages, RSAEncryptionPadding.OaepSHA512);
        byte[]?[] opened = _engine.Decrypt(_keys, wide, RSAEncryptionPadding.OaepSHA512).Take();
        Assert.Equal(All.Select(i => isLarge[i] ? _messages[i] : null), opened);
    }

    [Fact]
    public void MisuseThrowsAndLeavesNoKeyLeased()
    {
        using RsaBatch two = RsaBatch.From(_messages[..2]);
        Assert.Throws<ArgumentException>("keys", () => _engine.SignData(_keys, two, Sha256, Pss));
        Assert.Throws<ArgumentException>("keys", () => _engine.SignData([_distinct[0], null], two, Sha256, Pss));
        Assert.Throws<OperationCanceledException>(() =>
            _engine.SignData(_distinct[..2], two, Sha256, Pss, new(canceled: true)));
        _distinct[1].Dispose();
        Assert.Throws<ObjectDisposedException>(() => _engine.SignData(_distinct[..2], two, Sha256, Pss));
        _distinct[0].Dispose();
        Assert.False(_distinct[0].Numbers.P.ContainsAnyExcept((byte)0));
        Assert.Empty(_engine.SignData(_distinct[..0], RsaBatch.From([]), Sha256, Pss).Take());
    }

    [Theory, InlineData(0), InlineData(3000)]
    public void KeysWhoseTablesAreNotKeptStillWork(int budget)
    {
        using RsaEngine engine = _createEngine(TestEngines.Options with { MaxKeyTableBytes = budget });
        using RsaBatch messages = RsaBatch.From(_messages);
        byte[][] expected = [.. All.Select(i => _platform[i].SignData(_messages[i], Sha256, Pkcs1))];
        for (int use = 0; use < 2; use++)
            Assert.Equal(expected, engine.SignData(_keys, messages, Sha256, Pkcs1).Take());
        int keptBytes = _distinct.SelectMany(key => key.Numbers.Tables.Entries).Sum(entry => entry.Tables.Length);
        Assert.InRange(keptBytes, 0, budget);
    }

    [Fact]
    public void ALargeBatchIsSortedOnSeveralThreadsAndKeepsItsOrder()
    {
        int[] drawn = new Random(5).GetItems([.. All.Where(i => _keys[i].PublicKey.KeySize == 1024)], 30_000);
        byte[][] signatures = [.. All.Select(i => _platform[i].SignData(_messages[i], Sha256, Pkcs1))];
        bool[] valid = _engine.VerifyData(
            [.. drawn.Select(i => _publicKeys[i])],
            RsaBatch.From(drawn.Select((i, item) => item % 7 == 0 ? [] : _messages[i])),
            RsaBatch.From(drawn.Select(i => signatures[i])), Sha256, Pkcs1);
        Assert.Equal(drawn.Select((_, item) => item % 7 != 0), valid);
    }

    [Fact]
    public Task SingleRequestsOfEveryKindGetTheirOwnAnswers() => Task.WhenAll(All.Select(async i =>
    {
        (RsaPrivateKey key, byte[] message, byte[] hash) = (_keys[i], _messages[i], SHA256.HashData(_messages[i]));
        byte[] expected = _platform[i].SignData(message, Sha256, Pkcs1), theirs = _platform[i].Encrypt(message, Oaep);
        Task<byte[]>[] answers =
        [
            _engine.SignAsync(key, message, Sha256, Pkcs1),
            _engine.SignHashAsync(key, hash, Sha256, Pkcs1),
            _engine.DecryptAsync(key, theirs, Oaep),
            _engine.DecryptAsync(key, await _engine.EncryptAsync(key.PublicKey, message, Oaep), Oaep),
        ];
        Task<bool>[] verdicts =
        [
            _engine.VerifyAsync(key.PublicKey, message, expected, Sha256, Pkcs1),
            _engine.VerifyHashAsync(key.PublicKey, hash, expected, Sha256, Pkcs1),
            _engine.VerifyAsync(key.PublicKey, message, expected, Sha256, Pss),
            _engine.VerifyAsync(key.PublicKey, message, expected.AsSpan(1), Sha256, Pkcs1),
            _engine.VerifyHashAsync(key.PublicKey, [.. hash, 0], expected, Sha256, Pkcs1),
        ];
        Assert.Equal([expected, expected, message, message], await Task.WhenAll(answers));
        Assert.Equal((bool[])[true, true, false, false, false], await Task.WhenAll(verdicts));
    }));

    [Fact]
    public async Task ASingleRequestWithABadLengthFailsWithTheReason()
    {
        Task longMessage = _engine.EncryptAsync(_distinct[0].PublicKey, new byte[63], Oaep);
        Task shortHash = _engine.SignHashAsync(_distinct[0], new byte[31], Sha256, Pss);
        Assert.Contains("at most 62", (await Assert.ThrowsAsync<CryptographicException>(() => longMessage)).Message);
        Assert.Contains("has 32", (await Assert.ThrowsAsync<CryptographicException>(() => shortHash)).Message);
    }

    [Fact]
    public Task BatchRequestsOfEveryKindGetTheirOwnAnswers() => Task.WhenAll(_distinct.Select(async key =>
    {
        using RSA platform = key.ToRSA();
        byte[][] own = _messages[..12];
        byte[][] expected = [.. own.Select(message => platform.SignData(message, Sha256, Pkcs1))];
        using RsaBatch messages = RsaBatch.From(own);
        using RsaBatch hashes = RsaBatch.From([.. own[..^1].Select(SHA256.HashData), []]);
        using RsaBatch signatures = await _engine.SignAsync(key, messages, Sha256, Pkcs1);
        Assert.Equal([.. expected[..^1], null], (await _engine.SignHashAsync(key, hashes, Sha256, Pkcs1)).Take());
        Assert.DoesNotContain(false, await _engine.VerifyAsync(key.PublicKey, messages, signatures, Sha256, Pkcs1));
        bool[] valid = await _engine.VerifyHashAsync(key.PublicKey, hashes, signatures, Sha256, Pkcs1);
        Assert.Equal(own.Select((_, i) => i < 11), valid);
        Assert.Equal(expected, signatures.Take());

        using RsaBatch ciphertexts = await _engine.EncryptAsync(key.PublicKey, messages, Oaep);
        Assert.Equal(own[5], platform.Decrypt(ciphertexts[5], Oaep));
        Assert.Equal(own, (await _engine.DecryptAsync(key, ciphertexts, Oaep)).Take());
        Assert.Empty((await _engine.DecryptAsync(key, RsaBatch.From([]), Oaep)).Take());
    }));

    [Fact]
    public async Task BlindRequestsGiveSignaturesThatThePlatformAccepts()
    {
        using RSA platform = _distinct[^1].ToRSA();
        using BlindSigningKey key = BlindSigningKey.TakeOver(_distinct[^1], BlindSignatureVariant.Sha384PssRandomized);
        using BlindedBatch blinded = _engine.Blind(key.PublicKey, RsaBatch.From(_messages[..3]));
        using RsaBatch answers = await _engine.SignBlindedAsync(key, blinded.BlindedMessages);
        byte[] single = await _engine.SignBlindedAsync(key, blinded.BlindedMessages[1]);
        Assert.Equal(answers[1], single);
        using RsaBatch tokens = _engine.FinalizeBlinded(blinded, answers);
        Assert.True(platform.VerifyData(blinded.PreparedMessages[1], tokens[1], HashAlgorithmName.SHA384, Pss));
        await Assert.ThrowsAsync<CryptographicException>(() =>
            _engine.SignBlindedAsync(key, key.PublicKey.Key.ModulusBytes));
    }

    /// <summary>
    /// Tables are evicted all the time, and keys are replaced and requests cancelled while others wait beside them.
    /// </summary>
    [Fact]
    public async Task NoItemMeetsAnothersKeyOrResultUnderCancellationEvictionAndDisposal()
    {
        RsaEngineOptions tight = TestEngines.Options with { MaxKeyTableBytes = 4000, MaxQueuedRequests = 50 };
        using RsaEngine engine = _createEngine(tight);
        RSAParameters[] parameters = TenantKeys.Parameters(512, 65537, 3);
        RsaPrivateKey[] keys = [.. parameters.Select(RsaPrivateKey.FromParameters)];
        byte[][] SignAll(RSA rsa) => [.. _messages.Select(message => rsa.SignData(message, Sha256, Pkcs1))];
        byte[][][] expected = [.. parameters.Select(RSA.Create).Select(SignAll)];
        int answered = 0;

        async Task Ask(Random random, CancellationTokenSource source)
        {
            int[] which = random.GetItems([.. Enumerable.Range(0, keys.Length)], 7);
            int first = random.Next(_messages.Length - which.Length);
            using RsaBatch messages = RsaBatch.From(_messages[first..][..which.Length]);
            Task<byte[]> single = engine.SignAsync(keys[which[0]], _messages[first], Sha256, Pkcs1, source.Token);
            Task<RsaBatch> batch = engine.SignAsync(keys[which[1]], messages, Sha256, Pkcs1, source.Token);
            if (random.Next(8) == 0)
                Interlocked.Exchange(ref keys[which[0]], RsaPrivateKey.FromParameters(parameters[which[0]])).Dispose();
            byte[][] mixed = engine.SignData([.. which.Select(key => keys[key])], messages, Sha256, Pkcs1).Take();
            if (random.Next(4) == 0)
                await source.CancelAsync();
            Assert.Equal(which.Select((key, i) => expected[key][first + i]), mixed);
            Assert.Equal(expected[which[0]][first], await single);
            Assert.Equal(expected[which[1]][first..][..which.Length], (await batch).Take());
            Interlocked.Increment(ref answered);
        }

        await Task.WhenAll(Enumerable.Range(0, 400).Select(seed => Task.Run(async () =>
        {
            using CancellationTokenSource source = new();
            Exception? failure = await Record.ExceptionAsync(() => Ask(new(seed), source));
            bool wasCancelled = failure is OperationCanceledException && source.IsCancellationRequested;
            bool isExpected = wasCancelled || failure is null or ObjectDisposedException;
            Assert.True(isExpected, $"Seed {seed}: {failure}");
        })));
        Assert.InRange(answered, 200, 400);
    }

    public void Dispose()
    {
        _engine.Dispose();
        Array.ForEach(_distinct, key => key.Dispose());
        Array.ForEach(_platform, rsa => rsa.Dispose());
        GC.SuppressFinalize(this);
    }
}
