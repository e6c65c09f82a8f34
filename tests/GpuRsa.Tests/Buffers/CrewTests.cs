using System.Diagnostics.CodeAnalysis;
using GpuRsa.Buffers;

namespace GpuRsa.Tests.Buffers;

/// <summary>Each test has a crew of its own, on a system that has no thread to give when the test says so.</summary>
public sealed class CrewTests
{
    private static readonly TimeSpan HangGuard = TimeSpan.FromMinutes(1);

    [Fact]
    public void WithNoThreadTheCallerDoesEveryPartAndALaterCallGetsHelpers()
    {
        bool hasThreads = false;
        Crew crew = CrewThatStartsIf(() => hasThreads);

        // Enough refusals to use up every place in the crew, if a refusal did not give its place back.
        for (int call = 0; call < Environment.ProcessorCount + 3; call++)
        {
            List<int> starts = [];
            Parts.Run(crew, length: 30, parts: 3, (first, _) => starts.Add(first));
            Assert.Equal([0, 10, 20], starts);
        }

        hasThreads = true;
        using Barrier all = new(3);
        Parts.Run(crew, length: 3, parts: 3, (_, _) => Assert.True(all.SignalAndWait(HangGuard)));
    }

    // The second start is refused either to the caller or to the first helper, whichever recruits first.
    [Fact]
    public void ACallerWaitsForTheOneHelperThatItGot()
    {
        int starts = 0, finished = 0;
        Crew crew = CrewThatStartsIf(() => Interlocked.Increment(ref starts) == 1);
        using Barrier both = new(2);
        Parts.Run(crew, length: 4, parts: 4, (part, _) =>
        {
            Assert.True(part >= 2 || both.SignalAndWait(HangGuard));
            Interlocked.Increment(ref finished);
        });
        Assert.Equal(4, finished);
    }

    [Fact]
    public void AHelperThatCannotRecruitStillDoesItsWork()
    {
        // The caller is held inside the first start, so the second start is certain to be the helper's.
        int starts = 0;
        Exception? escaped = null;
        using ManualResetEventSlim over = new();
        Crew crew = new(serve =>
        {
            RefuseUnless(++starts == 1);
            new Thread(() =>
            {
                escaped = Record.Exception(serve.Invoke);
                if (escaped is not null)
                    over.Set();
            })
            { IsBackground = true }.Start();
            Assert.True(over.Wait(HangGuard));
        });

        List<Thread> workers = [];
        Parts.Run(crew, length: 3, parts: 3, (part, _) =>
        {
            workers.Add(Thread.CurrentThread);
            if (part == 2)
                over.Set();
        });
        Assert.Null(escaped);
        Assert.Equal(3, workers.Count(worker => worker != Thread.CurrentThread));
    }

    private static Crew CrewThatStartsIf(Func<bool> hasThread) => new(serve =>
    {
        RefuseUnless(hasThread());
        new Thread(serve) { IsBackground = true }.Start();
    });

    [SuppressMessage("Usage", "CA2201", Justification = "It is what the runtime throws when it can start no thread.")]
    private static void RefuseUnless(bool hasThread)
    {
        if (!hasThread)
            throw new OutOfMemoryException();
    }
}
