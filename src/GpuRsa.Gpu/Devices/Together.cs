using GpuRsa.Buffers;

namespace GpuRsa.Gpu.Devices;

/// <summary>Runs long actions side by side, on threads of their own, so that none waits for the thread pool.</summary>
internal static class Together
{
    /// <summary>Runs the first action here. Waits for all, then rethrows the first exception as it is.</summary>
    public static void Run(params Action[] actions)
    {
        Task others = Task.WhenAll(Array.ConvertAll(actions[1..], Start));
        try
        {
            actions[0]();
        }
        finally
        {
            // The others may be using the caller's memory. WaitAny waits for them, and does not throw what they did.
            Uninterrupted.Wait(others, static tasks => Task.WaitAny(tasks));
        }
        others.GetAwaiter().GetResult();
    }

    /// <summary>The same, with one action for each of some values.</summary>
    public static void ForEach<T>(T[] values, Action<T> action) =>
        Run(Array.ConvertAll<T, Action>(values, value => () => action(value)));

    public static Task Start(Action action) =>
        Task.Factory.StartNew(action, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
}
