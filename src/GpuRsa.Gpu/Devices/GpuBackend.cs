using System.Collections.Concurrent;
using System.Runtime.ExceptionServices;
using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Generation;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Devices;

/// <summary>Computes batches on cards. This is where a call enters the GPU's code.</summary>
/// <remarks>
/// A call is planned first, from its lengths alone: which rows go together as a <see cref="Pass"/>, on which cards, and
/// with which kernels. Then each pass's rows go into a <see cref="RowQueue"/>, and each card's <see cref="Pipeline"/>
/// takes rows from there until none is left.
///
/// Two kinds of row may remain, and each is planned again as a new pass. Undone rows were on a card that failed, or
/// were meant for a kernel that turned out to spill. The next plan leaves out that card or kernel. Declined rows have a
/// modulus that their kernel cannot take, and get one that takes any. So each new plan has less to choose from, and the
/// call ends. It fails only when no card is left for it.
/// </remarks>
/// <param name="cards">At least one.</param>
/// <param name="threads">For the host's share of the work.</param>
/// <param name="only">See <see cref="KernelChoice"/>.</param>
/// <param name="time">Times an <see cref="Outage"/>. Null is the system's clock.</param>
/// <param name="onFailure">Told why a card is set aside.</param>
internal sealed class GpuBackend(
    IReadOnlyList<Card> cards, int threads, IEnumerable<Shape>? only = null,
    TimeProvider? time = null, Action<GpuException>? onFailure = null) : RsaBackend
{
    /// <summary>A second card is worth a thread for this many rows.</summary>
    private const int RowsForEachCard = 1024;

    private readonly Pipeline[] _pipelines =
        [.. cards.Select(card => new Pipeline(card, threads, only, outage: new(time, onFailure)))];

    public override string Description => string.Join(" and ", _pipelines.Select(pipeline => pipeline.Card.Name));

    public override int Threads => threads;

    /// <summary>A few thousand rows leave most of a card idle, and take nearly as long as twice as many.</summary>
    public override int CallsInFlight => 4;

    /// <summary>
    /// Whether the caller finishes a failed call on the CPU. Then no card that is set aside takes over another's rows.
    /// </summary>
    public bool HasFallback { get; init; }

    public bool HasWorkingCard => Array.Exists(_pipelines, IsWorking);

    /// <summary>Reaches each card, and throws if none answers.</summary>
    public void Open()
    {
        Failures failures = new();
        foreach (Pipeline pipeline in _pipelines)
            Attempt(pipeline, failures, pipeline.Card.Open);
        _ = CardsLeft(failures);
    }

    /// <summary>Reads only the work's lengths, like <see cref="Prepare"/>. So both may outlive the call.</summary>
    public Pass[] Plan(Work work, Runs runs)
    {
        // When every card is set aside, trying them all again is better than refusing the call.
        Pipeline[] working = Array.FindAll(_pipelines, IsWorking);
        return Plan(work, runs, working.Length > 0 ? working : _pipelines, mayDecline: true);
    }

    /// <summary>Compiles and tests the kernels that these rows need.</summary>
    public void Prepare(Work work, Runs runs)
    {
        foreach ((Pipeline pipeline, Plan plan) in Plan(work, runs).SelectMany(pass => pass.Cards))
            Attempt(pipeline, new Failures(), () => pipeline.TryPrepare(plan, CancellationToken.None));
    }

    public override void Run(Work work, IRowJob job, CancellationToken cancellation)
    {
        if (job.Count > 0)
            Run(work, Plan(work, Runs.Of(work, job.Count)), job, cancellation);
    }

    public void Run(Work work, Pass[] passes, IRowJob job, CancellationToken cancellation)
    {
        Failures failures = new();
        Queue<Pass> waiting = new(passes);
        while (waiting.TryDequeue(out Pass? pass))
        {
            // A card may have been set aside since this pass was planned.
            Pipeline[] usable = CardsLeft(failures);
            if (!Array.TrueForAll(pass.Cards, card => usable.Contains(card.Pipeline)))
            {
                PlanAgain(pass.Runs, pass.MayDecline);
                continue;
            }

            RowQueue rows = pass.Queue(work);
            Together.ForEach(pass.Cards, card => Feed(card.Pipeline, card.Plan, rows));
            PlanAgain(rows.TakeUndone(), pass.MayDecline);
            PlanAgain(rows.Declined, mayDecline: false);
        }

        void Feed(Pipeline pipeline, Plan plan, RowQueue rows)
        {
            try
            {
                Attempt(pipeline, failures, () => Compute(pipeline, plan, work, job, rows, cancellation));
            }
            catch
            {
                rows.Close(); // The job has thrown, or the call is cancelled, so the other cards stop too.
                throw;
            }
        }

        void PlanAgain(Runs left, bool mayDecline)
        {
            if (left.Count == 0)
                return;
            foreach (Pass pass in Plan(work, left, CardsLeft(failures), mayDecline))
                waiting.Enqueue(pass);
        }
    }

    public override void Dispose() => Array.ForEach(_pipelines, pipeline => pipeline.Dispose());

    private static bool IsWorking(Pipeline pipeline) => !pipeline.Outage.IsOn;

    /// <summary>One card's part in a pass.</summary>
    private static void Compute(
        Pipeline pipeline, Plan plan, Work work, IRowJob job, RowQueue rows, CancellationToken cancellation)
    {
        if (!pipeline.TryPrepare(plan, cancellation))
            return; // The rows stay undone, and are planned again.

        void WriteKey(int keyIndex, Span<uint> record) => plan.WriteKey(work.Keys[keyIndex], record);
        int[] failedKeys = pipeline.Run(plan, job, WriteKey, rows, cancellation);

        // A key with a composite "prime" fails its check anywhere. One tenant's bad key must not cost the others a
        // card, so the card is blamed only for a key that works on the CPU.
        if (failedKeys.Any(keyIndex => WorksOnCpu(work.Keys[keyIndex])))
        {
            string message = $"{pipeline.Card.Name} computed a result that failed its check.";
            pipeline.Outage.Begin(new(GpuProblem.DeviceError, message));
        }
    }

    private static bool WorksOnCpu(WorkKey key)
    {
        using CpuBackend cpu = new(threads: 1);
        return key.Secret is null || PairwiseTest.Passes(key.Secret, cpu);
    }

    /// <summary>Does something with a card. If the card fails, notes why, and sets it aside.</summary>
    private static void Attempt(Pipeline pipeline, Failures failures, Action action)
    {
        try
        {
            action();
        }
        catch (GpuException cause)
        {
            failures[pipeline] = cause;
            pipeline.Outage.Begin(cause);
        }
    }

    /// <summary>The first card decides which rows go together. Each card then chooses its own kernels.</summary>
    private static Pass[] Plan(Work work, Runs runs, Pipeline[] pipelines, bool mayDecline)
    {
        try
        {
            return Array.ConvertAll(pipelines[0].Choice.Split(work.Size, runs), PassFor);
        }
        catch (NotSupportedException noKernel)
        {
            throw new GpuException(GpuProblem.DeviceError, noKernel.Message);
        }

        Pass PassFor(Runs part)
        {
            // An emulated card has small groups, and is filled by far fewer rows.
            int rowsForEach = Math.Min(RowsForEachCard, pipelines[0].Card.Traits.MaxGroup);
            int used = Math.Clamp(part.Rows / rowsForEach, 1, pipelines.Length);
            (Pipeline, Plan) WithPlan(Pipeline card) => (card, card.Choice.Plan(work, part, used, mayDecline));
            return new(part, Array.ConvertAll(pipelines[..used], WithPlan), mayDecline);
        }
    }

    /// <summary>
    /// The cards that have not failed this call, or an exception if there is none. Those that an earlier call set aside
    /// are the last resort.
    /// </summary>
    private Pipeline[] CardsLeft(Failures failures)
    {
        Pipeline[] left = Array.FindAll(_pipelines, pipeline => !failures.ContainsKey(pipeline));
        if (left.Length == 0)
            ExceptionDispatchInfo.Throw(failures[_pipelines[0]]);

        Pipeline[] working = Array.FindAll(left, IsWorking);
        if (working.Length > 0)
            return working;
        if (HasFallback)
            throw new GpuException(GpuProblem.DeviceError, "Every card is set aside.") { IsTemporary = true };
        return left;
    }

    /// <summary>Why each card has failed one call.</summary>
    private sealed class Failures() : ConcurrentDictionary<Pipeline, GpuException>(concurrencyLevel: 1, capacity: 0);
}
