using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Plans;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Gpu;

/// <summary>
/// Five chunks go round a ring of four. The first is the shortest, so its stream must grow while it holds old rows and
/// the other three are in flight.
/// </summary>
public sealed class PipelineTests : IDisposable
{
    private const int Share = 4, Ring = 4;

    private readonly MeddledCard _card = new(new EmulatedCard());
    private readonly Pipeline _pipeline;
    private readonly PublicPlan _plan;
    private readonly KeyedRows _rows;
    private readonly RowQueue _queue;

    public PipelineTests()
    {
        _pipeline = new(_card, threads: 1, only: null, new Outage(time: null, onFailure: null));
        SizeClass size = new(WorkKind.Public, 512, 0, ExponentBits: 2);
        _plan = new(_card.Traits, size, new ChainShape(16, 1), Share);
        int[] runs = [_plan.ChunkRows - Share + 1, Ring * _plan.ChunkRows];
        _rows = new(TenantKeys.Parameters(512, 3), WorkKind.Public, runs);
        _queue = new(Runs.Of(_rows.Work, _rows.Job.Count));
    }

    public void Dispose()
    {
        _pipeline.Dispose();
        _rows.Dispose();
    }

    [Fact]
    public void StagingMemoryIsWipedBeforeItGrows()
    {
        int pins = 0;
        _card.BeforeCommand = name => pins += name == MeddledStream.Pin ? 1 : 0;
        Run(_queue);
        _rows.Job.AssertAllRight();
        Assert.Equal(Ring + 1, pins);
        _card.AssertWiped();
    }

    [Theory, InlineData("pinned"), InlineData("managed")]
    public void RunningOutOfMemoryWipesEveryChunkAndLosesNoRow(string memory)
    {
        Exception full = memory == "pinned"
            ? new GpuException(GpuProblem.OutOfMemory, "full")
            : new InsufficientMemoryException();
        int pins = 0;
        _card.BeforeCommand = name =>
        {
            if (name == MeddledStream.Pin && ++pins > Ring)
                throw full;
        };
        Assert.Same(full, Record.Exception(() => Run(_queue)));
        _card.AssertWiped();

        // Only the first chunk was finished. The rest can be done, once each, on the same streams.
        _card.BeforeCommand = _ => { };
        Run(new RowQueue(_queue.TakeUndone()));
        _rows.Job.AssertAllRight();
        Assert.Equal(Ring, _card.Streams.Count);
    }

    /// <summary>The first wait fails the call. The others come while its chunks are being closed.</summary>
    [Fact]
    public void RunningOutOfMemoryAgainWhileClosingLeavesNoChunkUnwiped()
    {
        _card.BeforeCommand = name => _ = name == nameof(CardStream.Wait) ? throw new InsufficientMemoryException() : 0;
        Assert.Throws<InsufficientMemoryException>(() => Run(_queue));
        Assert.Equal(Ring, _card.Streams.Count(stream => stream.IsDisposed));
        _card.AssertWiped();

        _card.BeforeCommand = _ => { };
        Run(new RowQueue(_queue.TakeUndone()));
        _rows.Job.AssertAllRight();
    }

    [Theory, InlineData(1, 1), InlineData(2, 0)]
    public void OnlyACallOfOneChunkPolls(int chunks, int expected)
    {
        int polls = 0;
        _card.BeforeCommand = name => polls += name == nameof(CardStream.Poll) ? 1 : 0;
        Run(new RowQueue(Runs.Of(_rows.Work, rows: (chunks - 1) * _plan.ChunkRows + 1)));
        Assert.Equal(expected, polls);
    }

    private void Run(RowQueue queue)
    {
        void WriteKey(int keyIndex, Span<uint> record) => _plan.WriteKey(_rows.Work.Keys[keyIndex], record);
        _pipeline.Run(_plan, _rows.Job, WriteKey, queue, TestContext.Current.CancellationToken);
    }
}
