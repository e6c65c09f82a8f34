using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu.Emitted;

/// <summary>
/// Writes the look-up in a window table. Each bit of the window halves the candidates, so 15 selections find one entry
/// of 16, and every entry is read. The table holds vector 0 of every entry, then vector 1 of every entry, and so on.
/// </summary>
internal static class Selection
{
    /// <summary>For each of a window's bits, a mask that is all ones in the lanes where that bit is set.</summary>
    public static Value[] Masks(Listing code, Value window)
    {
        Value[] masks = new Value[PowerTable.WindowBits];
        for (int bit = 0; bit < masks.Length; bit++)
            masks[bit] = code.ShiftRightSigned(code.ShiftLeft(window, 63 - bit), 63);
        return masks;
    }

    /// <summary>Copies so many vectors of the chosen entries, from the table at Second to Result.</summary>
    public static void LookUp(Listing code, Value[] masks, int vectors)
    {
        for (int vector = 0; vector < vectors; vector++)
            code.Store(Pointer.Result, vector, Choose(vector * PowerTable.Size, PowerTable.WindowBits - 1));

        // Chooses among the vectors from the first on, by this bit of the window and those below it.
        Value Choose(int first, int bit) => bit < 0
            ? code.Input(Pointer.Second, first)
            : code.Select(masks[bit], ifClear: Choose(first, bit - 1), ifSet: Choose(first + (1 << bit), bit - 1));
    }
}
