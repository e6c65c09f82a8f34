using System.Buffers.Binary;
using System.Numerics;
using System.Security.Cryptography;

namespace GpuRsa.Generation;

/// <summary>
/// The hunt for one prime, upward from a random start. It proposes candidates and hears how they fared. Every
/// candidate is 3 modulo 4, and has its top two bits set but not its top sixteen. Variable time.
/// </summary>
internal sealed class PrimeSearch(int bits, PrimeSieve sieve) : IDisposable
{
    private readonly byte[] _start = GC.AllocateArray<byte>((bits + 31) / 32 * sizeof(uint), pinned: true);

    // About six primes lie in this many steps.
    private readonly bool[] _struck = GC.AllocateArray<bool>(2 * bits, pinned: true);
    private int _next = int.MaxValue, _hopeful = -1;

    /// <summary>The steps from the start to each candidate that is to be tested next.</summary>
    public List<int> Proposed { get; } = [];

    public bool Done { get; private set; }

    /// <summary>Once <see cref="Done"/>.</summary>
    public BigInteger Prime => new BigInteger(_start, isUnsigned: true, isBigEndian: true) + PrimeSieve.Step * _hopeful;

    /// <summary>FIPS 186-5, table B.1, for an error below the key's own strength. It has no row for weak keys.</summary>
    public static int Rounds(int primeBits) => primeBits switch { >= 1536 => 4, >= 1024 => 5, >= 512 => 16, _ => 32 };

    /// <summary>Proposes up to so many new candidates; or one that has passed a round, once for each round that it still needs.</summary>
    public void Propose(int most)
    {
        Proposed.Clear();
        if (_hopeful >= 0)
            Proposed.AddRange(Enumerable.Repeat(_hopeful, Rounds(bits) - 1));
        while (Proposed.Count == 0)
        {
            if (_next >= _struck.Length)
                Restart();
            for (; _next < _struck.Length && Proposed.Count < most; _next++)
            {
                if (!_struck[_next])
                    Proposed.Add(_next);
            }
        }
    }

    /// <summary>Takes the outcome of one Miller-Rabin round on each proposed candidate.</summary>
    public void Hear(ReadOnlySpan<bool> passed)
    {
        if (_hopeful < 0)
            _hopeful = passed.Contains(true) ? Proposed[passed.IndexOf(true)] : -1;
        else if (passed.Contains(false))
            _hopeful = -1;
        else
            Done = true;
    }

    /// <summary>Writes a proposed candidate, big-endian, in the fewest bytes.</summary>
    public void Write(int proposal, Span<byte> candidate)
    {
        _start.AsSpan(_start.Length - candidate.Length).CopyTo(candidate);
        BinaryPrimitives.WriteUInt32BigEndian(candidate[^sizeof(uint)..], LowWord + (uint)(PrimeSieve.Step * Proposed[proposal]));
    }

    public void Dispose()
    {
        CryptographicOperations.ZeroMemory(_start);
        Array.Clear(_struck); // The pattern gives away the start's remainders.
    }

    private uint LowWord => BinaryPrimitives.ReadUInt32BigEndian(_start.AsSpan(^sizeof(uint)));

    private void Restart()
    {
        int spare = 8 * _start.Length - bits;
        ulong top;
        do
        {
            RandomNumberGenerator.Fill(_start);
            top = BinaryPrimitives.ReadUInt64BigEndian(_start) | 3UL << 62;
            BinaryPrimitives.WriteUInt64BigEndian(_start, top >> spare);
            _start[^1] |= 3;
        }
        // The GPU's fastest kernel cannot take a prime that begins with sixteen ones; and no step may carry out of the low word.
        while (top >> 48 == ushort.MaxValue || LowWord > uint.MaxValue - PrimeSieve.Step * _struck.Length);
        sieve.StrikeVarTime(_start, _struck);
        _next = 0;
    }
}
