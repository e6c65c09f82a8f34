using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Plans;
using GpuRsa.Tests.Backends;
using Microsoft.Extensions.Time.Testing;

namespace GpuRsa.Tests.Gpu;

/// <summary>Three emulated cards under one engine, of which some are busy or break.</summary>
public sealed class SeveralCardsTests : IDisposable
{
    private static readonly Work Work = new(new PowerShape(4, 32, 32, ExponentBits: 2));
    private static readonly RowJob Job =
        RowJob.Of(Work.Powers,
            Enumerable.Range(2, 40).Select(i => ((BigInteger)i, (BigInteger)3, (BigInteger)uint.MaxValue - 2 * i)));

    private readonly MeddledCard[] _cards = [new(new EmulatedCard()), new(new EmulatedCard()), new(new EmulatedCard())];
    private readonly GpuException _busy = new(GpuProblem.DeviceError, "busy") { IsTemporary = true };
    private readonly FakeTimeProvider _clock = new();
    private readonly List<GpuException> _reported = [];
    private readonly GpuBackend _backend;

    public SeveralCardsTests() => _backend = new(_cards, threads: 1, only: [new ChainShape(4, 1)], _clock, Report);

    public void Dispose() => _backend.Dispose();

    [Fact]
    public void TheyShareABatch()
    {
        _backend.Prepare(Work, Job.Count);

        // No card gets past its first chunk until each has one.
        using CountdownEvent started = new(_cards.Length);
        foreach (MeddledCard card in _cards)
        {
            card.BeforeLaunch = (_, _) =>
            {
                card.BeforeLaunch = (_, _) => { };
                started.Signal();
                Assert.True(started.Wait(TimeSpan.FromMinutes(1)), "A card got no rows.");
            };
        }
        _backend.AssertComputes(Work, Job);
        Assert.True(started.IsSet);
    }

    [Theory, InlineData("Reserve"), InlineData("Launch"), InlineData("Wait")]
    public void TheOthersTakeTheRowsOfACardThatBreaks(string command)
    {
        _backend.Prepare(Work, rows: 1);
        GpuException lost = new(GpuProblem.DeviceError, "lost");
        _cards[0].BeforeCommand = name => _ = name == command ? throw lost : 0;
        _backend.AssertComputes(Work, Job.Again(1));
        Assert.Same(lost, Assert.Single(_reported));

        _cards[0].BeforeCommand = _ => Assert.Fail("A broken card was used again.");
        _clock.Advance(100 * Outage.RetryAfter);
        _backend.AssertComputes(Work, Job.Again(9));
    }

    [Fact]
    public void ACardThatBreaksInOnePassGetsNoneOfTheNext()
    {
        Pass PassFor(int row) => Assert.Single(_backend.Plan(Work, new Runs([new(Key: 0, First: row, Count: 1)])));
        Pass[] passes = [PassFor(0), PassFor(1)];
        int commands = 0;
        _cards[0].BeforeCommand = _ => throw new GpuException(GpuProblem.DeviceError, $"lost at {++commands}");

        RowJob job = Job.Again(2);
        _backend.Run(Work, passes, job, TestContext.Current.CancellationToken);
        job.AssertAllRight();
        Assert.Equal(1, commands);
    }

    [Fact]
    public void ABusyCardIsLeftAloneForAWhileAndThenUsed()
    {
        _cards[0].BeforeCommand = _ => throw _busy;
        _backend.Open();
        int commands = 0;
        _cards[0].BeforeCommand = _ => commands++;
        _backend.AssertComputes(Work, Job.Again(1));
        Assert.Equal(0, commands);

        _clock.Advance(Outage.RetryAfter);
        _backend.AssertComputes(Work, Job.Again(1));
        Assert.NotEqual(0, commands);
    }

    [Fact]
    public void ABrokenCardStaysSetAsideThoughItIsLaterOnlyBusy()
    {
        _cards[0].BeforeCommand = _ => throw new GpuException(GpuProblem.DeviceError, "wrong");
        _backend.Open();
        _cards[0].BeforeCommand = _ => throw _busy;
        _backend.Open();

        _cards[0].BeforeCommand = _ => Assert.Fail("A broken card was used again.");
        _clock.Advance(Outage.RetryAfter);
        _backend.AssertComputes(Work, Job.Again(1));
    }

    [Fact]
    public void ACallFailsOnlyWhenEveryCardHasAndTheNextTriesThemAgain()
    {
        Array.ForEach(_cards, card => card.BeforeCommand = _ => throw _busy);
        Assert.Same(_busy, Assert.Throws<GpuException>(_backend.Open));
        Assert.Same(_busy, Assert.Throws<GpuException>(() => _backend.Run(Work, Job.Again(1), default)));
        Assert.Equal(_cards.Length, _reported.Count);

        _cards[^1].BeforeCommand = _ => { };
        _backend.AssertComputes(Work, Job.Again(1));
    }

    [Fact]
    public void ACardThatIsSetAsideTakesOverNothingThatTheCpuCould()
    {
        ChainShape shape = new(4, 1);
        using GpuBackend backend = new(_cards[..2], threads: 1, only: [shape], _clock) { HasFallback = true };
        _cards[0].BeforeCommand = _ => throw new GpuException(GpuProblem.DeviceError, "wrong");
        backend.Open();
        _cards[0].BeforeCommand = _ => Assert.Fail("A broken card was used again.");
        _cards[1].BeforeCommand = _ => throw _busy;
        Assert.Throws<GpuException>(() => backend.Run(Work, Job.Again(1), default));
    }

    private void Report(GpuException cause)
    {
        lock (_reported)
            _reported.Add(cause);
    }
}
