using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

[CollectionDefinition(DisableParallelization = true)]
public sealed class RunAlone;

public sealed class MulticoreWiping() : WipingSuite(TestEngines.Multicore);

/// <summary>
/// After each kind of call, the process's memory is searched for the message.
/// The tests run alone, since another test's collection could move a result before it is wiped.
/// </summary>
[Collection(typeof(RunAlone))]
public abstract class WipingSuite(RsaEngine engine) : IDisposable
{
    private const int Length = 128, Items = 70;

    private readonly RsaPrivateKey _key = TestKeys.Create(2048);
    private readonly byte[] _inverted = RandomNumberGenerator.GetBytes(Length);
    private readonly byte[] _buffer = GC.AllocateArray<byte>(Items * 256, pinned: true);

    public void Dispose()
    {
        _key.Dispose();
        GC.SuppressFinalize(this);
    }

    [Fact]
    public void SearchFindsAMessageThatWasNotWiped()
    {
        using RsaBatch kept = RsaBatch.From(Messages(1), Length);
        Assert.True(MessageRemains());
    }

    [Fact]
    public void BatchesLeaveNoMessage()
    {
        using (RsaBatch messages = RsaBatch.From(Messages(Items), Length))
        {
            foreach (EncryptionPadding padding in (EncryptionPadding[])[Oaep, EncryptionPadding.Pkcs1ImplicitRejection])
            {
                using RsaBatch ciphertexts = engine.Encrypt(_key.PublicKey, messages, padding);
                using RsaBatch plaintexts = engine.Decrypt(_key, ciphertexts, padding);
                Assert.True(plaintexts[Items - 1].SequenceEqual(Messages(1)));
            }
            using BlindSigningKey signer =
                BlindSigningKey.TakeOver(TestKeys.Create(2048), BlindSignatureVariant.Sha384PssRandomized);
            engine.Blind(signer.PublicKey, messages).Dispose();
        }
        Assert.False(MessageRemains());
    }

    [Fact]
    public void RawOperationsLeaveNoMessage()
    {
        Span<byte> blocks = Messages(2 * Items);
        for (int i = 0; i < Items; i++)
            blocks[i * 256] = 0;
        bool[] succeeded = new bool[Items];
        engine.ApplyPublic(_key.PublicKey, blocks, blocks, succeeded);
        engine.ApplyPrivate(_key, blocks, blocks, succeeded);
        Assert.DoesNotContain(false, succeeded);
        engine.ModPow(blocks, [1], _key.PublicKey.ModulusBytes, blocks, exponentLength: 1, modulusLength: 256);
        Assert.False(MessageRemains());
    }

    [Fact]
    public async Task SingleRequestsLeaveNoMessage()
    {
        using RSA rsa = engine.AsRSA(_key);
        byte[] ciphertext = rsa.Encrypt(Messages(1), Oaep);
        Assert.Equal(Length, rsa.Decrypt(ciphertext, _buffer, Oaep));
        Assert.False(MessageRemains());

        GC.Collect();
        Array.Clear(await engine.DecryptAsync(_key, ciphertext, Oaep));
        Assert.False(MessageRemains());
    }

    [Fact]
    public async Task CallsUnderManyKeysAndInTheQueueLeaveNoMessage()
    {
        RsaPrivateKey[] tenants = TenantKeys.Create(2048);
        RsaPrivateKey[] keys = [.. Enumerable.Range(0, Items).Select(i => tenants[i % tenants.Length])];
        using (RsaBatch messages = RsaBatch.From(Messages(Items), Length))
        {
            using RsaBatch ciphertexts = engine.Encrypt([.. keys.Select(key => key.PublicKey)], messages, Oaep);
            using RsaBatch plaintexts = engine.Decrypt(keys, ciphertexts, Oaep);
            using RsaBatch queued = await engine.EncryptAsync(_key.PublicKey, messages, Oaep);
            using RsaBatch opened = await engine.DecryptAsync(_key, queued, Oaep);
            Assert.True(plaintexts[Items - 1].SequenceEqual(Messages(1)));
            Assert.True(opened[Items - 1].SequenceEqual(Messages(1)));
            await engine.EncryptAsync(_key.PublicKey, Messages(1), Oaep);
        }
        Assert.False(MessageRemains());
    }

    private Span<byte> Messages(int count)
    {
        for (int i = 0; i < count * Length; i++)
            _buffer[i] = (byte)~_inverted[i % Length];
        return _buffer.AsSpan(0, count * Length);
    }

    /// <summary>The allocator overwrites the start of what is freed, so the message's end is sought.</summary>
    private bool MessageRemains()
    {
        Array.Clear(_buffer);
        return ProcessMemory.HoldsComplementOf(_inverted.AsSpan(^16));
    }
}
