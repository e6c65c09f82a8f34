using System.Diagnostics;

namespace GpuRsa.Benchmarks.Engine;

/// <summary>A server's load: callers that each await one request, check its answer and send the next at once.</summary>
/// <param name="request">Sends the request of an index, which is drawn at random.</param>
/// <param name="answers">The right answer for each index.</param>
internal sealed class Callers(Func<int, Task<byte[]>> request, byte[][] answers)
{
    /// <summary>Whether a request blocks its caller, which then needs a thread of its own.</summary>
    public bool Block { get; init; }

    /// <summary>Counts the requests that end within the seconds that follow a warm-up under the same load.</summary>
    public string Measure(int callers, double warmUp, double seconds)
    {
        request(0).GetAwaiter().GetResult(); // A GPU compiles its kernels at the first call.
        TaskCreationOptions options = Block ? TaskCreationOptions.LongRunning : TaskCreationOptions.None;
        TaskFactory starter = new(options, TaskContinuationOptions.None);
        long start = Stopwatch.GetTimestamp();
        Task<List<float>> Start(int _) => starter.StartNew(() => CallAsync(start, warmUp, seconds)).Unwrap();

        Waits waits = new(Task.WhenAll(Enumerable.Range(0, callers).Select(Start)).GetAwaiter().GetResult());
        if (waits.Count == 0)
            return "no request ended in time: use fewer callers or more seconds";
        return $"{waits.Count / seconds,10:N0} a second; p50 {waits.Percentile(0.5):F2} ms, "
            + $"p99 {waits.Percentile(0.99):F2} ms, slowest {waits.Percentile(1):F2} ms";
    }

    private Task<List<float>> CallAsync(long start, double warmUp, double seconds)
    {
        int index = 0;
        ValueTask<byte[]> Send()
        {
            index = Random.Shared.Next(answers.Length);
            return new(request(index));
        }
        void Check(byte[] answer, bool _) => Correctness.Check(answer.AsSpan().SequenceEqual(answers[index]));

        double end = warmUp + seconds;
        return Waits.CollectAsync(start, end, counts: now => now >= warmUp && now < end, Send, Check);
    }
}
