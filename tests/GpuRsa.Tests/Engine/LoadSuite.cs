using System.Collections.Concurrent;
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

public sealed class SequentialLoad() : LoadSuite(RsaEngine.CreateSequential);

public sealed class MulticoreLoad() : LoadSuite(RsaEngine.CreateMulticore);

/// <summary>
/// Many threads and many keys on one engine. The tests dispose of their engines, and so make their own.
/// </summary>
public abstract class LoadSuite(Func<RsaEngineOptions, RsaEngine> createEngine)
{
    private const int Threads = 64, Items = 24;
    private static readonly int[] KeySizes = [512, 768, 1024];
    private static readonly byte[][] Messages = [.. Enumerable.Range(0, Items).Select(i => BitConverter.GetBytes(i))];

    [Fact]
    public void CancellationAndDisposalInFlightNeverGiveAWrongResult()
    {
        using RsaEngine engine = createEngine(TestEngines.Options with { MaxQueuedRequests = 16 });
        RsaPrivateKey[] keys = [.. KeySizes.Select(TestKeys.Create)];
        byte[][][] expected = [.. KeySizes.Select(PlatformSignatures)];
        ConcurrentQueue<Exception> failures = [];
        int completed = 0, stopped = 0;
        CancellationTokenSource? doomed = null;

        void Caller(int seed)
        {
            for (Random random = new(seed); Volatile.Read(ref stopped) == 0 && failures.IsEmpty;)
            {
                int which = random.Next(keys.Length);

                // One call in four is cancelled by the next such call, wherever it has got to by then.
                CancellationTokenSource cancellation = new();
                if (random.Next(4) == 0)
                    Interlocked.Exchange(ref doomed, cancellation)?.Cancel();
                try
                {
                    if (random.Next(20) == 0)
                        Interlocked.Exchange(ref keys[which], TestKeys.Create(KeySizes[which])).Dispose();
                    Call(engine, keys[which], expected[which], random, cancellation.Token);
                    if (Interlocked.Increment(ref completed) == 600)
                        engine.Dispose();
                }
                catch (OperationCanceledException) when (cancellation.IsCancellationRequested) { }
                catch (ObjectDisposedException disposed) when (IsAbout(disposed, nameof(RsaPrivateKey))) { }
                catch (ObjectDisposedException disposed) when (IsAbout(disposed, nameof(RsaEngine)))
                {
                    Volatile.Write(ref stopped, 1);
                }
                catch (Exception failure)
                {
                    failures.Enqueue(failure);
                }
            }
        }

        Thread NewCaller(int seed) => new(() => Caller(seed)) { IsBackground = true };
        Thread[] threads = [.. Enumerable.Range(0, Threads).Select(NewCaller)];
        Array.ForEach(threads, thread => thread.Start());
        Assert.All(threads, thread => Assert.True(thread.Join(TimeSpan.FromMinutes(3)), "A caller hangs."));
        Assert.Empty(failures);
        Assert.InRange(completed, 600, int.MaxValue);
    }

    [Fact]
    public async Task ThousandsOfSingleRequestsEachGetTheirOwnAnswer()
    {
        using RsaEngine engine = createEngine(TestEngines.Options);
        using RsaPrivateKey key = TestKeys.Create(512);
        byte[][] expected = PlatformSignatures(512);
        Task<byte[]> Sign(int i) => engine.SignAsync(key, Messages[i % Items], Sha256, Pkcs1);
        byte[][] signatures = await Task.WhenAll(Enumerable.Range(0, 3000).Select(Sign));
        Assert.All(signatures, (signature, i) => Assert.Equal(expected[i % Items], signature));
    }

    [Fact]
    public void EngineDoesNotKeepAThousandKeys()
    {
        using RsaEngine engine = createEngine(TestEngines.Options);
        RSAParameters parameters = TestKeys.Parameters(512);
        byte[] expected = PlatformSignatures(512)[0];
        using RsaBatch message = RsaBatch.From([Messages[0]]);
        WeakReference[] Use(int _)
        {
            // It is never disposed of, so only eviction can let it go.
            RsaPrivateKey key = RsaPrivateKey.FromParameters(parameters);
            using RsaBatch signature = engine.SignData(key, message, Sha256, Pkcs1);
            Assert.Equal(expected, signature[0]);
            Assert.True(engine.VerifyData(key.PublicKey, message, signature, Sha256, Pkcs1)[0]);
            return [new(key.Numbers), new(key.PublicKey)];
        }
        WeakReference[][] keys = [.. Enumerable.Range(0, 1000).Select(Use)];
        GC.Collect();
        Assert.InRange(keys.Count(halves => halves.Any(half => half.IsAlive)), 0, 300);
    }

    private static byte[][] PlatformSignatures(int bits)
    {
        using RSA platform = TestKeys.Platform(bits);
        return [.. Messages.Select(message => platform.SignData(message, Sha256, Pkcs1))];
    }

    private static bool IsAbout(ObjectDisposedException disposed, string type) =>
        disposed.ObjectName.EndsWith(type, StringComparison.Ordinal);

    private static void Call(
        RsaEngine engine, RsaPrivateKey key, byte[][] signatures, Random random, CancellationToken cancellation)
    {
        int count = random.Next(1, Items);
        using RsaBatch messages = RsaBatch.From(Messages[..count]);
        switch (random.Next(5))
        {
            case 0:
                Assert.Equal(signatures[..count], engine.SignData(key, messages, Sha256, Pkcs1, cancellation).Take());
                break;
            case 1:
                RsaBatch theirs = RsaBatch.From(signatures[..count]);
                bool[] valid = engine.VerifyData(key.PublicKey, messages, theirs, Sha256, Pkcs1, cancellation);
                Assert.DoesNotContain(false, valid);
                break;
            case 2:
                RSAEncryptionPadding oaep = RSAEncryptionPadding.OaepSHA1;
                using (RsaBatch ciphertexts = engine.Encrypt(key.PublicKey, messages, oaep, cancellation))
                    Assert.Equal(Messages[..count], engine.Decrypt(key, ciphertexts, oaep, cancellation).Take());
                break;
            case 3:
                BigInteger n = key.PublicKey.Modulus;
                Assert.Equal([BigInteger.ModPow(count, 65537, n)], engine.ModPow([count], 65537, n, cancellation));
                break;
            default:
                Task<byte[]> single = engine.SignAsync(key, Messages[count], Sha256, Pkcs1, cancellation);
                Assert.Equal(signatures[count], single.GetAwaiter().GetResult());
                break;
        }
    }
}
