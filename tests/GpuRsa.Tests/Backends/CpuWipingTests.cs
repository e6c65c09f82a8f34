using System.Collections.Concurrent;
using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Tests.Emitted;

namespace GpuRsa.Tests.Backends;

/// <summary>Reads the CPU back end's memory back.</summary>
public sealed class CpuWipingTests : IDisposable
{
    private static readonly KeyShape Shape = KeyShape.Of(512);
    private readonly ConcurrentBag<Arena> _arenas = [];
    private readonly RsaPrivateKey _key = Shape.Create();
    private readonly CpuBackend _backend;

    public CpuWipingTests() => _backend = new(threads: 2, Watched(LaneKinds.Fastest));

    /// <summary>Another thread may be adding a block, which would break off a copy or an enumerator.</summary>
    private IEnumerable<byte[]> WorkingMemory =>
        _arenas.Distinct().SelectMany(arena => Enumerable.Range(0, arena.Blocks.Count).Select(i => arena.Blocks[i]));

    [Theory]
    [InlineData(false, null), InlineData(true, null)]
    [InlineData(false, Form.Batch), InlineData(true, Form.SpreadWithIfma), InlineData(false, Form.SpreadWithoutIfma)]
    public void ACallLeavesOnlyZerosInWorkingMemory(bool throws, Form? emitted)
    {
        LaneKind kind = emitted is { } form ? TestKinds.Of(form, TestKinds.BestLoader(form)) : LaneKinds.Portable[0];
        using CpuBackend backend = new(threads: 2, Watched(kind));
        PowerShape power = new(1024, 8192, 8192, 8); // Long enough to take several blocks.
        RowJob powers = RowJob.Of(power, HardNumbers.Powers(8192, 8192, 8, new(1)).Take(1));
        (RowJob Job, Action<RowJob> Run)[] calls =
        [
            (Shape.PrivateJob(8), job => backend.Run(new Work(_key.Numbers), job, default)),
            (Shape.PublicJob(8), job => backend.Run(new Work(_key.PublicKey), job, default)),
            (powers, job => backend.Run(new Work(power), job, default)),
        ];
        foreach ((RowJob job, Action<RowJob> run) in calls)
        {
            bool wasUsed = false;
            Exception? thrown = Record.Exception(() => run(job.Again(3, draining: () =>
            {
                wasUsed = !IsWiped(WorkingMemory);
                if (throws)
                    throw new InvalidDataException();
            })));
            Assert.True(throws ? thrown is InvalidDataException : thrown is null, thrown?.ToString());
            Assert.Equal((true, true), (wasUsed, IsWiped(WorkingMemory)));
        }
    }

    [Theory, InlineData("key"), InlineData("back end")]
    public void DisposalWipesTheTables(string disposed)
    {
        _backend.Run(new Work(_key.Numbers), Shape.PrivateJob(1), default);
        byte[] tables = Assert.Single(_key.Numbers.Tables.Entries).Tables;
        Assert.False(IsWiped([tables]));
        (disposed == "key" ? _key : (IDisposable)_backend).Dispose();
        Assert.True(IsWiped([tables]));
        Assert.Empty(_key.Numbers.Tables.Entries);
    }

    [Theory, InlineData(1, true), InlineData(4, true), InlineData(5, false)]
    public void AFewRowsForEachThreadTakeTheKindMadeForThemAndAreWipedToo(int rows, bool isFew)
    {
        using CpuBackend backend = new(threads: 2, LaneKinds.Scalar with { ForFew = Watched(LaneKinds.Fastest) });
        RowJob job = Shape.PrivateJob(rows);
        backend.Run(new Work(_key.Numbers), job, default);
        job.AssertAllRight();
        Assert.Equal((isFew, true), (!_arenas.IsEmpty, IsWiped(WorkingMemory)));
    }

    [Fact]
    public void ABatchAllocatesNothingForEachRow()
    {
        using RsaEngine engine = RsaEngine.CreateSequential();
        (byte[] blocks, bool[] succeeded) = (new byte[2000 * _key.PublicKey.BlockSize], new bool[2000]);
        engine.ApplyPrivate(_key, blocks, blocks, succeeded);
        long before = GC.GetAllocatedBytesForCurrentThread();
        engine.ApplyPrivate(_key, blocks, blocks, succeeded);
        Assert.InRange(GC.GetAllocatedBytesForCurrentThread() - before, 0, 4000);
    }

    public void Dispose()
    {
        _backend.Dispose();
        _key.Dispose();
    }

    private LaneKind Watched(LaneKind kind) => kind with
    {
        ForFew = null,
        Create = (bits, lanes, arena) =>
        {
            _arenas.Add(arena);
            return kind.Create(bits, lanes, arena);
        },
    };

    private static bool IsWiped(IEnumerable<byte[]> memory) =>
        memory.All(block => !block.AsSpan().ContainsAnyExcept((byte)0));
}
