using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Buffers;

namespace GpuRsa.Generation;

/// <summary>Writes the candidate for a row of a batch.</summary>
internal delegate void CandidateWriter(int row, Span<byte> candidate);

/// <summary>
/// One round of Miller-Rabin (FIPS 186-5, B.3.1) on each of many candidates w of one length. As each is 3 modulo 4,
/// a round is a single exponentiation: b^((w−1)/2) must be 1 or w − 1, for a random b.
/// </summary>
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
            Span<byte> witness = rows[..length], candidate = rows.Slice(length, length), exponent = rows.Slice(2 * length, length);
            write(row, candidate);
            for (int i = 0; i < length; i++)
                exponent[i] = (byte)((i > 0 ? candidate[i - 1] << 7 : 0) | candidate[i] >> 1);
            candidate[^1]--;
            do
            {
                RandomNumberGenerator.Fill(witness);
                witness[0] &= (byte)(0xff >> (8 * length - bits));
            }
            while (IsAtMostOne(witness) || witness.SequenceCompareTo(candidate) >= 0);
            candidate[^1]++;
        }
    }

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed)
    {
        using Scratch minusOne = new(1, Shape.ModulusLength);
        for (int i = 0; i < passed.Length; i++)
        {
            Span<byte> power = rows.Slice(i * Shape.ModulusLength, Shape.ModulusLength);
            write(first + i, minusOne.Bytes);
            minusOne.Bytes[^1]--;
            Passed[first + i] = passed[i] && (IsAtMostOne(power) && power[^1] == 1 || power.SequenceEqual(minusOne.Bytes));
        }
    }

    private static bool IsAtMostOne(ReadOnlySpan<byte> number) => !number[..^1].ContainsAnyExcept((byte)0) && number[^1] <= 1;
}
