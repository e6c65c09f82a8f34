using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Emitted.Batch;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Emitted;

/// <summary>
/// Flips bits in what the emitted routines write: constants, columns, products, masks and looked-up entries.
/// </summary>
public sealed unsafe class EmittedFaultTests
{
    private static readonly KeyShape Shape = KeyShape.Of(512);
    private readonly Random _random = new(11);
    private Func<int, bool> _isFaulty = _ => false;
    private int _calls;

    [Theory, InlineData(Form.Batch, 4), InlineData(Form.SpreadWithIfma, 1), InlineData(Form.SpreadWithoutIfma, 1)]
    public void ABitFlippedOnceIsRecomputedAndAFaultThatStaysLetsNothingWrongOut(Form form, int rows)
    {
        Loader load = TestKinds.BestLoader(form);
        LaneKind kind = TestKinds.Of(form, listing => new FaultyRoutine(load(listing), this));
        Run(kind, rows).AssertAllRight();
        int calls = _calls, harmful = 0;

        // The set-up and the check are at the ends. Between them the windows repeat, so a sample will do.
        int[] targets =
            [.. Enumerable.Range(0, calls).Where(call => call < 120 || call >= calls - 120 || call % 23 == 0)];
        foreach (int target in targets)
        {
            _isFaulty = call => call == target;
            Run(kind, rows).AssertAllRight();
            harmful += _calls > calls ? 1 : 0;
        }
        Assert.InRange(harmful, targets.Length / 4, targets.Length);

        _isFaulty = call => call % 10 == 0;
        RowJob job = Run(kind, rows);
        Assert.Empty(job.Wrong);
        Assert.NotEmpty(job.Failed);
    }

    private RowJob Run(LaneKind kind, int rows)
    {
        using CpuBackend backend = new(threads: 1, kind);
        using RsaPrivateKey key = Shape.Create();
        RowJob job = Shape.PrivateJob(rows);
        _calls = 0;
        backend.Run(new Work(key.Numbers), job, default);
        return job;
    }

    private sealed class FaultyRoutine(Routine sound, EmittedFaultTests test) : Routine(sound.ScratchVectors)
    {
        public override void Run(void* result, void* first, void* second, void* scratch)
        {
            sound.Run(result, first, second, scratch);
            if (!test._isFaulty(test._calls++))
                return;

            // A routine with no result writes the masks or the columns, which start the scratch.
            int words = result is null ? (BatchForm.ColumnsAt + 1) * Digits.Lanes : Digits.Lanes;
            ((long*)(result is null ? scratch : result))[test._random.Next(words)] ^= 1L << test._random.Next(28);
        }
    }
}
