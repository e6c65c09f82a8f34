using GpuRsa.Buffers;

namespace GpuRsa.Gpu.Devices;

/// <summary>Runs long actions side by side, on threads of their own, so that none waits for the thread pool.</summary>
internal static class Together
{
    /// <summary>Runs the first action here. Waits for all, then rethrows the first exception as it is.</summary>
    public static void Run(params Action[] actions)
    {
        List<Task> others = new(actions.Length - 1);
        try
        {
            foreach (Action action in actions.AsSpan(1))
                others.Add(Start(action));
            actions[0]();
        }
        finally
        {
            // The others may be using the caller's memory. WaitAny waits for one, and does not throw what it did.
            foreach (Task other in others)
                Uninterrupted.Wait(other, static task => Task.WaitAny(task));
        }
        foreach (Task other in others)
            other.GetAwaiter().GetResult();
    }

    /// <summary>The same, with one action for each of some values.</summary>
    public static void ForEach<T>(T[] values, Action<T> action) =>
        Run(Array.ConvertAll<T, Action>(values, value => () => action(value)));

    public static Task Start(Action action) =>
        Task.Factory.StartNew(action, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default);
}
