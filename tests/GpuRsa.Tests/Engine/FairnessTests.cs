using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Engine.Serving;
using GpuRsa.Tests.Keys;
using Microsoft.Extensions.Time.Testing;

namespace GpuRsa.Tests.Engine;

/// <summary>
/// The queue over a back end that computes nothing, and only moves a clock by what its rows would cost.
/// </summary>
public sealed class FairnessTests : IDisposable
{
    private readonly FakeTimeProvider _time = new();
    private readonly PacedBackend _backend;
    private readonly RsaEngine _engine;
    private readonly RsaPrivateKey _quiet = TestKeys.Create(2048);

    public FairnessTests()
    {
        _backend = new(_time);
        _engine = new(_backend, TestEngines.Options, _time);
    }

    public void Dispose()
    {
        _engine.Dispose();
        _quiet.Dispose();
    }

    [Theory]
    [InlineData(2048, 1, 100_000)] // More than the queue takes in at once.
    [InlineData(4096, 1, 5000)]
    [InlineData(2048, 1000, 5000)]
    [InlineData(2048, 5000, 5000)]
    public async Task AQuietKeyIsAnsweredWithin250MillisecondsBehindABurst(int bits, int keyCount, int requests)
    {
        WorkKey[] loud = Copies(bits, keyCount);
        (DateTimeOffset asked, DateTimeOffset answered) = (default, default);
        TaskCompletionSource<Task> quiet = new(TaskCreationOptions.RunContinuationsAsynchronously);
        int slices = 0;
        _backend.Before = work =>
        {
            if (++slices == 1)
            {
                for (int i = 0; i < requests; i++)
                    _ = Sign(loud[i % keyCount]);
            }
            if (slices == 5) // The worst moment: a slice of the full length has just started.
            {
                asked = _time.GetUtcNow();
                quiet.SetResult(Task.WhenAll(Sign(_quiet.Numbers), Sign(_quiet.Numbers)));
                Array.ForEach(Copies(2048, 20), later => Sign(later));
            }
        };
        _backend.After = work => answered = KeysOf(work).Contains(_quiet.Numbers) ? _time.GetUtcNow() : answered;

        _ = Sign(loud[0]);
        await await quiet.Task;
        Assert.InRange((answered - asked).TotalMilliseconds, 1, 250);
    }

    [Fact]
    public async Task BusyKeysGetEqualSharesOfEachSliceInOneRunEach()
    {
        WorkKey[] keys = Copies(2048, 4);
        List<int[]> runs = [];
        TaskCompletionSource<Task> all = new(TaskCreationOptions.RunContinuationsAsynchronously);
        _backend.Before = work =>
        {
            if (runs.Count == 0)
                all.SetResult(Task.WhenAll([.. keys.SelectMany(key => Enumerable.Repeat(key, 500)).Select(Sign)]));
            int RowsIn(int run) => work.Keys.End(run) - work.Keys.Start(run);
            runs.Add([.. Enumerable.Range(0, work.Keys.Count).Select(RowsIn)]);
        };
        _ = Sign(keys[0]);
        await await all.Task;
        Assert.All(runs[4..8], slice => Assert.Equal([25, 25, 25, 25], slice)); // 50 ms at 0.5 ms a row.
    }

    [Fact]
    public void ASlicesLimitFollowsTheTimeThatSlicesTake()
    {
        SliceLimit limit = new(new(WorkKind.Private, 2048, 1024, 17), least: 16, most: 65_536);
        int After(int items, double milliseconds)
        {
            limit.Record(items, TimeSpan.FromMilliseconds(milliseconds));
            return limit.Items;
        }

        Assert.Equal(128, After(16, 0)); // Growth is bounded, even by a clock that stands still.
        Assert.Equal(640, After(128, 10));
        Assert.Equal(640, After(1, 3));
        Assert.Equal(65_536, After(60_000, 20));
        Assert.Equal(1500, After(60_000, 2000)); // The GPU is lost.
        Assert.Equal(16, After(16, 500));
    }

    private static WorkKey[] Copies(int bits, int count)
    {
        RSAParameters parameters = TestKeys.Parameters(bits);
        RsaPublicKey key = RsaPublicKey.FromParameters(parameters);
        return [.. Enumerable.Range(0, count).Select(_ => new WorkKey(key, new(key, parameters, bits / 2)))];
    }

    private static IEnumerable<WorkKey> KeysOf(Work work) =>
        Enumerable.Range(0, work.Keys.Count).Select(run => work.Keys[run]);

    private Task<byte[]> Sign(WorkKey key) =>
        _engine.Submit(key, GpuRsa.Engine.Operations.Operation.Raw, new byte[key.Public.BlockSize], default);

    /// <summary>As fast as one core: 0.5 ms for a row of 2048 bits, and eight times that for one of 4096.</summary>
    private sealed class PacedBackend(FakeTimeProvider time) : RsaBackend
    {
        public Action<Work> Before { get; set; } = _ => { };

        public Action<Work> After { get; set; } = _ => { };

        public override string Description => "paced";

        public override int Threads => 1;

        public override void Run(Work work, IRowJob job, CancellationToken cancellation)
        {
            Before(work);
            byte[] rows = new byte[job.Count * work.InputLength];
            job.Fill(0, rows);
            job.Drain(0, rows, [.. Enumerable.Repeat(true, job.Count)]);
            time.Advance(TimeSpan.FromMilliseconds(0.5 * job.Count * Math.Pow(work.Size.ModulusBits / 2048.0, 3)));
            After(work);
        }

        public override void Dispose() { }
    }
}
