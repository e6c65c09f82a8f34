using System.Diagnostics;

namespace GpuRsa.Cli.Records;

/// <summary>Keeps the engine busy: while it computes one group, the next is read and the last is written.</summary>
internal static class RecordPipeline
{
    /// <summary>The limit on a group is never less, which fills the vector lanes of many cores.</summary>
    public const int SmallGroup = 256;

    /// <summary>
    /// A call of this length hides the cost of starting and ending it, and still lets output and progress flow.
    /// </summary>
    private const double CallSeconds = 0.5;

    private const double MostGrowth = 8;

    /// <param name="feed">Gives the groups.</param>
    /// <param name="compute">Runs on the calling thread.</param>
    /// <param name="write">Gets the groups in order, one at a time, on another thread.</param>
    /// <param name="maxGroup">The most records in a group.</param>
    public static void Run(
        RecordFeed feed, Func<RecordGroup, Answers> compute, Action<RecordGroup, Answers> write, int maxGroup)
    {
        Task writing = Task.CompletedTask;
        try
        {
            while (feed.Take() is { } group)
            {
                long start = Stopwatch.GetTimestamp();
                Answers answers = ComputeOrWipe(group, compute);
                double perSecond = group.Items.Count / Stopwatch.GetElapsedTime(start).TotalSeconds;

                // The next group may be as many records as would fill a call at this rate. Growing by steps keeps a
                // run of cheap records, such as bad ones, from promising too much.
                double fillingCall = perSecond * CallSeconds;
                int wanted = (int)Math.Min(fillingCall, MostGrowth * group.States.Length);
                feed.Limit = Math.Clamp(wanted, SmallGroup, maxGroup);
                writing = WriteAfter(writing, group, answers, write);
            }
        }
        finally
        {
            writing.GetAwaiter().GetResult();
        }
    }

    private static Answers ComputeOrWipe(RecordGroup group, Func<RecordGroup, Answers> compute)
    {
        try
        {
            return compute(group);
        }
        catch
        {
            group.Dispose();
            throw;
        }
    }

    /// <summary>Waits for the last write, so that a slow reader of the output holds back the input.</summary>
    private static Task WriteAfter(Task last, RecordGroup group, Answers answers, Action<RecordGroup, Answers> write)
    {
        try
        {
            last.GetAwaiter().GetResult();
        }
        catch
        {
            group.Dispose();
            answers.Dispose();
            throw;
        }

        // A thread of its own, since a write to a full pipe blocks for as long as its reader likes.
        return Task.Factory.StartNew(
            Write, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);

        void Write()
        {
            using (group)
            using (answers)
                write(group, answers);
        }
    }
}
