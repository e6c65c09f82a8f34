using System.IO.Pipelines;
using System.Net;
using GpuRsa.Server.Hosting;
using GpuRsa.Server.Monitoring;
using GpuRsa.Server.Protocol;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Http;
using Microsoft.AspNetCore.Server.Kestrel.Core;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Options;
using Microsoft.Extensions.Time.Testing;
using BadHttpRequestException = Microsoft.AspNetCore.Http.BadHttpRequestException;

namespace GpuRsa.Server.Tests.Hosting;

/// <summary>
/// Kestrel times its peers by the real clock, and takes no other. So these test our two parts: the limits that we give
/// it, and what we make of its verdict.
/// </summary>
public sealed class SlowSenderTests
{
    private readonly FakeTimeProvider _clock = new();

    [Fact]
    public async Task KestrelIsToldHowSlowAPeerMayBe()
    {
        await using WebApplication web = WebServer.Create(
            new(new(IPAddress.Loopback, 0), UsesTls: false), () => null!, _ => Task.CompletedTask, _clock);
        KestrelServerLimits limits = web.Services.GetRequiredService<IOptions<KestrelServerOptions>>().Value.Limits;

        Assert.Equal(TimeSpan.FromSeconds(10), limits.RequestHeadersTimeout);
        foreach (MinDataRate? rate in (MinDataRate?[])[limits.MinRequestBodyDataRate, limits.MinResponseDataRate])
            Assert.Equal((32_768, TimeSpan.FromSeconds(5)), (rate!.BytesPerSecond, rate.GracePeriod));
    }

    [Fact]
    public async Task ABodyThatKestrelGivesUpOnGets408AndALineInTheAuditLog()
    {
        using Site site = new();
        using RsaEngine engine = RsaEngine.CreateSequential();
        Journal journal = new(TextWriter.Null);
        using LiveSettings settings = new(site.Save(), engine, journal);
        using MemoryStream log = new();
        using AuditLog audit = new(() => log, journal, _clock);
        using ServerMetrics metrics = new(Route.Names);
        Routes routes = new(engine, new(() => settings.Current.Limits, _clock), metrics);
        Dispatcher dispatcher = new(settings, routes, audit, metrics, journal, _clock);

        Pipe body = new();
        await body.Writer.CompleteAsync(new BadHttpRequestException("slow", StatusCodes.Status408RequestTimeout));
        DefaultHttpContext http = new();
        http.Features.Set(new ConnectionAge(_clock));
        http.Request.Method = "POST";
        http.Request.Path = "/v1/transit/sign/k";
        http.Request.Headers["X-Vault-Token"] = Site.TokenOf(Site.Root);
        http.Request.ContentLength = 1000;
        http.Request.Body = body.Reader.AsStream();
        await dispatcher.HandleAsync(http);

        Assert.Equal(408, http.Response.StatusCode);
        Assert.Contains("\"status\":408", System.Text.Encoding.UTF8.GetString(log.ToArray()));
    }
}
