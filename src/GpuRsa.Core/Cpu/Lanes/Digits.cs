using System.Buffers.Binary;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// Eight signed numbers side by side, one in each <em>lane</em> of a 512-bit vector. Vector i holds digit i of all
/// eight, from the least significant up. May leak: lengths, never a value.
/// </summary>
/// <remarks>
/// Digits are <em>plain</em> unless a method says otherwise: each lies from 0 to 2^Bits − 1, but for the top one, which
/// has the number's sign. So a shift turns the sign into a mask, and no comparison is ever needed.
/// Without AVX-512 the runtime splits each vector operation into narrower ones.
/// </remarks>
internal readonly unsafe struct Digits(Vector512<long>* start, int count, int bits)
{
    public const int Lanes = 8;

    /// <summary>So that a digit at any bit offset lies within eight bytes.</summary>
    public const int MostBits = 56;

    public Digits(Arena arena, int count, int bits) : this(arena.Take<Vector512<long>>(count), count, bits) { }

    public Vector512<long>* Start { get; } = start;
    public int Count { get; } = count;
    public int Bits { get; } = bits;

    /// <summary>All ones in each lane whose number is negative.</summary>
    private Vector512<long> Signs => Start[Count - 1] >> 63;

    private static Vector512<long> Everywhere => Vector512<long>.AllBitsSet;

    public Digits Slice(int first, int length) => new(Start + first, length, Bits);

    public void CopyFrom(Digits other) => other.AsSpan().CopyTo(AsSpan());

    /// <summary>Sets every lane to 2^power.</summary>
    public void SetPowerOfTwo(int power)
    {
        AsSpan().Clear();
        Start[power / Bits] = Vector512.Create(1L << (power % Bits));
    }

    /// <summary>Sets one lane. Leading bits that do not fit must be zero.</summary>
    [MethodImpl(AggressiveOptimization)]
    public void Load(int lane, ReadOnlySpan<byte> bigEndian)
    {
        Debug.Assert((uint)lane < Lanes && Bits <= MostBits);
        long* digit = (long*)Start + lane;
        long mask = (1L << Bits) - 1;
        for (int bit = 0, allBits = Count * Bits; bit < allBits; bit += Bits, digit += Lanes)
        {
            // Read the eight bytes whose last holds this digit's lowest bit, or as many of them as there are.
            int end = bigEndian.Length - (bit >> 3);
            long word = 0;
            if (end >= sizeof(long))
            {
                word = BinaryPrimitives.ReadInt64BigEndian(bigEndian.Slice(end - sizeof(long), sizeof(long)));
            }
            else
            {
                for (int i = 0; i < end; i++)
                    word = (word << 8) | bigEndian[i];
            }
            *digit = (word >> (bit & 7)) & mask;
        }
    }

    /// <summary>Fills all of <paramref name="bigEndian"/> from one lane, which must fit and not be negative.</summary>
    [MethodImpl(AggressiveOptimization)]
    public void Store(int lane, Span<byte> bigEndian)
    {
        Debug.Assert((uint)lane < Lanes && Bits <= MostBits);
        long* digits = (long*)Start + lane;
        long word = 0;
        int heldBits = 0;
        for (int i = 0, end = bigEndian.Length; end > 0; i++)
        {
            long digit = i < Count ? digits[i * Lanes] : 0;
            word |= digit << heldBits;
            heldBits += Bits;

            // All of the word is written, but only its whole bytes count. The next write covers the rest again.
            if (end >= sizeof(long))
            {
                BinaryPrimitives.WriteInt64BigEndian(bigEndian.Slice(end - sizeof(long), sizeof(long)), word);
            }
            else
            {
                for (int j = 0; j < end; j++)
                    bigEndian[end - 1 - j] = (byte)(word >> (8 * j));
            }
            int wholeBytes = heldBits >> 3;
            end -= wholeBytes;
            word >>= 8 * wholeBytes;
            heldBits &= 7;
        }
    }

    /// <summary>Sets one lane from the start of <paramref name="digits"/>, and returns the rest.</summary>
    [MethodImpl(AggressiveOptimization)]
    public Span<long> SetLane(int lane, Span<long> digits)
    {
        for (int i = 0; i < Count; i++)
            ((long*)(Start + i))[lane] = digits[i];
        return digits[Count..];
    }

    /// <summary>Copies one lane to the start of <paramref name="digits"/>, and returns the rest.</summary>
    public Span<long> GetLane(int lane, Span<long> digits)
    {
        for (int i = 0; i < Count; i++)
            digits[i] = ((long*)(Start + i))[lane];
        return digits[Count..];
    }

    /// <summary>Zero in each lane where the two numbers are equal.</summary>
    public Vector512<long> Differences(Digits other)
    {
        Vector512<long> differences = default;
        for (int i = 0; i < Count; i++)
            differences |= Start[i] ^ other.Start[i];
        return differences;
    }

    /// <summary>−1/x mod 2^Bits, in its low bits, for the odd number x in a lane.</summary>
    public long NegatedInverse(int lane)
    {
        // An odd number is its own inverse modulo 8. If x·y = 1 − e, then x·y·(2 − x·y) = 1 − e², so each such step
        // of Newton's doubles the bits that are right.
        long low = ((long*)Start)[lane];
        long inverse = low;
        for (int rightBits = 3; rightBits < Bits; rightBits *= 2)
            inverse *= 2 - low * inverse;
        return -inverse;
    }

    /// <summary>Carries digits of any size and sign, so that they are plain again.</summary>
    [MethodImpl(AggressiveOptimization)]
    public void MakePlain()
    {
        Carrier carrier = new(Bits);
        foreach (ref Vector512<long> digit in AsSpan())
            digit = carrier.Take(digit);
        Start[Count - 1] += carrier.Rest;
    }

    public void Add(Digits other) => Accumulate(other, keep: Everywhere, negate: default);

    public void Subtract(Digits other) => Accumulate(other, keep: Everywhere, negate: Everywhere);

    /// <summary>Adds N to each number that is negative.</summary>
    public void AddIfNegative(Digits modulus) => Accumulate(modulus, keep: Signs, negate: default);

    /// <summary>
    /// Doubles numbers modulo N. A negative one becomes 2x + N and any other 2x − N, so if they lay from −N to N, they
    /// still do.
    /// </summary>
    [MethodImpl(AggressiveOptimization)]
    public void Double(Digits modulus)
    {
        Carrier carrier = new(Bits);
        Vector512<long> notNegative = ~Signs;
        Vector512<long>* term = modulus.Start;
        foreach (ref Vector512<long> digit in AsSpan())
            digit = carrier.Take(digit + digit + NegateWhere(notNegative, *term++));
        Start[Count - 1] += carrier.Rest;
    }

    /// <summary>
    /// Makes each number lie from −N to N − 1, and keeps it the same modulo N. It must start below 2^excessBits·N.
    /// At first its digits may be a little too large, but not negative.
    /// </summary>
    [MethodImpl(AggressiveOptimization)]
    public void Reduce(Digits modulus, int excessBits)
    {
        Debug.Assert(excessBits > 0 && Bits + excessBits < 63);

        // A number within 2M of zero is within M of it, once it has moved toward zero by M. Here M is 2^shift·N.
        for (int shift = excessBits - 1; shift >= 0; shift--)
        {
            Carrier carrier = new(Bits);
            Vector512<long> notNegative = ~Signs;
            Vector512<long>* term = modulus.Start;
            foreach (ref Vector512<long> digit in AsSpan())
                digit = carrier.Take(digit + NegateWhere(notNegative, *term++ << shift));
            Start[Count - 1] += carrier.Rest;
        }
    }

    /// <summary>
    /// Makes the digits <em>balanced</em> instead of plain: at most 2^(Bits − 1) in size, with either sign. Their
    /// products are then a quarter as large. The top digit takes whatever is left.
    /// </summary>
    [MethodImpl(AggressiveOptimization)]
    public void Balance()
    {
        Vector512<long> half = Vector512.Create(1L << (Bits - 1));
        Vector512<long> carry = default;
        for (int i = 0; i < Count - 1; i++)
        {
            Vector512<long> digit = Start[i] + carry;
            carry = (digit + half) >> Bits;
            Start[i] = digit - (carry << Bits);
        }
        Start[Count - 1] += carry;
    }

    /// <summary>Flipping every bit and adding 1 negates, and a mask of all ones is −1.</summary>
    [MethodImpl(AggressiveInlining)]
    private static Vector512<long> NegateWhere(Vector512<long> mask, Vector512<long> x) => (x ^ mask) - mask;

    /// <summary>Adds the other numbers in the lanes that one mask keeps, negated in those of the other mask.</summary>
    [MethodImpl(AggressiveOptimization)]
    private void Accumulate(Digits other, Vector512<long> keep, Vector512<long> negate)
    {
        Debug.Assert(other.Count == Count && other.Bits == Bits);
        Carrier carrier = new(Bits);
        Vector512<long>* term = other.Start;
        foreach (ref Vector512<long> digit in AsSpan())
            digit = carrier.Take(digit + NegateWhere(negate, *term++ & keep));
        Start[Count - 1] += carrier.Rest;
    }

    private Span<Vector512<long>> AsSpan() => new(Start, Count);

    /// <summary>Makes plain digits of sums, from the lowest up.</summary>
    [method: MethodImpl(AggressiveInlining)]
    private struct Carrier(int bits)
    {
        private readonly Vector512<long> _mask = Vector512.Create((1L << bits) - 1);
        private Vector512<long> _carry;

        /// <summary>What the last digit could not hold, in its units.</summary>
        public readonly Vector512<long> Rest => _carry << bits;

        [MethodImpl(AggressiveInlining)]
        public Vector512<long> Take(Vector512<long> sum)
        {
            sum += _carry;
            _carry = sum >> bits;
            return sum & _mask;
        }
    }
}
