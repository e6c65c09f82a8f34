using System.Collections.Concurrent;
using System.Diagnostics.Metrics;
using System.Security.Cryptography;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Engine;

/// <summary>Each test holds the one worker inside its first batch, so that what queues behind it is known.</summary>
public sealed class RequestQueueTests : IDisposable
{
    private readonly RsaPrivateKey _key = TestKeys.Create(768);
    private readonly RSA _platform = TestKeys.Platform(768);
    private readonly TaskCompletionSource _entered = new(TaskCreationOptions.RunContinuationsAsynchronously), _released = new();
    private readonly List<int> _batchSizes = [];
    private readonly WatchedBackend _backend = new();
    private readonly RsaEngine _engine;

    public RequestQueueTests()
    {
        _backend.Before = job =>
        {
            _batchSizes.Add(job.Count);
            _entered.TrySetResult();
            _released.Task.Wait();
        };
        _engine = new(_backend, TestEngines.Options with { MaxQueuedRequests = 10 });
    }

    public void Dispose()
    {
        _released.TrySetResult();
        _engine.Dispose();
        _key.Dispose();
        _platform.Dispose();
    }

    [Fact]
    public async Task LoneRequestStartsAtOnceAndLaterOnesGatherUpToTheBound()
    {
        Task<byte[]>[] tasks = [await HoldWorker(), .. Enumerable.Range(1, 25).Select(i => Sign(i))];
        _released.SetResult();
        Assert.Equal(Enumerable.Range(0, 26).Select(Expected), await Task.WhenAll(tasks));
        Assert.Equal([1, 10], _batchSizes[..2]);
        // Those that waited for room come in through the thread pool, whose pace decides how they are grouped.
        Assert.Equal(15, _batchSizes[2..].Sum());
        Assert.All(_batchSizes, size => Assert.InRange(size, 1, 10));
    }

    [Fact]
    public async Task EqualPaddingsShareABatchAndOthersDoNot()
    {
        await HoldWorker();
        byte[] ciphertext = _platform.Encrypt([5], RSAEncryptionPadding.OaepSHA1);
        Task<byte[]> Decrypt(ReadOnlySpan<byte> label) => _engine.DecryptAsync(_key, ciphertext, new OaepPadding(HashAlgorithmName.SHA1, label: label));
        Task<byte[]> first = Decrypt([]), labelled = Decrypt([1]), second = Decrypt([]), cut = _engine.DecryptAsync(_key, [1], RSAEncryptionPadding.OaepSHA1);
        Array.Clear(ciphertext); // The call has taken its copy.
        _released.SetResult();
        Assert.Equal([[5], [5]], await Task.WhenAll(first, second));
        Assert.Equal((await Assert.ThrowsAsync<CryptographicException>(() => labelled)).Message, (await Assert.ThrowsAsync<CryptographicException>(() => cut)).Message);
        Assert.Equal([1, 3, 1], _batchSizes);
    }

    [Fact]
    public async Task CancelledRequestsEndAtOnceAndAreNotComputed()
    {
        await HoldWorker();
        using CancellationTokenSource source = new();
        Task<byte[]> kept = Sign(1);
        Task<byte[]>[] cancelled = [.. Enumerable.Range(0, 15).Select(i => Sign(i, source.Token))]; // Some wait for room.
        await source.CancelAsync();
        foreach (Task<byte[]> task in cancelled.Append(Sign(0, source.Token)))
            Assert.Equal(source.Token, (await Assert.ThrowsAnyAsync<OperationCanceledException>(() => task)).CancellationToken);
        _released.SetResult();
        Assert.Equal(Expected(1), await kept);
        Assert.Equal([1, 1], _batchSizes);
    }

    [Theory, InlineData(true), InlineData(false)]
    public async Task DisposalFinishesTheRunningBatchAndFailsTheRest(bool ofEngine)
    {
        Task<byte[]> running = await HoldWorker();
        Task<byte[]>[] waiting = [.. Enumerable.Range(0, 15).Select(i => Sign(i))];
        (ofEngine ? (IDisposable)_engine : _key).Dispose();
        Assert.Throws<ObjectDisposedException>(() => { _ = Sign(0); });
        _released.SetResult();
        Assert.Equal(Expected(0), await running);
        foreach (Task<byte[]> task in waiting)
            await Assert.ThrowsAsync<ObjectDisposedException>(() => task);
    }

    [Fact]
    public async Task FailedBatchDoesNotStopTheService()
    {
        _released.SetResult();
        _backend.After = () => throw new IOException("The card is lost.");
        await Assert.ThrowsAsync<IOException>(() => Sign(1));
        _backend.After = () => { };
        Assert.Equal(Expected(2), await Sign(2));
    }

    [Fact]
    public async Task MetricsArePublished()
    {
        ConcurrentDictionary<string, bool> seen = [];
        using MeterListener listener = new() { InstrumentPublished = (instrument, self) => self.EnableMeasurementEvents(instrument) };
        void Watch<T>() where T : struct =>
            listener.SetMeasurementEventCallback<T>((instrument, _, _, _) => seen[$"{instrument.Meter.Name}/{instrument.Name}"] = true);
        Watch<int>();
        Watch<long>();
        Watch<double>();
        listener.Start();
        _released.SetResult();
        await Sign(1);
        Assert.Superset(
            new HashSet<string> { "GpuRsa/gpursa.operations", "GpuRsa/gpursa.batch.size", "GpuRsa/gpursa.requests.queued", "GpuRsa/gpursa.request.duration" },
            seen.Keys.ToHashSet());
    }

    private async Task<Task<byte[]>> HoldWorker()
    {
        Task<byte[]> first = Sign(0);
        await _entered.Task;
        return first;
    }

    private Task<byte[]> Sign(int message, CancellationToken cancellation = default) =>
        _engine.SignAsync(_key, [(byte)message], HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1, cancellation);

    private byte[] Expected(int message) => _platform.SignData([(byte)message], HashAlgorithmName.SHA256, RSASignaturePadding.Pkcs1);
}
