using System.Diagnostics;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>A server's load: callers that each await one request, check its answer and send the next at once.</summary>
/// <param name="request">Sends the request of an index.</param>
/// <param name="answers">The right answer for each index.</param>
internal sealed class Callers(Func<int, Task<byte[]>> request, byte[][] answers)
{
    /// <summary>Counts only the requests that end within the measured time, which follows a warm-up under the same load.</summary>
    public string Measure(int callers, TimeSpan warmUp, TimeSpan measured)
    {
        request(0).GetAwaiter().GetResult(); // A GPU compiles its kernels at the first call.
        Stopwatch clock = Stopwatch.StartNew();
        Task<List<float>>[] tasks = [.. Enumerable.Range(0, callers).Select(caller => Task.Run(() => Call(caller, clock, warmUp, warmUp + measured)))];
        float[] waits = [.. Task.WhenAll(tasks).GetAwaiter().GetResult().SelectMany(list => list)];
        if (waits.Length == 0)
            return "no request ended in time: use fewer callers or more seconds";
        Array.Sort(waits);
        float Percentile(double share) => waits[(int)(share * (waits.Length - 1))];
        return $"{waits.Length / measured.TotalSeconds,10:N0} a second; p50 {Percentile(0.5):F2} ms, p99 {Percentile(0.99):F2} ms, slowest {waits[^1]:F2} ms";
    }

    private async Task<List<float>> Call(int index, Stopwatch clock, TimeSpan start, TimeSpan end)
    {
        List<float> waits = [];
        for (TimeSpan sent = clock.Elapsed; sent < end; index++)
        {
            byte[] answer = await request(index % answers.Length);
            Correctness.Check(answer.AsSpan().SequenceEqual(answers[index % answers.Length]));
            TimeSpan now = clock.Elapsed;
            if (now >= start && now < end)
                waits.Add((float)(now - sent).TotalMilliseconds);
            sent = now;
        }
        return waits;
    }
}
