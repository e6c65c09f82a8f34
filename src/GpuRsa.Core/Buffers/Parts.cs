using System.Runtime.ExceptionServices;

namespace GpuRsa.Buffers;

/// <summary>Walks a range on several threads, since one takes longer to walk a large batch than a GPU takes to compute it.</summary>
internal static class Parts
{
    /// <summary>Cuts 0..<paramref name="length"/> evenly, and passes each part's start and end. Rethrows a part's exception as it is.</summary>
    public static void Run(int length, int parts, Action<int, int> work)
    {
        if (parts < 2)
        {
            work(0, length);
            return;
        }
        try
        {
            ParallelOptions options = new() { TaskScheduler = TaskScheduler.Default };
            Parallel.For(0, parts, options, part => work((int)((long)length * part / parts), (int)((long)length * (part + 1) / parts)));
        }
        catch (AggregateException failures)
        {
            ExceptionDispatchInfo.Throw(failures.InnerExceptions[0]);
        }
    }
}
