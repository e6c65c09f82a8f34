using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;

namespace GpuRsa.Generation;

/// <summary>Writes the candidate for a row of a batch.</summary>
internal delegate void CandidateWriter(int row, Span<byte> candidate);

/// <summary>One round of Miller-Rabin (FIPS 186-5, B.3.1) on each of many candidates w of one length.</summary>
/// <remarks>
/// If w is prime, then b^(w−1) is 1 modulo w for any base b, and 1 has no square roots but 1 and w − 1. So b^((w−1)/2)
/// must be one of those. Miller-Rabin goes on halving the exponent for as long as it is even. But each w here is
/// 3 modulo 4, so (w − 1)/2 is odd, and a round is this one exponentiation. A composite passes for at most a quarter of
/// all bases, and a random one for far fewer.
/// </remarks>
internal sealed class MillerRabinJob(int bits, int count, CandidateWriter write) : IRowJob
{
    public PowerShape Shape { get; } = new((bits + 7) / 8, bits, bits, bits);

    public int Count => count;

    public bool[] Passed { get; } = new bool[count];

    public void Fill(int first, Span<byte> rows)
    {
        int length = Shape.ModulusLength;
        for (int row = first; !rows.IsEmpty; row++, rows = rows[Shape.InputLength..])
        {
            Span<byte> candidate = rows.Slice(length, length);
            write(row, candidate);
            Halve(candidate, half: rows.Slice(2 * length, length));

            // As w is odd, w − 1 differs from it only in its last byte.
            candidate[^1]--;
            DrawBase(rows[..length], limit: candidate);
            candidate[^1]++;
        }
    }

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        using Scratch minusOne = new(1, Shape.ModulusLength);
        for (int i = 0; i < passed.Length; i++)
        {
            write(first + i, minusOne.Bytes);
            minusOne.Bytes[^1]--;
            Span<byte> power = rows.Slice(i * Shape.ModulusLength, Shape.ModulusLength);
            bool isOne = IsAtMostOne(power) && power[^1] == 1;
            bool isMinusOne = power.SequenceEqual(minusOne.Bytes);
            Passed[first + i] = passed[i] && (isOne || isMinusOne);
        }
    }

    /// <summary>Rounds down, so it takes w to (w − 1)/2.</summary>
    private static void Halve(ReadOnlySpan<byte> number, Span<byte> half)
    {
        for (int i = 0; i < number.Length; i++)
        {
            int fromAbove = i > 0 ? number[i - 1] << 7 : 0;
            half[i] = (byte)(fromAbove | (number[i] >> 1));
        }
    }

    private static bool IsAtMostOne(ReadOnlySpan<byte> number) =>
        !number[..^1].ContainsAnyExcept((byte)0) && number[^1] <= 1;

    /// <summary>Draws a number above 1 and below the limit, each as likely as another.</summary>
    private void DrawBase(Span<byte> number, ReadOnlySpan<byte> limit)
    {
        byte topByteMask = (byte)(0xff >> (8 * number.Length - bits));
        do
        {
            RandomNumberGenerator.Fill(number);
            number[0] &= topByteMask;
        }
        while (IsAtMostOne(number) || number.SequenceCompareTo(limit) >= 0);
    }
}
