using System.Collections.Concurrent;
using System.Runtime.InteropServices;
using GpuRsa.Backends;
using GpuRsa.Buffers;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu;

/// <summary>The sequential and the multicore back end: the same lanes, on one thread or on several.</summary>
/// <remarks>
/// A <see cref="CpuPlan"/> chooses the arithmetic for a batch. Each thread then takes portions of rows from a
/// <see cref="RowDealer"/>, and computes a portion one <em>group</em> at a time, with a row in each lane. All that a
/// thread computes lies in one <see cref="Arena"/>, which is wiped when it has no more rows.
/// </remarks>
/// <param name="threads">The most that a batch may use.</param>
/// <param name="kind">The arithmetic; by default the fastest.</param>
/// <param name="tables">Keeps the keys' tables, and is disposed of with the back end.</param>
internal sealed class CpuBackend(int threads, LaneKind? kind = null, KeyTableCache? tables = null) : RsaBackend
{
    private const int ArenaBlockSize = 256 << 10;
    private const string RefusedLater = "executable pages are refused, so only sizes used before run emitted code";

    private readonly LaneKind _kind = kind ?? LaneKinds.Fastest;
    private readonly KeyTableCache _tables = tables ?? new(KeyTableCache.DefaultBudget);
    private readonly ConcurrentQueue<Arena> _idleArenas = new();

    public override string Description
    {
        get
        {
            string cpu = $"CPU, {threads} {(threads == 1 ? "thread" : "threads")}";
            if (_kind.WasRefused)
                return $"{cpu}, {LaneKinds.Portable[0]}; {RefusedLater}";
            return Processor.Obstacle is { } obstacle ? $"{cpu}, {_kind}; {obstacle}" : $"{cpu}, {_kind}";
        }
    }

    public override int Threads => threads;

    public override void Run(Work work, IRowJob job, CancellationToken cancellation)
    {
        if (job.Count == 0)
            return;
        CpuPlan plan = CpuPlan.For(work.Size, job.Count, threads, _kind);
        RowDealer dealer = new(job.Count, threads, plan.RowsWorthAThread);
        Parts.Run(dealer.Workers, dealer.Workers, (_, _) =>
        {
            if (dealer.IsEmpty)
                return;
            using VectorGuard.Scope guard = VectorGuard.Enter();
            Arena arena = _idleArenas.TryDequeue(out Arena? idle) ? idle : new(ArenaBlockSize);
            try
            {
                ComputePortions(work, plan, job, dealer, arena, cancellation);
            }
            catch
            {
                dealer.Close();
                throw;
            }
            finally
            {
                arena.Dispose();
                _idleArenas.Enqueue(arena);
            }
        });
    }

    public override void Dispose()
    {
        _tables.Dispose();
        _idleArenas.Clear();
    }

    private void ComputePortions(
        Work work, CpuPlan plan, IRowJob job, RowDealer dealer, Arena arena, CancellationToken cancellation)
    {
        IGroupOperation operation = Start(work, plan, arena);
        int mostRows = Math.Min(job.Count, RowDealer.MaxRows);
        Span<byte> inputs = arena.TakeBytes(mostRows * work.InputLength);
        Span<byte> results = arena.TakeBytes(mostRows * work.ResultLength);
        Span<bool> passed = MemoryMarshal.Cast<byte, bool>(arena.TakeBytes(mostRows));
        while (dealer.TryTake(out int first, out int rows))
        {
            job.Fill(first, inputs[..(rows * work.InputLength)]);
            for (int row = 0; row < rows; row += plan.GroupRows)
            {
                cancellation.ThrowIfCancellationRequested();
                int count = Math.Min(plan.GroupRows, rows - row);
                Span<byte> from = inputs.Slice(row * work.InputLength, count * work.InputLength);
                Span<byte> to = results.Slice(row * work.ResultLength, count * work.ResultLength);
                operation.Compute(first + row, from, to, passed.Slice(row, count));
            }
            job.Drain(first, results[..(rows * work.ResultLength)], passed[..rows]);
        }
    }

    private IGroupOperation Start(Work work, CpuPlan plan, Arena arena) => work.Kind switch
    {
        WorkKind.Public => new PublicOperation(work, plan.Kind, plan.GroupRows, _tables, arena),
        WorkKind.Private => new PrivateOperation(work, plan.Kind, plan.GroupRows, _tables, arena),
        _ => new PowerOperation(work.Powers, plan.Kind, plan.GroupRows, arena),
    };
}
