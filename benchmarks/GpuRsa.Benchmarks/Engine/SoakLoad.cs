using System.Security.Cryptography;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>
/// Batches of random sizes under keys of three lengths, single requests, keys that come and go, and cancelled calls,
/// all at once. Every result is compared with the platform's.
/// </summary>
internal sealed class SoakLoad(RsaEngine engine, int largestBatch) : IDisposable
{
    private const int BatchThreads = 3;
    private static readonly HashAlgorithmName Sha256 = HashAlgorithmName.SHA256;
    private static readonly RSASignaturePadding Pkcs1 = RSASignaturePadding.Pkcs1;
    private static readonly RSAEncryptionPadding Oaep = RSAEncryptionPadding.OaepSHA256;

    private readonly KnownAnswers[] _keys = [new(2048), new(3072), new(4096)];
    private long _private, _public, _cancelled;

    public long PrivateOperations => _private;
    public long PublicOperations => _public;
    public long CancelledCalls => _cancelled;

    /// <exception cref="CryptographicException">A result was wrong.</exception>
    public void Run(double seconds)
    {
        TaskFactory onOwnThread = new(TaskCreationOptions.LongRunning, TaskContinuationOptions.None);
        Task Start(Action step) => onOwnThread.StartNew(() => Stopclock.Repeat(seconds, fewest: 1, step));

        Action[] steps = [SingleRequests, .. Enumerable.Repeat(RandomBatch, BatchThreads)];
        Task.WhenAll(steps.Select(Start)).GetAwaiter().GetResult();
    }

    public void Dispose() => Array.ForEach(_keys, key => key.Dispose());

    private static bool OneIn(int chances) => Random.Shared.Next(chances) == 0;

    private void SingleRequests()
    {
        KnownAnswers known = _keys[0];
        Task<byte[]> Send(int i) => i % 2 == 0 ? known.SignAsync(engine, i) : known.DecryptAsync(engine, i);
        byte[] Expected(int i) => i % 2 == 0 ? known.Signatures[i] : known.Messages[i];

        int count = Random.Shared.Next(1, KnownAnswers.Count);
        byte[][] answers = Task.WhenAll(Enumerable.Range(0, count).Select(Send)).GetAwaiter().GetResult();
        Correctness.Check(Enumerable.Range(0, count).All(i => answers[i].SequenceEqual(Expected(i))));
        Interlocked.Add(ref _private, count);
    }

    private void RandomBatch()
    {
        // Three batches in four have the shortest key. A longer key's batches are smaller, since each item costs more.
        (KnownAnswers known, int divisor) = Random.Shared.Next(8) switch
        {
            0 => (_keys[2], 16),
            1 => (_keys[1], 4),
            _ => (_keys[0], 1),
        };
        int count = 1 + Random.Shared.Next(largestBatch) / divisor;
        using RsaPrivateKey? shortLived = OneIn(4) ? RsaPrivateKey.FromParameters(known.Key.ToParameters()) : null;
        int millisecondsToCancel = OneIn(10) ? Random.Shared.Next(100) : Timeout.Infinite;
        using CancellationTokenSource cancellation = new(millisecondsToCancel);
        try
        {
            EveryOperation(known, shortLived ?? known.Key, count, cancellation.Token);
        }
        catch (OperationCanceledException) when (cancellation.IsCancellationRequested)
        {
            Interlocked.Increment(ref _cancelled);
        }
    }

    private void EveryOperation(KnownAnswers known, RsaPrivateKey key, int count, CancellationToken cancellation)
    {
        // The items go round the known answers, from a random one.
        int first = Random.Shared.Next(KnownAnswers.Count);
        byte[] Pick(byte[][] answers, int item) => answers[(first + item) % answers.Length];
        void Compare(RsaBatch results, byte[][] answers)
        {
            for (int item = 0; item < count; item++)
                Correctness.Check(results.Succeeded(item) && results[item].SequenceEqual(Pick(answers, item)));
        }

        using RsaBatch messages = RsaBatch.From(Enumerable.Range(0, count).Select(item => Pick(known.Messages, item)));
        using RsaBatch signatures = engine.SignData(key, messages, Sha256, Pkcs1, cancellation);
        Compare(signatures, known.Signatures);
        Interlocked.Add(ref _private, count);

        bool[] valid = engine.VerifyData(key.PublicKey, messages, signatures, Sha256, Pkcs1, cancellation);
        Correctness.Check(!valid.Contains(false));
        using RsaBatch ciphertexts = engine.Encrypt(key.PublicKey, messages, Oaep, cancellation);
        Interlocked.Add(ref _public, 2 * count);

        using RsaBatch plaintexts = engine.Decrypt(key, ciphertexts, Oaep, cancellation);
        Compare(plaintexts, known.Messages);
        Interlocked.Add(ref _private, count);
    }
}
