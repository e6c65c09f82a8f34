using GpuRsa.Backends;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu;

/// <summary>How one batch is to be computed. It depends only on lengths and counts.</summary>
/// <param name="Kind">The arithmetic, which is ready for the batch's sizes.</param>
/// <param name="GroupRows">The most rows that go into the lanes together.</param>
/// <param name="RowsWorthAThread">The fewest rows that are dealt to a thread.</param>
internal readonly record struct CpuPlan(LaneKind Kind, int GroupRows, int RowsWorthAThread)
{
    /// <summary>One group of public operations is over sooner than a thread wakes.</summary>
    private const int PublicRowsWorthAThread = 2 * Digits.Lanes;

    /// <summary>Plans with the given kind, or with the portable lanes if code for it cannot be emitted.</summary>
    public static CpuPlan For(SizeClass size, int rows, int threads, LaneKind kind)
    {
        CpuPlan plan = Choose(size.Kind, rows, threads, kind);
        bool isReady = plan.Kind.TryPrepare(size.ModulusBits, plan.GroupRows);
        if (isReady && size.Kind == WorkKind.Private)
            isReady = plan.Kind.TryPrepare(size.PrimeBits, PrivateKeyLanes.LanesFor(plan.GroupRows));
        return isReady ? plan : Choose(size.Kind, rows, threads, LaneKinds.Portable[0]);
    }

    /// <summary>The fastest kind that is ready for eight moduli of a size.</summary>
    public static LaneKind KindForFullLanes(int modulusBits)
    {
        SizeClass size = new(WorkKind.Public, modulusBits, PrimeBits: 0, ExponentBits: 0);
        return For(size, rows: Digits.Lanes, threads: 1, LaneKinds.Fastest).Kind;
    }

    /// <summary>
    /// Full lanes take the least time for each row. But where no thread's share would fill more than half of them, the
    /// batch ends sooner on the kind for a few items, dealt out in the smallest groups that fill that kind's width.
    /// </summary>
    private static CpuPlan Choose(WorkKind work, int rows, int threads, LaneKind kind)
    {
        int lanesInRow = work == WorkKind.Private ? 2 : 1;

        // A few public operations stay on one thread.
        int share = work == WorkKind.Public ? rows : (rows - 1) / threads + 1;
        bool isFew = share <= Digits.Lanes / 2 / lanesInRow;
        LaneKind chosen = isFew ? kind.ForFew ?? kind : kind;
        int fullGroup = Math.Min(rows, Digits.Lanes);
        if (work == WorkKind.Public)
            return new(chosen, fullGroup, PublicRowsWorthAThread);
        if (!isFew)
            return new(chosen, fullGroup, Digits.Lanes / lanesInRow);
        int smallGroup = Math.Clamp(chosen.Width / lanesInRow, 1, rows);
        return new(chosen, smallGroup, smallGroup);
    }
}
