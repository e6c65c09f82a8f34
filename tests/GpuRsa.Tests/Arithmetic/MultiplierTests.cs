using System.Numerics;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Lanes;
using GpuRsa.Cpu.Lanes.Toom;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Emitted;

namespace GpuRsa.Tests.Arithmetic;

/// <summary>
/// Holds every portable kind of arithmetic that this processor has to the contract of <see cref="Multiplier"/>, and to
/// nothing more. It takes the sizes at which a kind is fullest, just before its digits grow.
/// </summary>
public sealed unsafe class MultiplierTests
{
    private const int LongestModulus = 16384;

    /// <summary>The portable kinds have signed limbs, so one without signs keeps these tests fair to both.</summary>
    private static readonly LaneKind[] AllKinds = [.. LaneKinds.Portable, TestKinds.Interpreted(Form.Batch)];

    /// <summary>Digits as large as they can be drive the column sums to their bounds. Random ones never do.</summary>
    private enum Pattern { Highest, Lowest, HighestParts, LowestParts, Alternating, AllOnes, Random }

    public static TheoryData<string> Kinds => [.. AllKinds.Select(kind => kind.Name)];

    [Theory, MemberData(nameof(Kinds))]
    public void AProductIsCongruentAndInRange(string name)
    {
        LaneKind kind = AllKinds.First(kind => kind.Name == name);
        using Arena arena = new(1 << 20);
        foreach (int bits in FullestSizes(kind))
        {
            Random random = new(bits);
            for (int trial = 0; trial < (bits <= 2100 ? 4 : 1); trial++, arena.Dispose())
            {
                Multiplier multiplier = kind.Create(bits, Digits.Lanes, arena);
                int width = multiplier.DigitBits;
                bool isSquare = random.Next(2) == 0;
                Case[] lanes = [.. Enumerable.Range(0, Digits.Lanes).Select(lane => Draw(lane, bits, width, random))];
                Case[] cases = isSquare ? [.. lanes.Select(lane => lane with { A = lane.B })] : lanes;
                Check(multiplier, arena, cases, isStrict: LaneKinds.Portable.Contains(kind));
            }
        }
    }

    [Theory, MemberData(nameof(Kinds))]
    public void OneFactorMayReachASeventhOfR(string name)
    {
        LaneKind kind = AllKinds.First(kind => kind.Name == name);
        using Arena arena = new(1 << 20);
        foreach (int bits in FullestSizes(kind))
        {
            Multiplier multiplier = kind.Create(bits, Digits.Lanes, arena);
            int width = multiplier.DigitBits;
            BigInteger seventh = (BigInteger.One << (multiplier.DigitCount * width)) / 7;
            Random random = new(bits);
            Case InLane(int lane) =>
                Draw(lane, bits, width, random) with { A = Largest(seventh, (Pattern)(lane % 7), width, random) };
            Check(multiplier, arena, [.. Enumerable.Range(0, Digits.Lanes).Select(InLane)]);
            arena.Dispose();
        }
    }

    // Montgomery.Shorten counts on this.
    [Theory, MemberData(nameof(Kinds))]
    public void AnyNumberBelowRMayBeMultipliedByOne(string name)
    {
        LaneKind kind = AllKinds.First(kind => kind.Name == name);
        using Arena arena = new(1 << 20);
        foreach (int bits in FullestSizes(kind))
        {
            Multiplier multiplier = kind.Create(bits, Digits.Lanes, arena);
            BigInteger r = BigInteger.One << (multiplier.DigitCount * multiplier.DigitBits);
            BigInteger n = new Random(bits).Bits(bits).AsModulus(bits);
            BigInteger[] numbers = [r - 1, r - n, r / 2 - 1, r / 2, r / 2 + n, r / 3 * 2, 0, -n];
            Check(multiplier, arena, [.. numbers.Select(number => new Case(number, 1, n))]);
            arena.Dispose();
        }
    }

    /// <summary>
    /// Every count of digits up to the primes of RSA-8192. Past that, some at which the digits narrow, and the last.
    /// </summary>
    private static IEnumerable<int> FullestSizes(LaneKind kind)
    {
        using Arena arena = new(1 << 20);
        (int Count, int Bits) DigitsFor(int modulusBits)
        {
            Multiplier multiplier = kind.Create(modulusBits, Digits.Lanes, arena);
            arena.Dispose();
            return (multiplier.DigitCount, multiplier.DigitBits);
        }

        for (int bits = 1; bits <= LongestModulus; bits++)
        {
            // A multiplier may want more bits to spare than the least.
            (int Count, int Bits) digits = DigitsFor(bits);
            bits = Math.Min(digits.Count * digits.Bits - Multiplier.SpareBits, LongestModulus);
            while (DigitsFor(bits) != digits)
                bits--;

            (int Count, int Bits) next = DigitsFor(Math.Min(bits + 1, LongestModulus));
            bool grows = next.Count > digits.Count && bits <= 4200;
            bool narrows = next.Bits < digits.Bits && digits.Count % 10 == 0;
            if (grows || narrows || bits == LongestModulus)
                yield return bits;
        }
    }

    /// <summary>Even lanes have one pattern throughout, so that all of a column's products share a sign.</summary>
    private static Case Draw(int lane, int bits, int width, Random random)
    {
        Pattern Any() => random.GetItems(Enum.GetValues<Pattern>(), 1)[0];
        Pattern common = Any();
        BigInteger AtMost(BigInteger limit) => Largest(limit, lane % 2 == 0 ? common : Any(), width, random);

        // A digit is made odd toward zero, so that it stays balanced.
        BigInteger n = AtMost(HardNumbers.Ones(bits) - 1);
        bool isLowDigitNegative = !((n >> (width - 1)) & 1).IsZero;
        if (n.IsEven)
            n += isLowDigitNegative || n.IsZero ? 1 : -1;
        return new(AtMost(n), AtMost(n) * (random.Next(2) == 0 ? 1 : -1), n);
    }

    /// <summary>The largest number up to a limit whose digits, but for the limit's top one, follow a pattern.</summary>
    private static BigInteger Largest(BigInteger limit, Pattern pattern, int width, Random random)
    {
        long half = 1L << (width - 1);
        int lowDigits = Math.Max(0, (int)limit.GetBitLength() - 2) / width;
        BigInteger low = 0;
        for (int i = lowDigits - 1; i >= 0; i--)
        {
            low = (low << width) + pattern switch
            {
                Pattern.Highest => half - 1,
                Pattern.Lowest => -half,
                Pattern.HighestParts => Parts(width, i),
                Pattern.LowestParts => -Parts(width, i),
                Pattern.Alternating => i % 2 == 0 ? half - 1 : -half,
                Pattern.AllOnes => 2 * half - 1,
                _ => random.NextInt64(-half, half),
            };
        }
        BigInteger top = (limit - low) >> (lowDigits * width);
        return (top << (lowDigits * width)) + low;
    }

    /// <summary>A balanced digit of the number in which each of Toom's small digits is as high as it can be.</summary>
    private static long Parts(int width, int index)
    {
        Radix radix = width == Radix.Wide.DigitBits ? Radix.Wide : Radix.Narrow;
        BigInteger low = (1 << (radix.LowBits - 1)) - 1, top = (1 << (radix.TopBits - 1)) - 1;
        BigInteger limb = low + (low << radix.LowBits) + (top << (2 * radix.LowBits));
        BigInteger fourLimbs = 0;
        for (int i = 0; i < 4; i++)
            fourLimbs = (fourLimbs << radix.LimbBits) + limb;

        long digit = 0;
        for (int i = 0; i <= index % 5; i++)
        {
            digit = ((long)(fourLimbs & long.MaxValue) << (64 - width)) >> (64 - width);
            fourLimbs = (fourLimbs - digit) >> width;
        }
        return digit;
    }

    /// <summary>A strict multiplier also promises that no product is −N itself.</summary>
    private static void Check(Multiplier multiplier, Arena arena, Case[] lanes, bool isStrict = false)
    {
        (int count, int width) = (multiplier.DigitCount, multiplier.DigitBits);
        Digits DigitsOf(Func<Case, BigInteger> number)
        {
            Digits digits = new(arena, count, width);
            for (int lane = 0; lane < lanes.Length; lane++)
                digits.Set(lane, number(lanes[lane]));
            return digits;
        }

        Moduli moduli = new(DigitsOf(lane => lane.N), default, multiplier.NewConstants(), lanes.Length);
        multiplier.SetConstants(moduli);
        Number* x = multiplier.NewNumber();
        Number* y = lanes.All(lane => lane.A == lane.B) ? x : multiplier.NewNumber();
        multiplier.Import(x, DigitsOf(lane => lane.A), moduli);
        multiplier.Import(y, DigitsOf(lane => lane.B), moduli);
        multiplier.Multiply(x, x, y, moduli);
        Digits product = new(arena, count, width);
        multiplier.Export(x, product, moduli);

        for (int lane = 0; lane < lanes.Length; lane++)
        {
            (BigInteger a, BigInteger b, BigInteger n) = lanes[lane];
            BigInteger result = product.Value(lane);
            string where = $"{count} digits of {width} bits, lane {lane}";
            Assert.True((((result << (count * width)) - a * b) % n).IsZero, $"{where}: not congruent");
            Assert.True(-n <= result && result < n, $"{where}: out of range");
            Assert.False(isStrict && result == -n, $"{where}: exactly −N");
            for (int i = 0; i < count - 1; i++)
                Assert.True(product.Start[i][lane] >> width == 0, $"{where}: digit {i} is not plain");
        }
    }

    private sealed record Case(BigInteger A, BigInteger B, BigInteger N);
}
