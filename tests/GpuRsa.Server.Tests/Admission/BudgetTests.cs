using GpuRsa.Server.Admission;
using Microsoft.Extensions.Time.Testing;

namespace GpuRsa.Server.Tests.Admission;

public sealed class BudgetTests
{
    private readonly FakeTimeProvider _clock = new();

    [Fact]
    public async Task ALargePartIsNotOvertakenAndItsLeavingLetsOthersIn()
    {
        Budget budget = new(() => 10, _clock);
        using CancellationTokenSource leave = new();
        Assert.True(await Take(budget, 6));
        Task<bool> large = Take(budget, 50, leave.Token);
        Task<bool> small = Take(budget, 1);
        Assert.False(small.IsCompleted);

        await leave.CancelAsync();
        await Assert.ThrowsAnyAsync<OperationCanceledException>(() => large);
        Assert.True(await small);

        large = Take(budget, 50);
        budget.Return(7);
        Assert.True(await large);
    }

    [Fact]
    public async Task OutOfOrderAPartThatFitsWaitsForNobody()
    {
        Budget budget = new(() => 10, _clock, inOrder: false);
        Assert.True(await Take(budget, 6));
        Task<bool> large = Take(budget, 5);
        Assert.True(await Take(budget, 4));
        Task<bool> small = Take(budget, 1);
        budget.Return(4);
        Assert.True(await small);
        Assert.False(large.IsCompleted);
    }

    [Fact]
    public async Task AWaitEndsAfterTenSecondsAndTheQueueIsBounded()
    {
        Budget budget = new(() => 1, _clock);
        Assert.True(await Take(budget, 1));
        Task<bool>[] waiting = [.. Enumerable.Range(0, Budget.MaxWaiters).Select(_ => Take(budget, 1))];
        Assert.False(await Take(budget, 1));

        _clock.Advance(TimeSpan.FromSeconds(9.9));
        Assert.DoesNotContain(waiting, task => task.IsCompleted);
        _clock.Advance(TimeSpan.FromSeconds(0.1));
        Assert.DoesNotContain(true, await Task.WhenAll(waiting));
        budget.Return(1);
        Assert.True(await Take(budget, 1));
    }

    [Fact]
    public void APortionFollowsTheEnginesRateAndIgnoresIdleTime()
    {
        EnginePace pace = new(_clock);
        foreach (int itemsPerSecond in (int[])[2_000_000, 2_000])
        {
            for (int portion = 0; portion < 250; portion++)
            {
                int items = Math.Min(pace.ItemsInPortion, 200_000);
                pace.Start();
                _clock.Advance(TimeSpan.FromSeconds((double)items / itemsPerSecond));
                pace.Finish(items);
                _clock.Advance(TimeSpan.FromMinutes(1));
            }
            Assert.InRange(pace.ItemsInPortion, 0.12 * itemsPerSecond, 0.13 * itemsPerSecond);
        }
    }

    [Fact]
    public async Task ARequestThatTheServerTurnsAwayGivesItsClientsShareBack()
    {
        Gate gate = new(() => new(BytesInFlight: 10), _clock);
        Assert.True(await Take(gate.Bytes, 10));
        using (Ticket refused = gate.CreateTicket("client", default))
        {
            ValueTask<bool> waiting = refused.TakeBytesAsync(5);
            _clock.Advance(Deadline.Patience);
            Assert.False(await waiting);
        }

        gate.Bytes.Return(10);
        using Ticket next = gate.CreateTicket("client", default);
        ValueTask<bool> taken = next.TakeBytesAsync(5);
        _clock.Advance(Deadline.Patience);
        Assert.True(await taken);
    }

    /// <summary>The server has room for 10 bytes and 10 items, and a client for 5 of each.</summary>
    [Theory]
    [InlineData(5, 5, 5, true), InlineData(5, 2, 1, true), InlineData(2, 4, 1, true), InlineData(50, 1, 50, true)]
    [InlineData(5, 2, 5, false)]
    public async Task ATicketGivesBackJustWhatItTook(int bytes, int kept, int items, bool hasRoom)
    {
        Gate gate = new(() => new(BytesInFlight: 10, ItemsInFlight: 10), _clock);
        Gate.Share share = new(new(() => 5, _clock), new(() => 5, _clock), EngineTime: new(() => 100, _clock));
        int othersItems = hasRoom ? 5 : 10;
        Assert.True(await Take(gate.Items, othersItems));
        using (Ticket ticket = new(gate, share, _clock, default))
        {
            Assert.True(await ticket.TakeBytesAsync(bytes));
            ticket.KeepBytes(kept);
            ValueTask<bool> admitted = ticket.TakeTimeAndItemsAsync(nanoseconds: 60, items);
            _clock.Advance(Deadline.Patience);
            Assert.Equal(hasRoom, await admitted);
            if (hasRoom)
                ticket.ReturnTime();
        }
        gate.Items.Return(othersItems);

        foreach (Budget budget in (Budget[])[gate.Bytes, gate.Items, share.Bytes, share.Items, share.EngineTime])
        {
            Assert.True(Take(budget, budget.Capacity).IsCompleted, "Something was not given back.");
            Assert.False(Take(budget, 1).IsCompleted, "Too much was given back.");
        }
    }

    [Fact]
    public async Task AClientWhoseTimeIsSpentWaitsAndOthersDoNot()
    {
        Gate gate = new(() => new(), _clock);
        using Ticket first = gate.CreateTicket("busy", default), second = gate.CreateTicket("busy", default);
        using Ticket other = gate.CreateTicket("other", default);
        Assert.True(await first.TakeTimeAndItemsAsync(nanoseconds: 250_000_000, items: 1));
        ValueTask<bool> waiting = second.TakeTimeAndItemsAsync(nanoseconds: 1, items: 1);
        Assert.False(waiting.IsCompleted);
        Assert.True(other.TakeTimeAndItemsAsync(nanoseconds: 1, items: 1).AsTask().IsCompleted);
        first.ReturnTime();
        Assert.True(await waiting);
    }

    private Task<bool> Take(Budget budget, long amount, CancellationToken cancellation = default) =>
        budget.TakeAsync(amount, new(_clock), cancellation).AsTask();
}
