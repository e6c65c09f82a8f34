using System.Diagnostics;
using System.Security.Cryptography;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>
/// Batches of random sizes under keys of three lengths, single requests, keys that come and go, and cancelled calls, all at once.
/// Every result is compared with the platform's.
/// </summary>
internal sealed class SoakLoad(RsaEngine engine, int largestBatch) : IDisposable
{
    private const int BatchThreads = 3;
    private static readonly HashAlgorithmName Sha256 = HashAlgorithmName.SHA256;

    private readonly KnownAnswers[] _keys = [new(2048), new(3072), new(4096)];
    private long _private, _public, _cancelled;

    public long PrivateOperations => _private;
    public long PublicOperations => _public;
    public long CancelledCalls => _cancelled;

    /// <exception cref="CryptographicException">A result was wrong.</exception>
    public void Run(TimeSpan time)
    {
        Stopwatch clock = Stopwatch.StartNew();
        Task Repeat(Action step) => Task.Factory.StartNew(
            () =>
            {
                while (clock.Elapsed < time)
                    step();
            },
            CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
        Task.WhenAll([Repeat(SingleRequests), .. Enumerable.Range(0, BatchThreads).Select(_ => Repeat(Batches))]).GetAwaiter().GetResult();
    }

    public void Dispose() => Array.ForEach(_keys, key => key.Dispose());

    private void SingleRequests()
    {
        KnownAnswers known = _keys[0];
        int count = Random.Shared.Next(1, KnownAnswers.Count);
        byte[][] answers = Task.WhenAll(Enumerable.Range(0, count).Select(i => i % 2 == 0 ? known.SignAsync(engine, i) : known.DecryptAsync(engine, i)))
            .GetAwaiter().GetResult();
        Correctness.Check(Enumerable.Range(0, count).All(i => answers[i].SequenceEqual((i % 2 == 0 ? known.Signatures : known.Messages)[i])));
        Interlocked.Add(ref _private, count);
    }

    private void Batches()
    {
        Random random = Random.Shared;
        int size = Math.Max(random.Next(-5, _keys.Length), 0), count = 1 + (random.Next(largestBatch) >> (2 * size)), start = random.Next(KnownAnswers.Count);
        KnownAnswers known = _keys[size];
        using RsaPrivateKey? passing = random.Next(4) == 0 ? RsaPrivateKey.FromParameters(known.Key.ToParameters()) : null;
        RsaPrivateKey key = passing ?? known.Key;
        using CancellationTokenSource cancellation = new(random.Next(10) == 0 ? random.Next(100) : Timeout.Infinite);

        RsaBatch Batch(byte[][] items) => RsaBatch.From(Enumerable.Range(start, count).Select(i => items[i % items.Length]));
        void Compare(RsaBatch results, byte[][] items) =>
            Correctness.Check(Enumerable.Range(0, count).All(i => results.Succeeded(i) && results[i].SequenceEqual(items[(start + i) % items.Length])));
        try
        {
            using RsaBatch messages = Batch(known.Messages);
            using RsaBatch signatures = engine.SignData(key, messages, Sha256, RSASignaturePadding.Pkcs1, cancellation.Token);
            Compare(signatures, known.Signatures);
            Interlocked.Add(ref _private, count);

            Correctness.Check(!engine.VerifyData(key.PublicKey, messages, signatures, Sha256, RSASignaturePadding.Pkcs1, cancellation.Token).Contains(false));
            using RsaBatch ciphertexts = engine.Encrypt(key.PublicKey, messages, RSAEncryptionPadding.OaepSHA256, cancellation.Token);
            Interlocked.Add(ref _public, 2 * count);

            using RsaBatch plaintexts = engine.Decrypt(key, ciphertexts, RSAEncryptionPadding.OaepSHA256, cancellation.Token);
            Compare(plaintexts, known.Messages);
            Interlocked.Add(ref _private, count);
        }
        catch (OperationCanceledException) when (cancellation.IsCancellationRequested)
        {
            Interlocked.Increment(ref _cancelled);
        }
    }
}
