using System.Collections.Concurrent;
using System.Security.Cryptography;
using GpuRsa.Engine.Jobs;
using GpuRsa.Engine.Operations;
using GpuRsa.Engine.Serving;
using GpuRsa.Tests.Keys;
using Microsoft.Extensions.Time.Testing;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

/// <summary>Each test holds the one worker inside its first batch, so that what queues behind it is known.</summary>
public sealed class RequestQueueTests : IDisposable
{
    private readonly RsaPrivateKey _key = TestKeys.Create(768);
    private readonly RSA _platform = TestKeys.Platform(768);
    private readonly TaskCompletionSource _entered = new(TaskCreationOptions.RunContinuationsAsynchronously);
    private readonly TaskCompletionSource _released = new();
    private readonly List<int> _batchSizes = [];
    private readonly WatchedBackend _backend = new();
    private readonly FakeTimeProvider _time = new();
    private readonly RsaEngine _engine;

    public RequestQueueTests()
    {
        _backend.Before = job =>
        {
            _batchSizes.Add(job.Count);
            _entered.TrySetResult();
            _released.Task.Wait();
            _time.Advance(TimeSpan.FromMilliseconds(1));
        };
        _engine = new(_backend, TestEngines.Options with { MaxQueuedRequests = 10 }, _time);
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
        Assert.Equal([1, 8, 10, 7], _batchSizes); // The limit starts at one set of lanes.
    }

    [Fact]
    public async Task DifferentPaddingsShareABatchAndEachKeepsItsOwn()
    {
        await HoldWorker();
        byte[] ciphertext = _platform.Encrypt([5], RSAEncryptionPadding.OaepSHA1);
        Task<byte[]> Decrypt(ReadOnlySpan<byte> label) =>
            _engine.DecryptAsync(_key, ciphertext, new OaepPadding(HashAlgorithmName.SHA1, label: label));
        Task<byte[]> first = Decrypt([]);
        Task<byte[]> labelled = Decrypt([1]);
        Task<byte[]> second = Decrypt([]);
        Task<byte[]> cut = _engine.DecryptAsync(_key, [1], RSAEncryptionPadding.OaepSHA1);
        Array.Clear(ciphertext); // The call has taken its copy.
        _released.SetResult();
        Assert.Equal([[5], [5]], await Task.WhenAll(first, second));
        Exception badPadding = await Assert.ThrowsAsync<CryptographicException>(() => labelled);
        Exception badLength = await Assert.ThrowsAsync<CryptographicException>(() => cut);
        Assert.Equal(badPadding.Message, badLength.Message);
        Assert.Equal([1, 3], _batchSizes);
    }

    [Fact]
    public async Task CancelledRequestsEndAtOnceAndAreNotComputed()
    {
        await HoldWorker();
        using CancellationTokenSource source = new();
        Task<byte[]> kept = Sign(1);
        Task<byte[]>[] cancelled = [.. Enumerable.Range(0, 15).Select(i => Sign(i, source.Token))];
        await source.CancelAsync();
        foreach (Task<byte[]> task in cancelled.Append(Sign(0, source.Token)))
            Assert.Equal(source.Token, (await Assert.ThrowsAsync<TaskCanceledException>(() => task)).CancellationToken);
        _released.SetResult();
        Assert.Equal(Expected(1), await kept);
        Assert.Equal([1, 1], _batchSizes);
    }

    [Fact]
    public async Task DisposingOfTheEngineFinishesTheRunningBatchAndFailsTheRest()
    {
        Task<byte[]> running = await HoldWorker();
        Task<byte[]>[] waiting = [.. Enumerable.Range(0, 15).Select(i => Sign(i))];
        _engine.Dispose();
        Assert.Throws<ObjectDisposedException>(() => { _ = Sign(0); });
        foreach (Task<byte[]> task in waiting)
            await Assert.ThrowsAsync<ObjectDisposedException>(() => task);
        Assert.False(_backend.IsDisposed);
        _released.SetResult();
        Assert.Equal(Expected(0), await running);
        Assert.True(_backend.IsDisposed);
    }

    [Fact]
    public async Task ARetiredKeyAnswersWhatWasAcceptedAndIsThenWiped()
    {
        Task<byte[]>[] tasks = [await HoldWorker(), .. Enumerable.Range(1, 15).Select(i => Sign(i))];
        _key.Dispose();
        Assert.Throws<ObjectDisposedException>(() => { _ = Sign(0); });
        Assert.True(_key.Numbers.P.ContainsAnyExcept((byte)0));
        _released.SetResult();
        Assert.Equal(Enumerable.Range(0, 16).Select(Expected), await Task.WhenAll(tasks));
        Assert.False(_key.Numbers.P.ContainsAnyExcept((byte)0));
        Assert.Empty(_key.Numbers.Tables.Entries);
    }

    [Fact]
    public async Task ABatchIsCutIntoSlicesThatItSharesAndOutlivesItsInputs()
    {
        await HoldWorker();
        RsaBatch messages = Messages(25);
        Task<RsaBatch> batch = _engine.SignAsync(_key, messages, Sha256, Pkcs1);
        Task<byte[]> single = Sign(99);
        messages.Dispose();
        _released.SetResult();
        Assert.Equal(Enumerable.Range(0, 25).Select(Expected), (await batch).Take());
        Assert.Equal(Expected(99), await single);
        Assert.Equal([1, 8, 10, 8], _batchSizes);
        Assert.False(messages.Results.Slots.ContainsAnyExcept((byte)0));
    }

    [Theory, InlineData(true), InlineData(false)]
    public async Task ABatchThatIsCancelledOrFailsStopsAfterItsRunningSlice(bool isCancelled)
    {
        using CancellationTokenSource source = new();
        using RsaBatch messages = Messages(200);
        Task<RsaBatch> batch = _engine.SignAsync(_key, messages, Sha256, Pkcs1, source.Token);
        await _entered.Task;
        if (isCancelled)
            await source.CancelAsync();
        else
            _backend.After = () => _ = _batchSizes.Count == 1 ? throw new IOException("The card is lost.") : 0;
        _released.SetResult();
        Assert.Equal(Expected(1), await Sign(1));
        Type expected = isCancelled ? typeof(TaskCanceledException) : typeof(IOException);
        Assert.IsType(expected, await Record.ExceptionAsync(() => batch));
        Assert.Equal([8, 1], _batchSizes);
    }

    [Fact]
    public async Task ACancelledBatchIsLetGoAtOnceAndNotWhenItsTurnComes()
    {
        await HoldWorker();
        using CancellationTokenSource source = new();
        RsaPrivateKey key = TestKeys.Create(768);
        RsaBatch messages = Messages(20);
        Task batch = _engine.SignAsync(key, messages, Sha256, Pkcs1, source.Token);
        key.Dispose();
        messages.Dispose();
        Assert.True(messages.Results.Slots.ContainsAnyExcept((byte)0));
        await source.CancelAsync();
        Assert.True(batch.IsCanceled);
        Assert.False(messages.Results.Slots.ContainsAnyExcept((byte)0) || key.Numbers.P.ContainsAnyExcept((byte)0));
    }

    [Fact]
    public void WhatARunningSliceGivesACancelledRequestIsWiped()
    {
        using CancellationTokenSource source = new();
        (BatchRequest<RsaBatch> request, RsaBatch results) = StartRequest(count: 3, source.Token);
        Assert.True(request.TryTake(2));
        source.Cancel();
        Assert.True(request.Task.IsCanceled);

        results.Results.Slots.Fill(7); // The slice is still writing.
        request.Settle(2, failure: null);
        Assert.False(results.Results.Slots.ContainsAnyExcept((byte)0));
    }

    // A backlog that miscounts never looks empty, and its worker then spins for ever.
    [Fact]
    public void ABacklogIsEmptyOnceItHasDroppedACancelledRequestLongerThanASlice()
    {
        using CancellationTokenSource source = new();
        (BatchRequest<RsaBatch> request, _) = StartRequest(count: 20, source.Token);
        Backlog backlog = new(new SliceLimit(request.Key.Size, least: 8, most: 8));
        backlog.Add(request);
        source.Cancel();
        Assert.Equal(0, backlog.Take(most: 8).Count);
        Assert.True(backlog.IsEmpty);
    }

    [Fact]
    public async Task ManyCallersOfAsRsaShareABatchAndALoneOneKeepsItsThread()
    {
        using RsaEngine engine = new(_backend, TestEngines.Options, _time) { MostLoneCallers = 1 };
        using RSA rsa = engine.AsRSA(_key);
        ConcurrentQueue<string?> threads = [];
        _backend.After = () => threads.Enqueue(Thread.CurrentThread.Name);
        (Thread Thread, byte[][] Signature) Start(int message)
        {
            byte[][] signature = new byte[1][];
            Thread thread = new(() => signature[0] = rsa.SignData([(byte)message], Sha256, Pkcs1));
            thread.Name = $"caller {message}";
            thread.Start();
            SpinWait.SpinUntil(() =>
                thread.ThreadState.HasFlag(ThreadState.WaitSleepJoin) && _batchSizes.Count >= Math.Min(message + 1, 2));
            return (thread, signature);
        }

        (Thread Thread, byte[][] Signature)[] callers = [.. Enumerable.Range(0, 8).Select(Start)];
        callers[5].Thread.Interrupt(); // The queue still holds its spans, so it must go on waiting.
        _released.SetResult();
        await Task.Run(() => Array.ForEach(callers, caller => caller.Thread.Join()));
        Assert.Equal(Enumerable.Range(0, 8).Select(Expected), callers.Select(caller => caller.Signature[0]));
        Assert.Equal(["caller 0"], threads.Where(name => name != "GpuRsa requests"));
        Assert.InRange(_batchSizes.Max(), 2, 6);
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
    public async Task ARequestThatComesAsTheOnlyWorkerRetiresIsAnswered()
    {
        _released.SetResult();
        TaskCompletionSource<Task<byte[]>> late = new(TaskCreationOptions.RunContinuationsAsynchronously);
        RequestQueue? queue = null;
        Task<byte[]> Submit() => queue!.Submit(new SignRequest(_key.Numbers, Operation.Raw, new byte[96]), default);
        queue = new(_backend, _engine.Lifetime, mostInSlice: 10, _time)
        {
            // The worker's wait has run out, but it is still counted, so the request starts no other.
            TryAwaitArrival = _ =>
            {
                if (!late.Task.IsCompleted)
                    late.SetResult(Submit());
                return false;
            },
        };
        await Submit();
        Assert.Equal(new byte[96], await (await late.Task).WaitAsync(TimeSpan.FromMinutes(1)));
    }

    private static RsaBatch Messages(int count) =>
        RsaBatch.From([.. Enumerable.Range(0, count).Select(i => (byte)i)], itemLength: 1);

    /// <summary>A request that is in no queue, so that the test can play the worker.</summary>
    private (BatchRequest<RsaBatch> Request, RsaBatch Results) StartRequest(int count, CancellationToken cancellation)
    {
        RsaBatch results = Operation.Raw.NewResults(_key.PublicKey, count);
        Call call = new(Operation.Raw, Messages(count), results);
        BatchRequest<RsaBatch> request = new(_key.Numbers, call, inputs: null, results);
        Assert.True(request.TryStart(cancellation));
        return (request, results);
    }

    private async Task<Task<byte[]>> HoldWorker()
    {
        Task<byte[]> first = Sign(0);
        await _entered.Task;
        return first;
    }

    private Task<byte[]> Sign(int message, CancellationToken cancellation = default) =>
        _engine.SignAsync(_key, [(byte)message], Sha256, Pkcs1, cancellation);

    private byte[] Expected(int message) => _platform.SignData([(byte)message], Sha256, Pkcs1);
}
