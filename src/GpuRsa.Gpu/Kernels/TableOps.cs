using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.Rows;

namespace GpuRsa.Gpu.Kernels;

/// <summary>The unrolled part of a table scan. See <see cref="Intrinsics"/>.</summary>
internal static class TableOps
{
    /// <summary>The entry at <paramref name="index"/> if that is below <paramref name="entries"/>, else <paramref name="chosen"/>.</summary>
    [IntrinsicImplementation]
    public static TRow Choose<TRow>(ref uint first, TRow chosen, uint index, int entries, int rows) where TRow : unmanaged =>
        Row<TRow>(Choose(new(), At(ref first), Words(chosen), index, entries, rows));

    /// <summary>Asks the cache for the words that follow, where a card has an instruction for that.</summary>
    [IntrinsicImplementation]
    public static void Prefetch(ref uint first, int words) => Prefetch(new(), At(ref first), (uint)words);

    private static void Prefetch(Machine machine, Address first, Word words)
    {
        if (machine is PtxMachine { Target: PtxTarget.Sm90a } ptx && Tune.Get("PF", 1) > 0)
            ptx.Print("cp.async.bulk.prefetch.L2.global", PtxMachine.Place(first.Base, 0), machine.MultiplyAddLow(words, 4, 0));
    }

    private static Word[] Choose(Machine machine, Address first, Word[] chosen, Word index, int entries, int rows)
    {
        Word[] masks = new Word[entries];
        for (uint entry = 0; entry < entries; entry++)
        {
            machine.Subtract(machine.Xor(index, entry), 1, Carry.Out); // Borrows only from zero.
            masks[entry] = machine.Subtract(0, 0, Carry.In);
        }
        for (int at = 0, piece = RowOps.Piece(chosen.Length); at < chosen.Length; at += piece)
        {
            for (int entry = 0; entry < entries; entry++)
            {
                foreach ((int i, Word word) in machine.Load(first, (entry * chosen.Length + at) * rows, piece).Index())
                    chosen[at + i] = machine.Select(masks[entry], word, chosen[at + i]);
            }
        }
        return chosen;
    }
}
