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
    /// <param name="start">The timestamp from which the seconds run.</param>
    /// <param name="seconds">The first request to end after so many is the last.</param>
    /// <param name="counts">Whether to keep the wait of a request that ended so many seconds after the start.</param>
    /// <param name="send">Sends a request.</param>
    /// <param name="check">Checks its answer, untimed, and is told whether it is the caller's last.</param>
    /// <returns>Milliseconds.</returns>
    public static async Task<List<float>> CollectAsync<T>(
        long start, double seconds, Func<double, bool> counts, Func<ValueTask<T>> send, Action<T, bool> check)
    {
        List<float> waits = [];
        bool isLast = false;
        while (!isLast)
        {
            long sent = Stopwatch.GetTimestamp();
            T answer = await send();
            double waited = Stopclock.SecondsSince(sent);
            double now = Stopclock.SecondsSince(start);
            isLast = now >= seconds;
            if (counts(now))
                waits.Add((float)(waited * 1000));
            check(answer, isLast);
        }
        return waits;
    }

    /// <summary>The milliseconds within which this share of the requests was answered.</summary>
    public float Percentile(double share) => _sorted[(int)(share * (_sorted.Length - 1))];
}
