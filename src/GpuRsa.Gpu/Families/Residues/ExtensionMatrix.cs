using GpuRsa.Gpu.Ptx;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// How a matrix that extends numbers from one base to the other lies in a <see cref="ByteMatrix"/>. Lane t of a quad
/// holds residue 4s + t in its slot s, so its words are the left factor as they stand. The four bytes of an entry are
/// dealt to the columns that the same lane receives, so no sum has to move between lanes.
/// </summary>
internal static class ExtensionMatrix
{
    /// <summary>A slot's 16 columns make two blocks.</summary>
    public const int BlocksInSlot = 2;

    public static int Words(int slots) => slots * slots * BlocksInSlot * ByteMatrix.BlockWords;

    /// <summary>
    /// The word that holds byte <paramref name="b"/> of the four entries that lead from one residue to another.
    /// </summary>
    public static int WordAt(int from, int to, int b, int slots)
    {
        // Lane t receives columns 2t and 2t + 1 of each block of 8. So the entry's lower two bytes go there in the
        // slot's first block, and its upper two in the second.
        int slot = to >> 2;
        int lane = to & 3;
        int block = BlocksInSlot * slot + (b >> 1);
        int column = 8 * block + 2 * lane + (b & 1);
        return ByteMatrix.WordAt(from, column, down: slots);
    }

    /// <summary>That word, from the entries for a residue's four bytes.</summary>
    public static uint Pack(uint first, uint second, uint third, uint fourth, int b) =>
        Byte(first, b) | (Byte(second, b) << 8) | (Byte(third, b) << 16) | (Byte(fourth, b) << 24);

    public static void Write(uint[][] matrix, Span<uint> words)
    {
        int places = matrix[0].Length;
        int slots = places / ByteMatrix.Quad;
        foreach ((int from, uint[][] rows) in matrix.Chunk(4).Index())
        {
            for (int to = 0; to < places; to++)
            {
                for (int b = 0; b < 4; b++)
                    words[WordAt(from, to, b, slots)] = Pack(rows[0][to], rows[1][to], rows[2][to], rows[3][to], b);
            }
        }
    }

    private static uint Byte(uint word, int b) => (word >> (8 * b)) & 0xff;
}
