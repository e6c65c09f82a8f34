using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

public sealed class MulticoreStarvedPool() : StarvedPoolSuite(RsaEngine.CreateMulticore);

[Collection(typeof(RunAlone))]
public abstract class StarvedPoolSuite(Func<RsaEngineOptions, RsaEngine> createEngine)
{
    [Fact]
    public void TheQueueAnswersWhileEveryPoolThreadIsBlocked()
    {
        using RsaEngine engine = createEngine(TestEngines.Options with { MaxQueuedRequests = 2000 });
        RsaPrivateKey[] keys = TenantKeys.Create(512);
        TaskCompletionSource released = new();
        bool answered = false;

        // A thread of its own, so that its waits run no pool work. More blockers than threads stand first in the pool's
        // queue.
        Thread caller = new(() =>
        {
            ThreadPool.GetMaxThreads(out int most, out int ports);
            int capped = Math.Max(ThreadPool.ThreadCount, Environment.ProcessorCount);
            ThreadPool.SetMaxThreads(capped, ports);
            for (int i = 0; i < 2 * capped + 64; i++)
                ThreadPool.UnsafeQueueUserWorkItem(_ => released.Task.Wait(), null);
            Task[] signatures = [.. Enumerable.Range(0, 5000).Select(i =>
                engine.SignAsync(keys[i % keys.Length], [1], Sha256, Pkcs1))];
            answered = signatures.All(signature => signature.Wait(TimeSpan.FromMinutes(1)));
            released.SetResult();
            ThreadPool.SetMaxThreads(most, ports);
        });
        caller.Start();
        caller.Join();
        Assert.True(answered);
    }
}
