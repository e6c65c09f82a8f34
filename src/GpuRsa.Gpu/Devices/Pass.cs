using GpuRsa.Backends;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Plans;

namespace GpuRsa.Gpu.Devices;

/// <summary>Rows that go through the cards together, with each card's plan for them. Most calls are one pass.</summary>
/// <param name="Runs">The rows.</param>
/// <param name="Cards">At least one.</param>
/// <param name="MayDecline">False for rows that a shape has already declined.</param>
internal sealed record Pass(Runs Runs, (Pipeline Pipeline, Plan Plan)[] Cards, bool MayDecline)
{
    /// <summary>The same pass on those cards, if any, that have nothing to compile for it.</summary>
    public Pass OnReadyCards() => this with { Cards = Array.FindAll(Cards, card => card.Pipeline.IsReady(card.Plan)) };

    /// <summary>
    /// Puts the rows in a queue. Those under a key that some card's shape is known to decline start out as declined.
    /// </summary>
    public RowQueue Queue(Work work)
    {
        Shape[] choosy = [.. Cards.Select(card => card.Plan.Main).Where(shape => shape.MayDecline)];
        if (work.Kind != WorkKind.Private || choosy.Length == 0)
            return new(Runs);

        Runs taken = Runs.Where(IsTaken);
        if (taken.Count == Runs.Count)
            return new(Runs);
        return new(taken, declined: Runs.Where(run => !IsTaken(run)));

        bool IsTaken(RowRun run)
        {
            foreach (Shape shape in choosy)
            {
                if (!shape.TakesVarTime(work.Keys[run.Key].Secret!))
                    return false;
            }
            return true;
        }
    }
}
