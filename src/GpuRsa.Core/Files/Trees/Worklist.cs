using System.Runtime.ExceptionServices;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Trees;

/// <summary>Spreads many files over threads. A file's own failure ends only that file.</summary>
internal sealed class Worklist(List<FileTask> tasks, int threads, IProgress<FileProgress>? progress, CancellationToken cancellation)
{
    /// <summary>Files up to this length go side by side. A longer one has all the threads, which bounds memory.</summary>
    private const int SmallFileLength = 1 << 20;

    private const int MaxFilesInBatch = 1 << 16, MaxWrappedLength = 32 << 20;

    private readonly ProgressMeter _meter = new(progress, tasks.Sum(task => task.Result is null ? task.Length : 0));

    /// <summary>The unfinished files in runs, each of which is one RSA batch.</summary>
    /// <param name="wrappedLength">How many bytes of RSA blocks each file has.</param>
    public IEnumerable<FileTask[]> Batches(int wrappedLength) =>
        tasks.Where(task => task.Result is null).Chunk(Math.Clamp(MaxWrappedLength / wrappedLength, 1, MaxFilesInBatch));

    /// <summary>Runs a short step on the index of each unfinished file.</summary>
    public void ForEach(FileTask[] batch, Action<int> step)
    {
        try
        {
            Parallel.For(0, batch.Length, new() { MaxDegreeOfParallelism = threads, CancellationToken = cancellation }, index => Try(batch[index], index, step));
        }
        catch (AggregateException errors)
        {
            ExceptionDispatchInfo.Throw(errors.InnerExceptions[0]);
        }
    }

    /// <summary>Runs a step that reads all of each unfinished file, given its index, its threads and where to report bytes.</summary>
    /// <param name="batch">The files.</param>
    /// <param name="step">The work.</param>
    /// <param name="sideBySide">For a step that takes one thread and little memory, whatever the file's length.</param>
    public void ReadEach(FileTask[] batch, Action<int, int, Action<long>> step, bool sideBySide = false)
    {
        void Read(int index, int ownThreads)
        {
            long reported = 0;
            try
            {
                step(index, ownThreads, bytes =>
                {
                    Interlocked.Add(ref reported, bytes);
                    _meter.Add(bytes);
                });
            }
            finally
            {
                _meter.Add(Math.Max(0, batch[index].Length - reported));
            }
        }

        bool IsShared(int index) => sideBySide || batch[index].Length <= SmallFileLength;

        _meter.Add(batch.Sum(task => task.Result is null ? 0 : task.Length));
        ForEach(batch, index =>
        {
            if (IsShared(index))
                Read(index, ownThreads: 1);
        });
        for (int index = 0; index < batch.Length; index++)
        {
            if (!IsShared(index))
                Try(batch[index], index, large => Read(large, threads));
        }
    }

    public FileResult[] Finish()
    {
        _meter.Finish();
        return [.. tasks.Select(task => task.Result ?? throw new InvalidOperationException("A file was left out."))];
    }

    private static void Try(FileTask task, int index, Action<int> step)
    {
        try
        {
            if (task.Result is null)
                step(index);
        }
        catch (Exception error) when (FileTask.IsOwnFailure(error))
        {
            task.Fail(error);
        }
    }
}
