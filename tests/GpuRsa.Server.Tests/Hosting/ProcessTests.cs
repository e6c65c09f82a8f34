using System.Text;

namespace GpuRsa.Server.Tests.Hosting;

/// <summary>The real program. <see cref="LifeTests"/> times a drain, on a fake clock.</summary>
public sealed class ProcessTests
{
    private const int Largest = 32 << 20;

    [Fact]
    public async Task UnderACapOnMemoryItOutlastsLargeBodiesAndStopsCleanly()
    {
        using Site site = new();
        site.AddClient("second", "k", "sign");
        (Child server, string address) = await Child.ServeAsync(site, ("DOTNET_GCHeapHardLimit", "0x18000000"));
        using Child owned = server;
        using Caller root = new(address, Site.TokenOf(Site.Root));
        using Caller second = new(address, Site.TokenOf("second"));

        await SendLargeBodiesAsync(root, second);

        Load load = new(root);
        await server.SignalAsync("HUP");
        await server.LineAsync("reloaded");
        await load.ProgressAsync();
        await load.StopAsync();

        await server.SignalAsync("INT");
        Assert.Equal(0, await server.ExitAsync());
        Assert.DoesNotContain("draining", server.Errors);
    }

    [Fact]
    public async Task SigtermDrainsAndThenStopsCleanly()
    {
        using Site site = new();
        (Child server, string address) = await Child.ServeAsync(site, StartupHook.NoDrainTime);
        using Child owned = server;
        using Caller root = new(address, Site.TokenOf(Site.Root));

        // The server has accepted this request, and its body comes only after the signal.
        using StreamReader reply =
            await root.SendRawAsync(root.HeadOfSigning("Content-Length: 2\r\nExpect: 100-continue"));
        Assert.Equal("HTTP/1.1 100 Continue", await reply.ReadLineAsync());
        await server.SignalAsync("TERM");
        await server.LineAsync("draining");
        await reply.BaseStream.WriteAsync("{}"u8.ToArray());

        Assert.Contains("HTTP/1.1 200 OK", await reply.ReadToEndAsync());
        Assert.Equal(0, await server.ExitAsync());
        Assert.Equal(200, (int)Assert.Single(site.AuditLines())["status"]!);
    }

    /// <summary>Together the bodies and their copies are larger than the heap.</summary>
    private static async Task SendLargeBodiesAsync(Caller first, Caller second)
    {
        byte[] input = Filled("{\"input\":\"", 'A', "\"}", Largest);
        byte[] batch = Filled("""{"batch_input":[{"input":""},{"input":"\n""", 'A', "\"}]}", Largest - 3);
        byte[] tooLarge = new byte[Largest + 1];
        Answer[] answers = await Task.WhenAll(
            SendAsync(first, input),
            SendAsync(second, input, chunked: true),
            SendAsync(first, batch),
            SendAsync(second, batch),
            SendAsync(first, Filled("{\"x\":", '[', "", Largest)),
            SendAsync(second, Filled("{\"", 'n', "\":1}", Largest)),
            SendAsync(first, tooLarge),
            SendAsync(second, tooLarge, chunked: true));
        Assert.Equal([200, 200, 200, 200, 400, 400, 413, 413], answers.Select(answer => answer.Status));
        Assert.NotNull(answers[2].Results[1]["signature"]);
    }

    /// <summary>On a slow machine a body may wait past the server's patience, and is then sent again.</summary>
    private static async Task<Answer> SendAsync(Caller caller, byte[] body, bool chunked = false, int tries = 4)
    {
        Answer answer = await caller.SendAsync(
            "POST", "transit/sign/k", body, headers => headers.TransferEncodingChunked = chunked);
        return answer.Status == 503 && tries > 1 ? await SendAsync(caller, body, chunked, tries - 1) : answer;
    }

    private static byte[] Filled(string start, char filler, string end, int length)
    {
        byte[] body = new byte[length];
        Array.Fill(body, (byte)filler);
        Encoding.ASCII.GetBytes(start, body);
        Encoding.ASCII.GetBytes(end, body.AsSpan(^end.Length));
        return body;
    }
}
