using GpuRsa.Backends;
using GpuRsa.Benchmarks.Suites.Measuring;
using GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;

namespace GpuRsa.Benchmarks.Suites.NevesAraujo;

/// <summary>
/// What the experiments of Neves and Araujo (2011) share: exponentiations of 512 bits, from the host's memory and back.
/// A <see cref="Variant"/> differs from the product's general exponentiation in its main kernel alone.
/// </summary>
public abstract class NevesAraujoExperiment : Experiment
{
    internal const string OneKey = "one key", OwnKeys = "a key each";

    /// <summary>Enough that the first copy in and the last copy out count for little.</summary>
    internal static int LargeBatch => By(1, 8, 8) * Engines.Wave(new(PowerBatch.Work, Only: [Variant.Theirs]));

    internal static Case CaseOf(string implementation, int batch, string operation = OneKey) =>
        new(implementation, Variant.Bits, batch, operation, OnGpu: implementation != BackendChoice.Multicore);

    internal override GpuWork GpuWorkFor(Case subject)
    {
        Variant? named = Variant.All.FirstOrDefault(variant => variant.Name == subject.Implementation);
        return new(PowerBatch.Work, subject.Batch, Only: named is null ? null : [named]);
    }

    internal static IEnumerable<string> Variants(Func<Variant, bool> isWanted) =>
        Variant.All.Where(isWanted).Select(variant => variant.Name);

    internal override CheckedCall Prepare(Case subject)
    {
        PowerBatch batch = new(subject.Batch, subject.Operation == OneKey);
        RsaEngine? forced = GpuWorkFor(subject).Only is { } only ? GpuEngine.CreateForced(only) : null;
        RsaBackend backend = (forced ?? Engines.Get(subject.Implementation)).Backend;
        return new(() => backend.Run(PowerBatch.Work, batch, default), batch.IsRight) { Resource = forced };
    }
}

/// <summary>
/// Each interleaving, squaring and window. With a key each, sliding windows send a warp's threads different ways.
/// </summary>
public class Methods : NevesAraujoExperiment
{
    public override IEnumerable<Case> Cases =>
        from operation in (string[])[OneKey, OwnKeys]
        from implementation in Variants(variant => variant.Squaring || operation == OneKey).Append(BackendChoice.Gpu)
        select CaseOf(implementation, LargeBatch, operation);

    internal override Schedule ScheduleFor(Case subject) => Schedule.Brief with { Timed = 0.2 };
}

/// <summary>Throughput and latency against the size of the batch.</summary>
public class Batches : NevesAraujoExperiment
{
    public override IEnumerable<Case> Cases =>
        from power in Enumerable.Range(0, By(2, 19, 19))
        from implementation in Engines.ParallelNames.Concat(Variants(variant => variant.Squaring && variant.Sliding))
        where implementation switch
        {
            BackendChoice.Multicore => power <= 14,
            BackendChoice.Gpu => true,
            _ => power % 2 == 0,
        }
        select CaseOf(implementation, 1 << power);

    /// <summary>
    /// The smallest batch from which the product's GPU stays ahead of all the CPU's cores, if there is one.
    /// </summary>
    internal static int? Overtaking(Figure[] figures)
    {
        IEnumerable<Figure> On(string name) => figures.Where(figure => figure.Case.Implementation == name);
        IEnumerable<(int Batch, bool IsAhead)> largestFirst =
            from gpu in On(BackendChoice.Gpu)
            join cpu in On(BackendChoice.Multicore) on gpu.Case.Batch equals cpu.Case.Batch
            orderby gpu.Case.Batch descending
            select (gpu.Case.Batch, gpu.Seconds < cpu.Seconds);
        return largestFirst.TakeWhile(size => size.IsAhead).Min(size => (int?)size.Batch);
    }
}

/// <summary>Exponentiations for each joule and for each dollar.</summary>
public class Costs : NevesAraujoExperiment
{
    public override IEnumerable<Case> Cases =>
    [
        CaseOf(BackendChoice.Multicore, By(8, 1024, 1024) * Environment.ProcessorCount),
        CaseOf(Variant.Theirs.Name, LargeBatch),
        CaseOf(BackendChoice.Gpu, LargeBatch),
    ];

    internal override Schedule ScheduleFor(Case subject) =>
        subject.OnGpu ? Schedule.Sustained with { Preheat = 0.5 } : Schedule.Brief with { Timed = 0.3 };
}
