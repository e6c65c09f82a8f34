using System.Runtime.InteropServices;
using GpuRsa.Server.Commands;
using GpuRsa.Server.Hosting;

namespace GpuRsa.Server.Tests.Hosting;

public sealed class LifeTests
{
    [Fact]
    public async Task HealthIs503UntilTheKeysAreWarm()
    {
        await using LocalServer server = await LocalServer.StartAsync(warmUp: false);
        Task held = server.Backend.Hold();
        Task warm = server.Server.WarmUpAsync();
        await held;
        Assert.Equal(503, (await server.Root.GetAsync("sys/health")).Status);

        server.Backend.Release();
        await warm;
        Assert.Equal(200, (await server.Root.SendAsync("HEAD", "sys/health")).Status);
    }

    [Fact]
    public async Task AnOldConnectionIsClosedAfterItsReply()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        Assert.Null((await server.Root.PostAsync("sign/k")).Headers.ConnectionClose);
        server.Clock.Advance(ConnectionAge.Limit);
        Assert.True(await server.Root.PostAsync("sign/k") is { Status: 200, Headers.ConnectionClose: true });
        Assert.Null((await server.Root.PostAsync("sign/k")).Headers.ConnectionClose);
    }

    [Fact]
    public async Task ADrainServesOnAndTheStopFinishesWhatWasAccepted()
    {
        await using LocalServer server = await LocalServer.StartAsync();
        Task drained = RunCommand.WindDownAsync(server.Server, PosixSignal.SIGTERM, new(TextWriter.Null));
        Assert.Equal(503, (await server.Root.GetAsync("sys/health")).Status);
        Assert.True(await server.Root.PostAsync("sign/k") is { Status: 200, Headers.ConnectionClose: true });

        Task held = server.Backend.Hold();
        Task<Answer> accepted = server.Root.PostAsync("sign/k");
        await held;
        Assert.False(drained.IsCompleted);
        server.Clock.Advance(TransitServer.DrainTime);
        await drained;
        Task stopped = server.StopAsync();
        Task askingUntilRefused = Until.TrueAsync(async () => (await server.Root.GetAsync("sys/leader")).Status != 200);
        await Assert.ThrowsAsync<HttpRequestException>(() => askingUntilRefused);

        server.Backend.Release();
        Assert.Equal(200, (await accepted).Status);
        await stopped;
    }
}
