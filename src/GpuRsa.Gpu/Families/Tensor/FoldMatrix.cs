namespace GpuRsa.Gpu.Families.Tensor;

/// <summary>The layout of the matrix by which <see cref="TensorFold"/> multiplies. Its entries reveal p.</summary>
/// <remarks>
/// For a p of n words the matrix is 4n bytes square, and its row i holds the bytes of 2^(8i - 32n) mod p. The tensor
/// cores read it in blocks of 16 rows by 8 columns, stored column by column. A tile is 8 whole columns: the n/4 blocks
/// that lie above one another.
///
/// The hardware gives a tile's 8 sums to four neighbouring lanes, two each. Were the columns in order, a lane would get
/// scattered pairs of bytes, and could not carry from one to the next. So they are dealt out: tile t has bytes 2t and
/// 2t + 1 of each quarter of the number. Over all the tiles, a lane then gets one whole quarter, in order.
/// </remarks>
internal static class FoldMatrix
{
    public const int BlockRows = 16, BlockBytes = 8 * BlockRows;

    public static int Words(int n) => 4 * n * n;

    public static int TileBytes(int n) => n / 4 * BlockBytes;

    /// <summary>The byte at which an entry lies.</summary>
    public static int ByteAt(int row, int column, int n)
    {
        // A quarter has n bytes.
        int tile = (column % n) / 2;
        int columnInTile = 2 * (column / n) + column % 2;
        int block = tile * (n / 4) + row / BlockRows;
        return block * BlockBytes + BlockRows * columnInTile + row % BlockRows;
    }
}
