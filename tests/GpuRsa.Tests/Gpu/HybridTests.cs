using System.Collections.Concurrent;
using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Hybrid;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Engine;
using GpuRsa.Tests.Keys;
using Microsoft.Extensions.Time.Testing;

namespace GpuRsa.Tests.Gpu;

/// <summary>The hybrid over an emulated card, under several keys. By its clock only the CPU takes any time.</summary>
public sealed class HybridTests : IDisposable
{
    private readonly KeyedRows _rows = new(TenantKeys.Parameters(512, 3), WorkKind.Public, runs: [1, 2]);
    private readonly FakeTimeProvider _clock = new();
    private readonly MeddledCard _card = new(new EmulatedCard());
    private readonly ConcurrentQueue<GpuException> _reported = [];
    private readonly HybridBackend _hybrid;
    private Action _finding = () => { };
    private Action _afterCpuCall = () => { };
    private TimeSpan _cpuCall = TimeSpan.FromSeconds(2);
    private int _cpuRows;

    public HybridTests()
    {
        WatchedBackend cpu = new()
        {
            Before = job => _cpuRows += job.Count,
            After = () =>
            {
                _clock.Advance(_cpuCall);
                _afterCpuCall();
            },
        };
        _hybrid = new(cpu, FindCards, _clock, cause =>
        {
            _reported.Enqueue(cause);
            throw new InvalidOperationException("A listener that throws must cost no batch.");
        });
    }

    public void Dispose()
    {
        _hybrid.Dispose();
        _rows.Dispose();
    }

    [Fact]
    public void BriefBatchesNeverTouchTheGpu()
    {
        _cpuCall = TimeSpan.FromMilliseconds(1);
        _finding = () => throw new GpuException(GpuProblem.NoDriver, "none");
        for (int call = 0; call < 20; call++)
            RowsOnCpu(_rows);
        Assert.Empty(_reported);
    }

    [Fact]
    public void OnceWorkHasRepaidItsStartTheGpuTakesTheBatch()
    {
        StartGpu(_rows);
        Assert.Equal(0, RowsOnCpu(_rows));
        Assert.Empty(_reported);
    }

    [Fact]
    public void TheGpuTakesOverInTheMiddleOfALongBatch()
    {
        // The first portion measures the CPU, and the GPU starts during the second.
        int twoPortions = 2 * 16 * _hybrid.Threads;
        using KeyedRows rows = new(TenantKeys.Parameters(512, 3), WorkKind.Public, runs: [1, twoPortions, 2]);
        _afterCpuCall = () => _hybrid.Starting.Wait();
        Assert.Equal(twoPortions, RowsOnCpu(rows));
    }

    [Theory, InlineData(0.4, false), InlineData(0.6, true)]
    public void DemandIsHeavyPastHalfTheCpuAndFades(double share, bool isHeavy)
    {
        Demand demand = new(_clock);
        bool Add(double cpuSeconds, double afterSeconds)
        {
            _clock.Advance(TimeSpan.FromSeconds(afterSeconds));
            return demand.Add(cpuSeconds);
        }

        Assert.Equal(isHeavy, Enumerable.Range(0, 2000).Select(_ => Add(share * 0.001, 0.001)).ToArray()[^1]);
        Assert.False(Add(0.001, afterSeconds: 1));
    }

    [Theory, InlineData(true, 0), InlineData(false, 3)]
    public void UnderHeavyDemandASliceOfTheQueueSparesTheCpuThoughThatIsQuicker(bool isFromQueue, int cpuRows)
    {
        // The CPU takes 2 s for these three rows. The GPU takes 10 s, and no longer for a large batch.
        StartGpu(_rows);
        _card.BeforeCommand = name => _clock.Advance(TimeSpan.FromSeconds(name == nameof(CardStream.Wait) ? 10 : 0));
        for (int call = 0; call < 8; call++)
            RowsOnCpu(_rows);
        Assert.Equal(3, RowsOnCpu(_rows));

        // The second call runs within the first, as if on another of the queue's threads.
        Work second = new(_rows.Work.Keys) { IsFromQueue = isFromQueue };
        int seen = -1;
        _hybrid.Run(_rows.Work, _rows.Job.Again(3, filling: () =>
        {
            _cpuRows = 0;
            _hybrid.AssertComputes(second, _rows.Job);
            seen = _cpuRows;
        }), default);
        Assert.Equal(cpuRows, seen);
    }

    [Fact]
    public void WithNoGpuTheCpuWorksAndTheCallerHearsWhyOnce()
    {
        _finding = () => throw new GpuException(GpuProblem.NoDriver, "none");
        StartGpu(_rows);
        _clock.Advance(100 * Outage.RetryAfter);
        StartGpu(_rows);
        Assert.Equal(GpuProblem.NoDriver, Assert.Single(_reported).Problem);
    }

    [Fact]
    public void ACardThatIsBusyAtFirstIsTriedAgainLater()
    {
        _card.BeforeCommand = _ => throw new GpuException(GpuProblem.DeviceError, "busy") { IsTemporary = true };
        StartGpu(_rows);
        _card.BeforeCommand = _ => { };
        StartGpu(_rows);
        Assert.Empty(_card.Streams);

        _clock.Advance(Outage.RetryAfter);
        Assert.Equal(_rows.Job.Count, RowsOnCpu(_rows));
        Assert.Equal(0, RowsOnCpu(_rows));
        Assert.Single(_reported);
    }

    [Theory, InlineData(false), InlineData(true)]
    public void TheCpuFinishesWhatAFailingGpuLeavesUnderTheRightKeys(bool isTemporary)
    {
        // The second chunk starts within a run, and is lost.
        using KeyedRows rows = new(TenantKeys.Parameters(512, 3), WorkKind.Public, runs: [1, 16, 1, 1]);
        StartGpu(rows);
        GpuException cause = new(GpuProblem.DeviceError, "lost") { IsTemporary = isTemporary };
        int waits = 0;
        _card.BeforeCommand = name => _ = name == nameof(CardStream.Wait) && ++waits == 2 ? throw cause : 0;
        Assert.Equal(3, RowsOnCpu(rows));
        Assert.Same(cause, Assert.Single(_reported));

        Assert.Equal(rows.Job.Count, RowsOnCpu(rows));
        _clock.Advance(Outage.RetryAfter);
        Assert.Equal(isTemporary ? 0 : rows.Job.Count, RowsOnCpu(rows));
    }

    [Fact]
    public void TheCpuRecomputesARowThatFailsItsCheckOnTheGpu()
    {
        using KeyedRows rows = new(TenantKeys.Parameters(512, 3), WorkKind.Private, runs: [1]);
        StartGpu(rows);
        _card.BeforeLaunch = (stream, launch) =>
        {
            if (launch.Arguments is PublicArguments check)
                stream.Flip(check.Values.Offset, bit: 0);
        };
        Assert.Equal(1, RowsOnCpu(rows));
        Assert.Contains("failed its check", Assert.Single(_reported).Message, StringComparison.Ordinal);
    }

    [Fact]
    public void AKeyWithACompositePrimeFailsItsOwnRowAndCostsNoCard()
    {
        using KeyedRows rows = new(TenantKeys.Parameters(512, 3), WorkKind.Private, runs: [1]);
        StartGpu(rows);
        RSAParameters sound = TenantKeys.Parameters(512, 3)[0];
        BigInteger composite = TestKeys.Number(sound.P) + 6;
        Assert.NotEqual(1, BigInteger.ModPow(2, composite - 1, composite));
        RSAParameters unsound = TestKeys.FromPrimes(composite, TestKeys.Number(sound.Q), 3);
        using RsaPrivateKey bad = RsaPrivateKey.FromParameters(unsound);

        RowJob job = RowJob.Of([(12345, 0)], length: 64);
        _hybrid.Run(new(bad.Numbers), job, default);
        Assert.Equal([0], job.Failed);
        Assert.Empty(_reported);
        Assert.Equal(0, RowsOnCpu(rows));
    }

    [Fact]
    public async Task TheListenerMayDisposeOfTheBackEnd()
    {
        TaskCompletionSource returned = new(), disposed = new();
        WatchedBackend cpu = new() { After = () => _clock.Advance(_cpuCall) };
        HybridBackend? hybrid = null;
        hybrid = new(cpu, () => throw new GpuException(GpuProblem.NoDriver, "none"), _clock, _ =>
        {
            returned.Task.Wait();
            hybrid.Dispose();
            disposed.SetResult();
        });
        hybrid.AssertComputes(_rows.Work, _rows.Job);
        hybrid.AssertComputes(_rows.Work, _rows.Job);
        returned.SetResult();
        await disposed.Task.WaitAsync(TimeSpan.FromMinutes(1));
        Assert.True(cpu.IsDisposed);
    }

    private Card[] FindCards()
    {
        _finding();
        return [_card];
    }

    /// <summary>The first call measures the CPU, and the second finds the start repaid.</summary>
    private void StartGpu(KeyedRows rows)
    {
        RowsOnCpu(rows);
        RowsOnCpu(rows);
    }

    private int RowsOnCpu(KeyedRows rows)
    {
        _cpuRows = 0;
        _hybrid.AssertComputes(rows.Work, rows.Job);
        _hybrid.Starting.Wait();
        return _cpuRows;
    }
}
