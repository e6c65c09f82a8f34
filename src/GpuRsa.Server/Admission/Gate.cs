using System.Collections.Concurrent;
using GpuRsa.Server.Configuration;

namespace GpuRsa.Server.Admission;

/// <summary>
/// Decides when a request may start, so that the server's memory is bounded and no client can shut out another.
/// </summary>
/// <remarks>
/// The server has two budgets: bytes of memory, and items in flight. Each client has a share of half of each, and also
/// a budget of the engine's time (see <see cref="EnginePace"/>). A request takes what it needs first from its client's
/// share and then from the server's budget, and waits where there is no room. A client's requests keep their order.
/// Those of different clients do not, so one that waits for much room holds up nobody else. Shares go by name, and so
/// outlast a reload.
/// </remarks>
internal sealed class Gate(Func<Limits> limits, TimeProvider time)
{
    private readonly ConcurrentDictionary<string, Share> _shares = new();
    private readonly ConcurrentDictionary<(string Operation, int KeyBits), EnginePace> _paces = new();

    public Budget Bytes { get; } = new(() => limits().BytesInFlight, time, inOrder: false);

    public Budget Items { get; } = new(() => limits().ItemsInFlight, time, inOrder: false);

    /// <summary>Each kind of work has its own, since verifying is many times quicker than signing.</summary>
    public EnginePace PaceOf(string operation, int keyBits) =>
        _paces.GetOrAdd((operation, keyBits), static (_, clock) => new(clock), time);

    public Ticket CreateTicket(string client, CancellationToken cancellation)
    {
        Share share = _shares.GetOrAdd(client, static (_, gate) => gate.CreateShare(), this);
        return new(this, share, time, cancellation);
    }

    private Share CreateShare() => new(
        Bytes: new(() => limits().BytesInFlight / 2, time),
        Items: new(() => limits().ItemsInFlight / 2, time),
        EngineTime: new(() => EnginePace.NanosecondsForClient, time));

    public sealed record Share(Budget Bytes, Budget Items, Budget EngineTime);
}
