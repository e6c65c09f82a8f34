using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using GpuRsa.Arithmetic;
using GpuRsa.Buffers;

namespace GpuRsa.Benchmarks.Timing;

/// <summary>
/// Inputs for both classes of call. If drawing a batch left the caches or the branch predictor in a state that told
/// the class, the check would find a leak of its own making. So each draw reads both pools, and a mask picks one.
/// </summary>
internal sealed class RowPools(byte[] fixedRows, byte[] randomRows, int width, int batch)
{
    /// <summary>A pool is this much longer than a batch, so that each batch can start at a random row.</summary>
    private const int SpareRows = 1024;

    /// <summary>The batch last drawn.</summary>
    public byte[] Drawn { get; } = new byte[batch * width];

    public static int RowsFor(int batch) => batch + SpareRows;

    /// <summary>Pools whose fixed class is one row over and over.</summary>
    public static RowPools OfOneRow(byte[] row, int batch)
    {
        int count = RowsFor(batch);
        byte[] copies = new byte[count * row.Length];
        new Rows(copies, count, row.Length).Fill(row);
        return new(copies, RandomRows(count, row.Length), row.Length, batch);
    }

    /// <summary>Numbers that are below any modulus whose top bit is set.</summary>
    public static byte[] RandomRows(int count, int width)
    {
        byte[] rows = RandomNumberGenerator.GetBytes(count * width);
        for (int at = 0; at < rows.Length; at += width)
            rows[at] &= 0x7f;
        return rows;
    }

    public void Draw(bool isFixed)
    {
        int start = Random.Shared.Next(SpareRows) * width;
        Mask wantsFixed = Mask.FromBit(Unsafe.BitCast<bool, byte>(isFixed));
        randomRows.AsSpan(start, Drawn.Length).CopyTo(Drawn);
        SecretBytes.CopyIf(wantsFixed, fixedRows.AsSpan(start, Drawn.Length), Drawn);
    }
}
