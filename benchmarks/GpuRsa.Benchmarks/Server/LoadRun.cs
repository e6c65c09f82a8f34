using System.Diagnostics;
using System.Text;
using GpuRsa.Benchmarks.Engine;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Server;

/// <summary>What one workload measured of one server.</summary>
/// <param name="Rate">Signatures a second, from the first request to the last reply.</param>
/// <param name="ServerCpu">Microseconds of the server's CPU time for each signature.</param>
/// <param name="LoadCpu">The same, for this process.</param>
/// <param name="Waits">Each request's.</param>
/// <param name="PeakBytes">The server's largest resident memory so far.</param>
internal sealed record LoadRun(double Rate, double ServerCpu, double LoadCpu, Waits Waits, long PeakBytes)
{
    private const int LeastDistinctRequests = 4;

    public static async Task<LoadRun> MeasureAsync(
        TransitProcess server, Workload workload, double warmUp, double seconds)
    {
        SigningRequest[] requests = new SigningRequest[Math.Max(workload.Keys, LeastDistinctRequests)];
        for (int i = 0; i < requests.Length; i++)
        {
            int key = i % workload.Keys;
            string token = server.Tokens[i % server.Tokens.Length];
            requests[i] = new(workload, $"k{key}", await server.PublicKeyAsync(key), token);
        }
        Connection[] connections = await Task.WhenAll(
            Enumerable.Range(0, workload.Connections).Select(_ => Connection.OpenAsync(server.Address, server.Tls)));
        Task<List<float>[]> DriveAllAsync(double duration) => Task.WhenAll(
            connections.Select((each, index) => Task.Run(() => DriveAsync(each, requests, index, duration))));

        await DriveAllAsync(warmUp);
        TimeSpan serverBefore = server.Process.TotalProcessorTime;
        TimeSpan loadBefore = Environment.CpuUsage.TotalTime;
        long start = Stopwatch.GetTimestamp();
        List<float>[] ofEachConnection = await DriveAllAsync(seconds);
        double elapsed = Stopclock.SecondsSince(start);
        TimeSpan loadCpu = Environment.CpuUsage.TotalTime - loadBefore;
        server.Process.Refresh();
        TimeSpan serverCpu = server.Process.TotalProcessorTime - serverBefore;

        Array.ForEach(connections, connection => connection.Dispose());
        Parallel.ForEach(requests, request => request.Verify());
        Waits waits = new(ofEachConnection);
        double signatures = (double)waits.Count * workload.Batch;
        long memory = Math.Max(server.Process.PeakWorkingSet64, server.Process.WorkingSet64);
        return new(
            signatures / elapsed,
            serverCpu.TotalMicroseconds / signatures,
            loadCpu.TotalMicroseconds / signatures,
            waits,
            memory);
    }

    public override string ToString() =>
        $"{Rate,11:N0}/s  p50 {Waits.Percentile(0.5),7:F1} ms  p99 {Waits.Percentile(0.99),7:F1} ms  "
        + $"CPU each {ServerCpu,7:F2} us (load {LoadCpu:F2})  {PeakBytes >> 20} MiB";

    /// <summary>Every request counts, even the last, since the server's CPU time includes them all.</summary>
    private static Task<List<float>> DriveAsync(
        Connection connection, SigningRequest[] requests, int first, double seconds)
    {
        int next = first;
        SigningRequest request = null!;
        ValueTask<(int, ReadOnlyMemory<byte>)> Send()
        {
            request = requests[next++ % requests.Length];
            return connection.SendAsync(request.Bytes);
        }

        void Check((int Status, ReadOnlyMemory<byte> Body) reply, bool isLast)
        {
            ReadOnlySpan<byte> body = reply.Body.Span;
            if (reply.Status != 200)
                throw new InvalidDataException($"The server answered {reply.Status}: {Encoding.UTF8.GetString(body)}");
            request.Accept(body, isLast);
        }

        return Waits.CollectAsync(Stopwatch.GetTimestamp(), seconds, counts: _ => true, Send, Check);
    }
}
