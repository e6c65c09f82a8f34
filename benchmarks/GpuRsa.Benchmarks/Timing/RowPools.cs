using System.Runtime.CompilerServices;
using System.Security.Cryptography;
using GpuRsa.Arithmetic;
using GpuRsa.Buffers;

namespace GpuRsa.Benchmarks.Timing;

/// <summary>Rows of both classes, drawn so that the drawing leaves the caches and the branch predictor the same for either.</summary>
internal sealed class RowPools(byte[] fixedRows, byte[] randomRows, int width, int batch)
{
    private const int SpareRows = 1024;

    /// <summary>The batch last drawn.</summary>
    public byte[] Rows { get; } = new byte[batch * width];

    public static int RowsFor(int batch) => batch + SpareRows;

    /// <summary>Numbers that are below any modulus whose top bit is set.</summary>
    public static byte[] Random(int count, int width)
    {
        byte[] rows = RandomNumberGenerator.GetBytes(count * width);
        for (int at = 0; at < rows.Length; at += width)
            rows[at] &= 0x7f;
        return rows;
    }

    public static byte[] Repeat(ReadOnlySpan<byte> row, int count)
    {
        byte[] rows = new byte[count * row.Length];
        new Rows(rows, count, row.Length).Fill(row);
        return rows;
    }

    public void Draw(bool isFixed)
    {
        int at = System.Random.Shared.Next(SpareRows) * width;
        randomRows.AsSpan(at, Rows.Length).CopyTo(Rows);
        SecretBytes.CopyIf(Mask.FromBit(Unsafe.BitCast<bool, byte>(isFixed)), fixedRows.AsSpan(at, Rows.Length), Rows);
    }
}
