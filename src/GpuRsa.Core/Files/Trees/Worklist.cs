using System.Runtime.ExceptionServices;
using GpuRsa.Files.Streams;

namespace GpuRsa.Files.Trees;

/// <summary>Spreads many files over threads. A file's own failure ends only that file.</summary>
internal sealed class Worklist(
    List<FileTask> tasks, int threads, IProgress<FileProgress>? progress, CancellationToken cancellation)
{
    /// <summary>
    /// Files up to this length go side by side. A longer one has all the threads, which bounds memory.
    /// </summary>
    private const int SmallFileLength = 1 << 20;

    private const int MaxFilesInBatch = 1 << 16, MaxWrappedLength = 32 << 20;

    // Made when the first file is read, so that its total leaves out those that were skipped.
    private ProgressMeter Meter =>
        field ??= new(progress, tasks.Sum(task => task.Result is null ? task.Input.Length : 0));

    /// <summary>The unfinished files, cut so that the keys or signatures of each lot are one RSA batch.</summary>
    /// <param name="wrappedLength">How many bytes of RSA blocks each file has.</param>
    public IEnumerable<FileTask[]> Batches(int wrappedLength)
    {
        int filesInBatch = Math.Clamp(MaxWrappedLength / wrappedLength, 1, MaxFilesInBatch);
        return tasks.Where(task => task.Result is null).Chunk(filesInBatch);
    }

    /// <summary>Runs a short step on the index of each unfinished file.</summary>
    public void ForEach(IReadOnlyList<FileTask> batch, Action<int> step)
    {
        try
        {
            ParallelOptions options = new() { MaxDegreeOfParallelism = threads, CancellationToken = cancellation };
            Parallel.For(0, batch.Count, options, index => batch[index].Try(() => step(index)));
        }
        catch (AggregateException errors)
        {
            ExceptionDispatchInfo.Throw(errors.InnerExceptions[0]);
        }
    }

    /// <summary>Runs a step that reads all of each unfinished file, given its index and how to go about it.</summary>
    /// <param name="batch">The files.</param>
    /// <param name="step">The work, which must block rather than wait asynchronously.</param>
    /// <param name="sideBySide">For a step that takes one thread and little memory, whatever the file's length.</param>
    public void ReadEach(FileTask[] batch, Action<int, Transfer> step, bool sideBySide = false)
    {
        ProgressMeter meter = Meter;

        void Read(int index, int ownThreads)
        {
            long reported = 0;
            void Advance(long bytes)
            {
                Interlocked.Add(ref reported, bytes);
                meter.Add(bytes);
            }

            try
            {
                step(index, new(Waiting.Blocking(cancellation), ownThreads, Advance));
            }
            finally
            {
                // A file that fails counts as dealt with to its end, so that the progress reaches its total.
                meter.Add(Math.Max(0, batch[index].Input.Length - reported));
            }
        }

        bool IsShared(int index) => sideBySide || batch[index].Input.Length <= SmallFileLength;

        ForEach(batch, index =>
        {
            if (IsShared(index))
                Read(index, ownThreads: 1);
        });
        foreach (int index in Enumerable.Range(0, batch.Length).Where(index => !IsShared(index)))
            batch[index].Try(() => Read(index, threads));
    }

    public FileResult[] Finish()
    {
        Meter.Finish();
        return [.. tasks.Select(task => task.Result ?? throw new InvalidOperationException("A file was left out."))];
    }
}
