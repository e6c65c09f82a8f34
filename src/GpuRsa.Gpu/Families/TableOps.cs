using GpuRsa.Gpu.Ptx;
using ILGPU.IR.Intrinsics;
using static GpuRsa.Gpu.Ptx.RegisterRow;

namespace GpuRsa.Gpu.Families;

/// <summary>The unrolled part of a table scan. See <see cref="Intrinsics"/>.</summary>
internal static class TableOps
{
    /// <summary>
    /// The entry at <paramref name="index"/> if that is below <paramref name="entries"/>, else
    /// <paramref name="chosen"/>.
    /// </summary>
    [IntrinsicImplementation]
    public static TRow Choose<TRow>(ref uint first, TRow chosen, uint index, int entries, int rows)
        where TRow : unmanaged =>
        Row<TRow>(Choose(new(), At(ref first), Words(chosen), index, entries, rows));

    private static Word[] Choose(Machine machine, Address first, Word[] chosen, Word index, int entries, int rows)
    {
        Word[] masks = new Word[entries];
        for (uint entry = 0; entry < entries; entry++)
        {
            // Subtracting 1 borrows only from zero, and subtracting that borrow from zero gives all ones.
            machine.Subtract(machine.Xor(index, entry), 1, Carry.Out);
            masks[entry] = machine.Subtract(0, 0, Carry.In);
        }

        int piece = RowOps.Piece(chosen.Length);
        for (int at = 0; at < chosen.Length; at += piece)
        {
            for (int entry = 0; entry < entries; entry++)
            {
                // Together the tables outgrow the cache, and would push each other out. So only a quarter of each asks
                // to stay, and the rest is read as a stream.
                int place = entry * chosen.Length + at;
                bool stays = 4 * place < entries * chosen.Length;
                Address from = stays ? first : first with { Space = $"{first.Space}.cs" };
                foreach ((int i, Word word) in machine.Load(from, place * rows, piece).Index())
                    chosen[at + i] = machine.Select(masks[entry], word, chosen[at + i]);
            }
        }
        return chosen;
    }
}
