using System.Diagnostics;
using GpuRsa.Server.Access;
using GpuRsa.Server.Admission;
using GpuRsa.Server.Buffers;
using GpuRsa.Server.Configuration;
using GpuRsa.Server.Keys;
using GpuRsa.Server.Monitoring;
using GpuRsa.Server.Operations;
using GpuRsa.Server.Protocol;
using Microsoft.AspNetCore.Http;

namespace GpuRsa.Server.Hosting;

/// <summary>Answers the routes that need a token. Who may do what is decided here, before any body is read.</summary>
internal sealed class Routes(RsaEngine engine, Gate gate, ServerMetrics metrics)
{
    /// <exception cref="RefusalException">The request is not carried out.</exception>
    public Task AnswerAsync(Exchange exchange, Settings settings)
    {
        Route route = exchange.Route;
        IReadOnlyDictionary<string, NamedKey> keys = settings.Keys.ByName;
        NamedKey? key = route.Key is null ? null : keys.GetValueOrDefault(route.Key);
        exchange.Entry.Key = key?.Name;

        Client client = settings.Clients.Find(exchange.Token) ?? throw RefusalException.Denied();
        exchange.Entry.Client = client.Name;
        route.CheckVerb(exchange.Http.Request);
        if (!Allows(client, route))
            throw RefusalException.Denied();

        // Such a caller expects a reply that only a third party can open, and must not get a plain one.
        if (exchange.Http.Request.Headers["X-Vault-Wrap-TTL"].ToString().Length > 0)
            throw new RefusalException("X-Vault-Wrap-TTL is refused: this server does not wrap responses");

        switch (route.Kind)
        {
            case RouteKind.Metrics:
                return ExportMetricsAsync(exchange.Reply);
            case RouteKind.LookupSelf:
                exchange.Answer(Descriptions.Self(client));
                return Task.CompletedTask;
            case RouteKind.ListKeys:
                exchange.Answer(ListKeys(keys.Keys, client));
                return Task.CompletedTask;
            case RouteKind.ReadKey:
                exchange.Answer(Descriptions.Key(key ?? throw NoKey(StatusCodes.Status404NotFound), exchange.Now));
                return Task.CompletedTask;
            default:
                return ComputeAsync(exchange, client, key ?? throw NoKey(StatusCodes.Status400BadRequest));
        }
    }

    private static bool Allows(Client client, Route route) => route.Kind switch
    {
        RouteKind.LookupSelf or RouteKind.ListKeys => true,
        RouteKind.Metrics => client.ReadsMetrics,
        RouteKind.ReadKey => client.RightsOn(route.Key!) != Rights.None,
        _ => route.Key is not null && (client.RightsOn(route.Key) & route.Right) != Rights.None,
    };

    private static RefusalException NoKey(int status) => new("key not found", status);

    /// <summary>Vault answers an empty list with 404.</summary>
    private static byte[] ListKeys(IEnumerable<string> names, Client client)
    {
        string[] permitted = [.. names.Where(name => client.RightsOn(name) != Rights.None)];
        if (permitted.Length == 0)
            throw new RefusalException("this client may use no key", StatusCodes.Status404NotFound);
        return Descriptions.KeyList(permitted);
    }

    private static Handler CreateHandler(Route route, HandlerContext context) => route.Kind switch
    {
        RouteKind.Sign => new SignHandler(context, route.Option),
        RouteKind.Verify => new VerifyHandler(context, route.Option),
        RouteKind.Encrypt => new EncryptHandler(context),
        RouteKind.Decrypt => new DecryptHandler(context),
        RouteKind.Rewrap => new RewrapHandler(context),
        RouteKind.Datakey => new DatakeyHandler(context, route.Option!),
        _ => throw new UnreachableException(),
    };

    private async Task ComputeAsync(Exchange exchange, Client client, NamedKey key)
    {
        Ticket ticket = exchange.Ticket = gate.CreateTicket(client.Name, exchange.Http.RequestAborted);
        using WipedBuffer body = new();
        await BodyReceiver.ReceiveAsync(exchange.Http.Request, ticket, body);

        using Handler handler = CreateHandler(exchange.Route, new(engine, key, exchange.Now, body));
        handler.Read();
        exchange.Entry.Items = handler.Count;
        exchange.Entry.Version = handler.HighestVersion;
        ticket.KeepBytes(BodyReceiver.Weight(body.Length, handler.Count));
        EnginePace pace = gate.PaceOf(exchange.Route.Name, handler.LargestKeyBits);
        if (!await ticket.TakeTimeAndItemsAsync(pace.Nanoseconds(handler.Count), handler.Count))
            throw RefusalException.Overloaded();

        await handler.ComputeAsync(pace, ticket.Cancellation);
        ticket.ReturnTime();
        exchange.Reply.StartEnvelope(exchange.Entry.Id);
        handler.Write(exchange.Reply);
        exchange.Reply.EndEnvelope();
    }

    private async Task ExportMetricsAsync(Reply reply)
    {
        using MemoryStream text = new();
        await metrics.ExportAsync(text);
        reply.ContentType = "text/plain; version=0.0.4; charset=utf-8";
        reply.Raw(text.ToArray());
    }
}
