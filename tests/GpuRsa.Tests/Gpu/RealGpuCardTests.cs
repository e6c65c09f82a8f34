using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Devices.Cuda;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Residues;
using GpuRsa.Gpu.Families.Tensor;
using GpuRsa.Gpu.Hybrid;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Engine;
using ILGPU;
using Microsoft.Extensions.Time.Testing;

namespace GpuRsa.Tests.Gpu;

/// <summary>What only a real card can show. These need all of it.</summary>
[Collection(typeof(RunAlone))]
public sealed class RealGpuCardTests : IDisposable
{
    private static readonly KeyShape Shape = KeyShape.Of(2048);
    private readonly Card _card = RealGpu.Card;
    private readonly RsaPrivateKey _key = Shape.Create();

    public void Dispose() => _key.Dispose();

    [Theory, InlineData("Tensor", 32), InlineData("Residues", 9), InlineData("OwnMatrixResidues", 9)]
    public void AKernelLeavesZerosInSharedMemory(string family, int limbs)
    {
        Shape[] shapes = Planning.ShapesOf(family, limbs);
        Assert.SkipUnless(shapes[0].Suits(_card.Traits), $"{_card.Name} has no integer tensor cores.");
        MeddledCard card = new(_card);
        using GpuBackend backend = new([card], threads: 2, shapes);
        Work work = new(_key.Numbers);
        int count = _card.Traits.PlanFor(work, 1 << 20, shapes).ChunkRows;
        backend.Prepare(work, count);

        // The probe takes the kernel's place on every multiprocessor. Run twice, it finds its own marks: so it can see
        // leftovers.
        List<uint> found = [];
        Launch? previous = null;
        card.BeforeLaunch = (stream, launch) =>
        {
            for (int run = 0; run < 2 && previous is { } kernel && Scratch(kernel.Arguments) is int scratch; run++)
            {
                KernelCode probe = kernel.Code with { Method = typeof(Probe).GetMethod(nameof(Probe.Run))! };
                uint before = stream.Read()[scratch];
                stream.Inner.Launch(
                    kernel with { Code = probe, Arguments = new Region(scratch, kernel.Code.SharedWords) });
                found.Add(stream.Read()[scratch] - before);
            }
            previous = launch;
        };
        backend.Run(work, Shape.PrivateJob(7, count), default);
        Assert.Equal(0u, found[0]);
        Assert.NotEqual(0u, found[1]);
    }

    /// <summary>The driver keeps spilled registers in memory of its own, which we cannot wipe.</summary>
    [Fact]
    public void NoKernelSpillsRegisters()
    {
        Parallel.ForEach(PtxTests.Kernels(_card.Traits), _card.Load);
        Assert.Empty(_card.Spilling);
    }

    [Fact]
    public void TheDriverReportsAKernelThatSpills()
    {
        KernelCode cramped = new TensorShape(32).Power(_card.Traits) with { Groups = 8, SharedWords = 0 };
        Assert.SkipWhen(_card.Traits.Target < PtxTarget.Sm80, $"{_card.Name} has no integer tensor cores.");
        Card card = RealGpu.CardAs(PtxTarget.Sm80);
        card.Load(cramped);
        Assert.Equal([cramped], card.Spilling.Keys);
    }

    [Fact]
    public void ALaunchThatTheDriverRefusesIsAClearError()
    {
        MeddledCard card = new(_card);
        card.BeforeLaunch = (stream, launch) => stream.Inner.Launch(launch with { Halves = int.MaxValue });
        using GpuBackend backend = new([card], threads: 1);
        GpuException failure =
            Assert.Throws<GpuException>(() => backend.Run(new Work(_key.Numbers), Shape.PrivateJob(1), default));
        Assert.StartsWith("The GPU could not launch a kernel: ", failure.Message, StringComparison.Ordinal);
    }

    [Fact]
    public void AFullCardIsAClearErrorWhichTheHybridSurvives()
    {
        const int count = 20_000;
        using GpuBackend backend = new([_card], threads: 2);
        backend.Prepare(new Work(_key.Numbers), count);
        List<GpuException> reported = [];
        FakeTimeProvider clock = new();
        WatchedBackend slowCpu = new() { After = () => clock.Advance(TimeSpan.FromSeconds(2)) };
        using HybridBackend hybrid = new(slowCpu, () => [_card], clock, reported.Add);

        List<ulong> hoard = [];
        using CudaCard.Current current = ((CudaCard)_card).Enter();
        try
        {
            for (nuint size = 1 << 30; size >= 1 << 20; size /= 4)
            {
                while (Driver.cuMemAlloc_v2(out ulong address, size) == 0)
                    hoard.Add(address);
            }
            Assert.Equal(GpuProblem.OutOfMemory, Assert.Throws<GpuException>(
                () => backend.Run(new Work(_key.Numbers), Shape.PrivateJob(7, count), default)).Problem);

            // The first call measures the CPU, the second starts the card, and the third uses it if that went well.
            for (int call = 0; call < 3; call++)
                AssertRightAndAwaitStart(hybrid);
            Assert.Equal(GpuProblem.OutOfMemory, Assert.Single(reported).Problem);
        }
        finally
        {
            hoard.ForEach(address => _ = Driver.cuMemFree_v2(address));
        }
        AssertRight(backend, count);
    }

    /// <summary>Blocks, since the card is current on this thread alone.</summary>
    private void AssertRightAndAwaitStart(HybridBackend hybrid)
    {
        AssertRight(hybrid, count: 8);
        hybrid.Starting.Wait();
    }

    /// <summary>A word that an exponentiation has finished with, if these are the arguments of one.</summary>
    private static int? Scratch(ValueType arguments) => arguments switch
    {
        PowerArguments power => power.Tables,
        ResiduePowerArguments power => power.Rows.Far.Offset,
        _ => null,
    };

    private void AssertRight(RsaBackend backend, int count)
    {
        RowJob job = Shape.PrivateJob(7, count);
        backend.Run(new Work(_key.Numbers), job, default);
        job.AssertAllRight();
    }

    private static class Probe
    {
        /// <summary>
        /// Adds the number of shared words that are not zero to a word of memory, and marks them all.
        /// </summary>
        public static void Run(ArrayView<uint> memory, Region sum)
        {
            ArrayView<uint> shared = SharedMemory.GetDynamic<uint>();
            for (int i = Group.IdxX; i < sum.Pitch; i += Group.DimX)
            {
                if (shared[i] != 0)
                    Atomic.Add(ref memory[sum.Offset], 1u);
                shared[i] = 1;
            }
            // Lingers, so that no group takes over a place that another has marked.
            for (int i = 0; i < 20_000; i++)
                Group.Barrier();
        }
    }
}
