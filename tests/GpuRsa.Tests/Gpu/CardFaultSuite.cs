using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Plans;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Gpu;

public sealed class EmulatedFaults()
    : CardFaultSuite(new EmulatedCard(), 512, [new ChainShape(8, 1), new ChainShape(16, 1)], flips: 1);

public sealed class RealGpuChainFaults() : CardFaultSuite(RealGpu.Card, 2048, Planning.ShapesOf("Chains"), flips: 6);

public sealed class RealGpuDoubleFaults() : CardFaultSuite(RealGpu.Card, 2048, Planning.ShapesOf("Doubles"), flips: 6);

public sealed class RealGpuTensorFaults() : CardFaultSuite(RealGpu.Card, 2048, Planning.ShapesOf("Tensor"), flips: 6);

/// <summary>
/// Bits flip in a card's memory, or its commands fail, under a chunk of two items with different keys. No wrong result
/// comes out, a fault fails only its own item, and nothing is left behind.
/// </summary>
public abstract class CardFaultSuite : IDisposable
{
    private readonly MeddledCard _card;
    private readonly GpuBackend _backend;
    private readonly KeyedRows _rows;
    private readonly Plan _plan;
    private readonly Random _random = new(7);
    private readonly int _bits, _flips;

    private protected CardFaultSuite(Card card, int bits, Shape[] shapes, int flips)
    {
        Assert.SkipUnless(shapes.Any(shape => shape.Suits(card.Traits)), $"{card.Name} does not get these kernels.");
        (_card, _bits, _flips) = (new(card), bits, flips);
        _rows = new(TenantKeys.Parameters(bits, 65537, 65521), WorkKind.Private, runs: [1, 1]);
        _backend = new([_card], threads: 1, shapes);
        _plan = card.Traits.PlanFor(_rows.Work, rows: 2, shapes);
    }

    public void Dispose()
    {
        _backend.Dispose();
        _rows.Dispose();
        GC.SuppressFinalize(this);
    }

    [Theory, InlineData(0), InlineData(1)]
    public void AFlipInTheReducedInputFailsTheItem(int half)
    {
        Launch previous = default;
        AssertCaught(launch =>
        {
            Region? reduced = previous is { Arguments: MixArguments reduction, Halves: 2 }
                ? reduction.Result.Half(half)
                : null;
            previous = launch;
            return reduced;
        });
    }

    [Theory, InlineData(0), InlineData(1)]
    public void AFlipInOneHalfFailsTheItem(int half) =>
        AssertCaught(launch => launch.Arguments is RecombineArguments both ? half == 0 ? both.ModP : both.ModQ : null);

    [Fact]
    public void AFlipInTheRecombinedResultFailsTheItem() =>
        AssertCaught(launch => launch.Arguments is PublicArguments check ? check.Values : null);

    /// <summary>The card has passed the result, and so has not wiped it. The host must.</summary>
    [Fact]
    public void AFlipInAVerdictWithholdsTheResult()
    {
        _backend.Prepare(_rows.Work, rows: 2);
        Launch previous = default;
        _card.BeforeLaunch = (stream, launch) =>
        {
            if (previous.Arguments is PublicArguments check)
                stream.Flip(check.Verdicts / sizeof(uint), bit: 0);
            previous = launch;
        };
        RowJob job = Run();
        Assert.Equal([0], job.Failed);
        Assert.Empty(job.Wrong);
    }

    [Fact]
    public void AFlipInAKeyOrItsTablesFailsOnlyThatKeysItem()
    {
        AssertCaught(launch =>
            launch is { Arguments: ScaleArguments primes, Halves: 2 } ? ForItems(primes.Modulus.Half(1)) : null);
        AssertCaught(launch => launch.Arguments is WeightArguments weights ? ForItems(weights.InverseQ) : null);
        AssertCaught(launch => launch is { Arguments: MixArguments reduction, Halves: 2 } ? reduction.BFactor : null);
        AssertCaught(launch => launch.Arguments is RecombineArguments recombination ? recombination.Weight : null);
        AssertCaught(launch => launch.Arguments is PublicArguments check ? check.Modulus : null);
        AssertCaught(launch => launch.Arguments is PublicArguments check ? check.RSquared : null);
    }

    [Fact]
    public void NoFlipAnywhereInTheKeysGivesAWrongResult()
    {
        Run().AssertAllRight();
        Region keys = _plan.Write(_plan.Share + 1).Keys;
        for (int i = 0; i < 2 * _flips * _flips; i++)
            Assert.Empty(RunFlipped(_ => keys, row: i % 2, words: keys.Pitch).Wrong);
    }

    /// <summary>A public operation launches no kernel that a private one does not.</summary>
    [Fact]
    public void WorkWithNoCheckNeedsAKnownAnswerOfItsOwn()
    {
        Run().AssertAllRight();
        _card.BeforeLaunch = (stream, launch) =>
        {
            if (launch.Arguments is PublicArguments power)
                stream.Flip(power.Values.Offset, 3);
        };
        using KeyedRows rows = new(TenantKeys.Parameters(_bits), WorkKind.Public, runs: [1, 1]);
        GpuException failure = Assert.Throws<GpuException>(() => _backend.Run(rows.Work, rows.Job, default));
        Assert.Contains("known-answer", failure.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void AKernelThatFailsItsKnownAnswerGetsNoWork()
    {
        bool filled = false;
        _card.BeforeLaunch = (stream, launch) =>
        {
            if (launch.Arguments is RecombineArguments recombination)
                stream.Flip(recombination.ModP.Offset, 3);
        };
        RowJob job = _rows.Job.Again(2, filling: () => filled = true);
        GpuException failure = Assert.Throws<GpuException>(() => _backend.Run(_rows.Work, job, default));
        Assert.Contains("known-answer", failure.Message, StringComparison.Ordinal);
        Assert.False(filled);
        Assert.Empty(_card.Trusted);
    }

    [Theory, InlineData("Reserve"), InlineData("Upload"), InlineData("Launch"), InlineData("Download")]
    [InlineData("Wait")]
    public void AFailedCommandReachesTheCallerAndLeavesNothingBehind(string command)
    {
        using KeyedRows rows = new(TenantKeys.Parameters(_bits), WorkKind.Public, runs: [1, 1]);
        _backend.Prepare(rows.Work, rows: 2);
        GpuException cause = new(GpuProblem.DeviceError, "lost");
        _card.BeforeCommand = name => _ = name == command ? throw cause : 0;
        Assert.Same(cause, Assert.Throws<GpuException>(() => _backend.Run(rows.Work, rows.Job, default)));
        _card.AssertWiped();

        _card.BeforeCommand = _ => { };
        _backend.AssertComputes(rows.Work, rows.Job);
    }

    [Fact]
    public void ACallLeavesZerosOnTheCardAndInPinnedMemory()
    {
        int mostInUse = 0;
        _card.BeforeLaunch = (stream, _) => mostInUse = Math.Max(mostInUse, stream.Read().Count(word => word != 0));
        Run().AssertAllRight();
        Assert.InRange(mostInUse, _plan.KeyWords, int.MaxValue);
        Assert.Contains(_card.Streams, stream => !stream.IsDisposed);
        _card.AssertWiped();
    }

    private Region ForItems(Region byKey) => byKey with { Share = _plan.Share };

    private void AssertCaught(Func<Launch, Region?> target)
    {
        _backend.Prepare(_rows.Work, rows: 2);
        for (int i = 0; i < _flips; i++)
        {
            int row = _random.Next(2);
            RowJob job = RunFlipped(target, row, words: _bits / 64);
            Assert.Empty(job.Wrong);
            Assert.Equal([row], job.Failed);
        }
    }

    /// <summary>Flips one bit that belongs to a row, before the first launch that has a target.</summary>
    private RowJob RunFlipped(Func<Launch, Region?> target, int row, int words)
    {
        _card.BeforeLaunch = (stream, launch) =>
        {
            if (target(launch) is not { } region)
                return;
            int item = row * _plan.Share;
            stream.Flip(region.Offset + item / region.Share * region.Pitch + _random.Next(words), _random.Next(32));
            _card.BeforeLaunch = (_, _) => { };
        };
        return Run();
    }

    private RowJob Run()
    {
        RowJob job = _rows.Job.Again(2);
        _backend.Run(_rows.Work, job, default);
        return job;
    }
}
