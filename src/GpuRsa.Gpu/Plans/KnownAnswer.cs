using System.Numerics;
using System.Security.Cryptography;
using GpuRsa.Backends;

namespace GpuRsa.Gpu.Plans;

/// <summary>
/// A tiny batch of public numbers, whose results a kernel must reproduce before its first use on a card.
/// </summary>
/// <param name="plan">The plan under test, with short exponents.</param>
/// <param name="cases">Each is a run of its own.</param>
internal sealed class KnownAnswer(Plan plan, params KnownAnswer.Case[] cases) : IRowJob
{
    /// <summary>
    /// Both are odd. The first has several different windows, and the second is shorter, with other bits set.
    /// </summary>
    public const int Exponent = 0b1_0110_1001, OtherExponent = 0b1_1011, ExponentBits = 9;

    private int _right;

    public Plan Plan => plan;

    public int Count => cases.Length;

    public Runs Runs => new([.. Enumerable.Range(0, Count).Select(row => new RowRun(Key: row, row, Count: 1))]);

    public bool IsRight => _right == Count;

    /// <summary>An odd number of exactly so many bits, with no pattern in them.</summary>
    public static BigInteger Number(int bits, int seed)
    {
        byte[] bytes = HKDF.Expand(HashAlgorithmName.SHA256, SHA256.HashData([(byte)seed]), (bits + 7) / 8);
        BigInteger top = BigInteger.One << (bits - 1);
        BigInteger belowTop = new BigInteger(bytes, isUnsigned: true) % top;
        return top | belowTop | 1;
    }

    public static byte[] Bytes(BigInteger number, int length)
    {
        byte[] digits = number.ToByteArray(isUnsigned: true, isBigEndian: true);
        return [.. new byte[length - digits.Length], .. digits];
    }

    public void WriteKey(int key, Span<uint> record) => cases[key].Key.CopyTo(record);

    public void Fill(int first, Span<byte> rows)
    {
        for (int row = 0; row < rows.Length / plan.InputLength; row++)
            cases[first + row].Input.CopyTo(rows[(row * plan.InputLength)..]);
    }

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        for (int row = 0; row < passed.Length; row++)
        {
            Case expected = cases[first + row];
            Span<byte> result = rows.Slice(row * plan.ResultLength, plan.ResultLength);
            if (passed[row] == expected.Passes && result.SequenceEqual(expected.Result))
                Interlocked.Increment(ref _right);
        }
    }

    public sealed record Case(uint[] Key, byte[] Input, byte[] Result, bool Passes = true);
}
