using System.Diagnostics;
using ILGPU;
using static GpuRsa.Gpu.Ptx.PtxMachine;

namespace GpuRsa.Gpu.Ptx;

/// <summary>Hopper's copy engine, which fills shared memory from the buffer while a group computes.</summary>
/// <remarks>
/// One copy is in flight at a time. The engine reports to a signal in shared memory, an <c>mbarrier</c>: a thread tells
/// the signal how many bytes to expect, and the engine counts them off. When all have arrived, the signal's phase
/// flips. The whole group makes every call, and its first thread gives the orders.
/// </remarks>
/// <param name="Machine">What computes.</param>
/// <param name="Buffer">The start of the buffer.</param>
/// <param name="Shared">The start of shared memory.</param>
/// <param name="SignalAt">Where the signal's two aligned words lie in shared memory.</param>
internal readonly record struct BulkCopier(Machine Machine, Address Buffer, Address Shared, int SignalAt)
{
    private Word Signal => MemoryAt(Shared.Base, 4 * SignalAt);

    /// <summary>Sets the signal up, before the first copy.</summary>
    public void Open()
    {
        if (Machine is PtxMachine ptx)
            ptx.Print($"{IfFirst(ptx)} mbarrier.init.shared::cta.b64", Signal, 1);
        ByteMatrix.FenceStores(Machine);
        Machine.SyncGroup();
    }

    /// <summary>All three numbers count words, and are multiples of four.</summary>
    public unsafe void Start(int from, int to, int words)
    {
        Debug.Assert(from % 4 == 0 && to % 4 == 0 && words % 4 == 0);
        if (Machine is PtxMachine ptx)
        {
            const string copy = "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes";
            string ifFirst = IfFirst(ptx);
            uint bytes = 4 * (uint)words;
            ptx.Print($"{ifFirst} mbarrier.arrive.expect_tx.shared::cta.b64", Text("_"), Signal, bytes);
            ptx.Print(
                $"{ifFirst} {copy}", MemoryAt(Shared.Base, 4 * to), MemoryAt(Buffer.Base, 4 * from), bytes, Signal);
        }
        else if (Group.IsFirstThread)
        {
            Span<uint> source = new((uint*)Buffer.Base.Value + from, words);
            Span<uint> target = new((uint*)Shared.Base.Value + to, words);
            source.CopyTo(target);
        }
    }

    /// <summary>Waits for the copy in flight, and then for the group.</summary>
    /// <param name="isOdd">Whether an odd number of copies came before this one, which is the phase to await.</param>
    public void Await(bool isOdd)
    {
        if (Machine is PtxMachine ptx)
        {
            Word again = ptx.PrintLabel();
            Word arrived = ptx.NewPredicate();
            ptx.Print("mbarrier.try_wait.parity.shared::cta.b64", arrived, Signal, isOdd ? 1u : 0u);
            ptx.Print($"@!{arrived} bra", again);
        }
        Machine.SyncGroup();
    }

    /// <summary>Gives the signal's words back, once the last copy has been awaited.</summary>
    public void Close()
    {
        if (Machine is PtxMachine ptx)
            ptx.Print($"{IfFirst(ptx)} mbarrier.inval.shared::cta.b64", Signal);
    }

    /// <summary>A prefix that makes an instruction run on the group's first thread alone.</summary>
    private static string IfFirst(PtxMachine ptx)
    {
        Word isFirst = ptx.NewPredicate();
        ptx.Print("setp.eq.u32", isFirst, ptx.Print32("mov.u32", Text("%tid.x")), 0);
        return $"@{isFirst}";
    }
}
