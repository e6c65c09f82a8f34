using System.Numerics;
using GpuRsa.Cli.Speed;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>
/// Seeded inputs. A batch repeats a few of them, so that BigInteger can afford to check every result.
/// </summary>
internal static class SeededNumbers
{
    /// <summary>A prime, so that a result in the wrong lane, warp or block is seen.</summary>
    public const int Distinct = 31;

    /// <summary>Odd numbers of exactly this length.</summary>
    public static BigInteger[] Odd(int bits, int seed)
    {
        Random random = new(seed);
        byte[] bytes = new byte[(bits + 7) / 8];
        return [.. Enumerable.Range(0, Distinct).Select(_ =>
        {
            random.NextBytes(bytes);
            BigInteger topBit = BigInteger.One << (bits - 1);
            BigInteger drawn = BigEndian.Number(bytes) >> (8 * bytes.Length - bits);
            return topBit | drawn | 1;
        })];
    }

    /// <summary>The numbers end to end, big-endian, and over again until there are <paramref name="count"/>.</summary>
    public static byte[] Tile(IEnumerable<BigInteger> numbers, int length, int count)
    {
        byte[] pattern = [.. numbers.Take(count).SelectMany(number => BigEndian.Bytes(number, length))];
        byte[] tiled = new byte[count * length];
        for (int at = 0; at < tiled.Length; at += pattern.Length)
            pattern.AsSpan(0, Math.Min(pattern.Length, tiled.Length - at)).CopyTo(tiled.AsSpan(at));
        return tiled;
    }
}
