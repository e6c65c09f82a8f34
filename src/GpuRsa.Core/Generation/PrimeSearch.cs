using System.Buffers.Binary;
using System.Diagnostics;
using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Generation;

/// <summary>The hunt for one prime. It proposes candidates, and hears how they fared. Variable time.</summary>
/// <remarks>
/// <para>
/// Candidates go upward in steps of 4 from a random start, and the sieve strikes out most of them. The rest each get
/// one round of Miller-Rabin. The first to pass is the <em>hopeful</em>, and gets all its other rounds at once. If it
/// fails one, the search goes on, and if the steps run out, it draws a new start.
/// </para>
/// <para>
/// Every candidate is 3 modulo 4, as <see cref="MillerRabinJob"/> needs. Its top two bits are set, so the product of
/// two is exactly as long as both together.
/// </para>
/// </remarks>
/// <param name="bits">The prime's exact length.</param>
/// <param name="sieve">For that length.</param>
/// <param name="draw">Fills a start with random bytes.</param>
internal sealed class PrimeSearch(int bits, PrimeSieve sieve, Action<byte[]> draw) : IDisposable
{
    private const int None = -1;

    /// <summary>Big-endian, in whole 32-bit words.</summary>
    private readonly byte[] _start = GC.AllocateArray<byte>((bits + 31) / 32 * sizeof(uint), pinned: true);

    /// <summary>A flag for each step. About six primes lie in so many.</summary>
    private readonly bool[] _struck = GC.AllocateArray<bool>(2 * bits, pinned: true);

    private int _nextStep = int.MaxValue;
    private int _hopefulStep = None;

    public PrimeSearch(int bits, PrimeSieve sieve) : this(bits, sieve, start => RandomNumberGenerator.Fill(start)) { }

    /// <summary>The steps from the start to each candidate that is to be tested next.</summary>
    public List<int> Proposed { get; } = [];

    public bool Done { get; private set; }

    /// <summary>Only once it is <see cref="Done"/>.</summary>
    public BigInteger Prime =>
        new BigInteger(_start, isUnsigned: true, isBigEndian: true) + PrimeSieve.Step * _hopefulStep;

    private uint LowWord => BinaryPrimitives.ReadUInt32BigEndian(_start.AsSpan(^sizeof(uint)));

    /// <summary>
    /// From FIPS 186-5, table B.1, for an error below the key's own strength. The table has no line for weak keys.
    /// </summary>
    public static int Rounds(int primeBits) => primeBits switch { >= 1536 => 4, >= 1024 => 5, >= 512 => 16, _ => 32 };

    /// <summary>Proposes up to so many new candidates, or else the hopeful, once for each round it needs.</summary>
    public void Propose(int most)
    {
        Debug.Assert(most > 0 && !Done);
        Proposed.Clear();
        if (_hopefulStep != None)
        {
            Proposed.AddRange(Enumerable.Repeat(_hopefulStep, Rounds(bits) - 1));
            return;
        }
        while (Proposed.Count == 0)
        {
            if (_nextStep >= _struck.Length)
                Restart();
            for (; _nextStep < _struck.Length && Proposed.Count < most; _nextStep++)
            {
                if (!_struck[_nextStep])
                    Proposed.Add(_nextStep);
            }
        }
    }

    /// <summary>Takes the outcome of one Miller-Rabin round on each proposed candidate.</summary>
    public void Hear(ReadOnlySpan<bool> passed)
    {
        Debug.Assert(passed.Length == Proposed.Count);
        if (_hopefulStep == None)
            _hopefulStep = passed.Contains(true) ? Proposed[passed.IndexOf(true)] : None;
        else if (passed.Contains(false))
            _hopefulStep = None;
        else
            Done = true;
    }

    /// <summary>Writes a proposed candidate, big-endian, in the fewest bytes.</summary>
    public void Write(int proposal, Span<byte> candidate)
    {
        _start.AsSpan(_start.Length - candidate.Length).CopyTo(candidate);
        uint lowWord = LowWord + (uint)(PrimeSieve.Step * Proposed[proposal]);
        BinaryPrimitives.WriteUInt32BigEndian(candidate[^sizeof(uint)..], lowWord);
    }

    public void Dispose()
    {
        CryptographicOperations.ZeroMemory(_start);
        Array.Clear(_struck); // The pattern gives away the start's remainders.
    }

    private void Restart()
    {
        while (!TryDrawStart())
        {
        }
        sieve.StrikeVarTime(_start, _struck);
        _nextStep = 0;
    }

    private bool TryDrawStart()
    {
        const ulong TopTwoBits = 3UL << 62;
        int unusedBits = 8 * _start.Length - bits;
        draw(_start);
        ulong top = BinaryPrimitives.ReadUInt64BigEndian(_start) | TopTwoBits;
        BinaryPrimitives.WriteUInt64BigEndian(_start, top >> unusedBits);
        _start[^1] |= 3;

        // Some of the GPU's kernels cannot take a prime that begins with sixteen ones. And Write changes only the low
        // word, so no step may carry out of that.
        bool beginsWithSixteenOnes = top >> 48 == ushort.MaxValue;
        bool couldCarry = LowWord > uint.MaxValue - PrimeSieve.Step * _struck.Length;
        return !beginsWithSixteenOnes && !couldCarry;
    }
}
