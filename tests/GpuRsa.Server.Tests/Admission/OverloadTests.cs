using System.Text.Json.Nodes;
using GpuRsa.Server.Admission;

namespace GpuRsa.Server.Tests.Admission;

public sealed class OverloadTests
{
    [Fact]
    public async Task AtTenTimesCapacityHealthAnswersAndAnotherClientGetsIn()
    {
        await using LocalServer server = await LocalServer.StartAsync(site =>
        {
            site.Json["limits"] = new JsonObject { ["items_in_flight"] = 40 };
            site.AddClient("greedy", "k", "sign");
        });
        Caller greedy = server.As("greedy");
        Task held = server.Backend.Hold();
        Task<Answer>[] flood = [.. Enumerable.Range(0, 40).Select(_ => greedy.PostAsync("sign/k", Batch(10)))];
        await held;
        Task<Answer> modest = server.Root.PostAsync("sign/k", Batch(10));
        await server.UntilArrivedAsync(41);
        Assert.Equal(200, (await server.Root.GetAsync("sys/health")).Status);

        // The greedy client's half holds two of its requests. The rest give up, and only then does the engine go on.
        await OutlastPatienceAsync(server, () => flood.Count(request => request.IsCompleted) == 38);
        server.Backend.Release();
        Answer[] answers = await Task.WhenAll(flood);
        Assert.Equal(200, (await modest).Status);
        Assert.Equal(2, answers.Count(answer => answer.Status == 200));
        Assert.Equal(38, answers.Count(answer => answer is { Status: 503, Headers.RetryAfter: not null }));
        Assert.Contains("refusals_total{reason=\"overloaded\"} 38", await server.MetricsAsync());
        Assert.Equal(200, (await greedy.PostAsync("sign/k", Batch(20))).Status);
    }

    [Fact]
    public async Task ALargeBatchGivesTheEngineOnePortionAndStopsWhenItsCallerLeaves()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        using CancellationTokenSource leave = new();

        // Quick work of another kind must not lengthen the portion, nor the batch keep its client's others out.
        var unsigned = new { batch_input = Enumerable.Repeat(new { signature = "vault:v1:" }, 1000) };
        await server.Root.PostAsync("verify/k", unsigned);
        int before = server.Backend.Rows;
        Task held = server.Backend.Hold();
        Task<Answer> large = server.Root.PostAsync("sign/k", Batch(10_000), leave.Token);
        await held;
        Assert.Equal(200, (await server.Root.PostAsync("sign/k", """{"batch_input":[{}]}""")).Status);

        await leave.CancelAsync();
        await Assert.ThrowsAnyAsync<OperationCanceledException>(() => large);
        await Until.TrueAsync(() => server.Site.ReadAuditLog().Contains("\"items\":10000,\"status\":499"));
        server.Backend.Release();
        Assert.Equal(200, (await server.Root.PostAsync("sign/k")).Status);
        Assert.InRange(server.Backend.Rows - before, 1, EnginePace.LeastPortion + 1);
    }

    [Fact]
    public async Task ABatchLargerThanTheLimitLeavesRoomForAnotherClient()
    {
        await using LocalServer server = await LocalServer.StartAsync(site =>
        {
            site.Json["limits"] = new JsonObject { ["items_in_flight"] = 40 };
            site.AddClient("greedy", "k", "sign");
        });
        Task held = server.Backend.Hold();
        Task<Answer> large = server.As("greedy").PostAsync("sign/k", Batch(50));
        await held;

        // Its one item fails without the engine, but only after it has been given room.
        Assert.Equal(200, (await server.Root.PostAsync("sign/k", """{"batch_input":[{}]}""")).Status);
        server.Backend.Release();
        Assert.Equal(50, (await large).Results.Length);
    }

    [Fact]
    public async Task BodiesThatNeverComeFillOnlyTheirClientsShare()
    {
        await using LocalServer server = await LocalServer.StartAsync(site => site.AddClient("slow", "k", "sign"));
        Caller slow = server.As("slow");
        string head = slow.HeadOfSigning($"Content-Length: {32 << 20}\r\nExpect: 100-continue");
        using StreamReader first = await slow.SendRawAsync(head);
        Assert.Equal("HTTP/1.1 100 Continue", await first.ReadLineAsync());
        using StreamReader second = await slow.SendRawAsync(head);
        await server.UntilArrivedAsync(2);

        // A long body in chunks counts as one of the largest too.
        Answer chunked = await server.Root.SendAsync(
            "POST", "transit/sign/k", new { input = new byte[40_000] }, sent => sent.TransferEncodingChunked = true);
        Assert.Equal(200, chunked.Status);
        Task<string?> refusal = second.ReadLineAsync();
        await OutlastPatienceAsync(server, () => refusal.IsCompleted);
        Assert.Equal("HTTP/1.1 503 Service Unavailable", await refusal);
    }

    /// <summary>A request is counted before it starts to wait, so one step of the clock may come too early.</summary>
    private static Task OutlastPatienceAsync(LocalServer server, Func<bool> haveGivenUp) => Until.TrueAsync(() =>
    {
        if (haveGivenUp())
            return true;
        server.Clock.Advance(Deadline.Patience);
        return false;
    });

    private static object Batch(int count) => new { batch_input = Enumerable.Repeat(new { input = "aGk=" }, count) };
}
