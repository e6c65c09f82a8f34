using System.Diagnostics;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>How long each request of a load waited for its answer.</summary>
internal sealed class Waits
{
    private readonly float[] _sorted;

    /// <param name="ofEachCaller">From <see cref="CollectAsync"/>.</param>
    public Waits(IEnumerable<List<float>> ofEachCaller)
    {
        _sorted = [.. ofEachCaller.SelectMany(waits => waits)];
        Array.Sort(_sorted);
    }

    public int Count => _sorted.Length;

    /// <summary>
    /// One caller, who sends each request as soon as the last is answered. <see cref="Stopclock"/> would need a thread
    /// for each of thousands of callers, so this is its counterpart for calls that are awaited.
    /// </summary>
    /// <param name="start">The timestamp from which all the callers count.</param>
    /// <param name="warmUp">A request that ends in these first seconds is not counted.</param>
    /// <param name="seconds">Nor is one that ends more than so many seconds after them.</param>
    /// <param name="send">Sends a request.</param>
    /// <param name="check">Checks its answer, untimed, and is told whether it is the caller's last.</param>
    /// <returns>Milliseconds.</returns>
    public static async Task<List<float>> CollectAsync<T>(
        long start, double warmUp, double seconds, Func<ValueTask<T>> send, Action<T, bool> check)
    {
        List<float> waits = [];
        bool isLast = false;
        while (!isLast)
        {
            long sent = Stopwatch.GetTimestamp();
            T answer = await send();
            double waited = Stopclock.SecondsSince(sent);
            double now = Stopclock.SecondsSince(start);
            isLast = now >= warmUp + seconds;
            if (now >= warmUp && !isLast)
                waits.Add((float)(waited * 1000));
            check(answer, isLast);
        }
        return waits;
    }

    /// <summary>The milliseconds within which this share of the requests was answered.</summary>
    public float Percentile(double share) => _sorted[(int)(share * (_sorted.Length - 1))];
}
