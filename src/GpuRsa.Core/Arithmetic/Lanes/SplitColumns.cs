using System.Numerics;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;
using Doubles = System.Numerics.Vector<double>;

namespace GpuRsa.Arithmetic.Lanes;

/// <summary>
/// Four lanes with AVX2, two with NEON. A limb of up to 47 bits is two doubles, a low half of l bits and a high
/// half of h bits, and by Karatsuba's trick a product costs three instructions: of the low halves, of the high halves,
/// and of their sums. Every value is an integer that a double holds exactly, so none is ever subnormal.
/// </summary>
internal unsafe struct SplitColumns : IColumns<SplitColumns.Limb, SplitColumns.Constants>
{
    /// <summary>Adding this to a number below 2^51 in size rounds it to an integer, which lands in the sum's low bits.</summary>
    private const double Rounder = 3L << 51;
    private const long RounderBits = 0x4338L << 48;

    private Limb _c0, _c1, _c2;
    private Doubles _carry;

    public static int Width => Doubles.Count;
    public static int Tile => 2;

    /// <summary>
    /// The sums' products must stay exact. And <see cref="LowPart"/> needs each half of a column, times an odd
    /// inverse, to be below 2^52 times the largest half limb; for the high half, that follows from the first condition.
    /// </summary>
    public static bool Holds(int products, int limbBits)
    {
        double low = double.ScaleB(1, (limbBits + 1) / 2 - 1), high = double.ScaleB(1, limbBits / 2 - 1);
        double lowHalf = (products - 1) * low * low + (products - 2) * low * high + (products + 2) * low;
        return products * (low + high) * (low + high) <= 1L << 53 && lowHalf * (low - 1) < (1L << 52) * low;
    }

    public static Constants Prepare(int limbBits, long* inverses) => new()
    {
        Low = new((limbBits + 1) / 2, inverses),
        High = new(limbBits / 2, inverses),
        Spill = All(1 + limbBits % 2),
    };

    [MethodImpl(AggressiveInlining)]
    public static Limb ToLimb(long* digits, Constants* constants)
    {
        Doubles high = Split(ToDouble(digits), &constants->Low, out Doubles low);
        return Limb.Of(low, high);
    }

    [MethodImpl(AggressiveInlining)]
    public static void ToDigits(Limb* limb, long* digits, Constants* constants) =>
        (Vector.AsVectorInt64(Fma(limb->High, constants->Low.Up, limb->Low) + All(Rounder)) - Vector.Create(RounderBits)).Store(digits);

    [MethodImpl(AggressiveInlining)]
    public static void Double(Limb* limb, Limb* twice) => *twice = Limb.Of(limb->Low + limb->Low, limb->High + limb->High);

    // One kind of half at a time, so that AVX2's sixteen registers are enough.
    [MethodImpl(AggressiveInlining)]
    public void AddProduct(Limb* x, Limb* y)
    {
        Add(ref _c0.Low, ref _c1.Low, ref _c2.Low, x[0].Low, x[1].Low, y[0].Low, y[1].Low);
        Add(ref _c0.High, ref _c1.High, ref _c2.High, x[0].High, x[1].High, y[0].High, y[1].High);
        Add(ref _c0.Sum, ref _c1.Sum, ref _c2.Sum, x[0].Sum, x[1].Sum, y[0].Sum, y[1].Sum);
    }

    [MethodImpl(AggressiveInlining)]
    public void AddSquare(Limb* x, Limb* twice)
    {
        _c0.Add(x, x);
        _c1.Add(twice, x + 1);
        _c2.Add(x + 1, x + 1);
    }

    [MethodImpl(AggressiveInlining)]
    public void Reduce(Limb* quotient, Limb* modulus, Constants* constants)
    {
        Limb q = quotient[0] = Clear(_c0, modulus, constants);
        _c1.Add(q, modulus + 1);
        quotient[1] = Clear(_c1, modulus, constants);
    }

    [MethodImpl(AggressiveInlining)]
    public void AddOverhang(Limb* quotient, Limb* modulus) => _c0.Add(quotient + 1, modulus + 1);

    [MethodImpl(AggressiveInlining)]
    public void Emit(Limb* result, Constants* constants)
    {
        result[0] = Carry(_c0, constants);
        result[1] = Carry(_c1, constants);
    }

    [MethodImpl(AggressiveInlining)]
    public void Advance()
    {
        _c0 = _c2;
        _c1 = default;
        _c2 = default;
    }

    [MethodImpl(AggressiveInlining)]
    private static Doubles All(double value) => Vector.Create(value);

    [MethodImpl(AggressiveInlining)]
    private static Doubles Fma(Doubles a, Doubles b, Doubles c) => Vector.FusedMultiplyAdd(a, b, c);

    [MethodImpl(AggressiveInlining)]
    private static void Add(ref Doubles c0, ref Doubles c1, ref Doubles c2, Doubles x0, Doubles x1, Doubles y0, Doubles y1)
    {
        c0 = Fma(x0, y0, c0);
        c1 = Fma(x1, y0, Fma(x0, y1, c1));
        c2 = Fma(x1, y1, c2);
    }

    // AVX2 has no instruction for this.
    [MethodImpl(AggressiveInlining)]
    private static Doubles ToDouble(long* integers) => Vector.AsVectorDouble(Vector.Load(integers) + Vector.Create(RounderBits)) - All(Rounder);

    // x = result·2^bits + rest, with a balanced rest.
    [MethodImpl(AggressiveInlining)]
    private static Doubles Split(Doubles x, Half* half, out Doubles rest)
    {
        Doubles carry = Fma(x, half->Down, All(Rounder)) - All(Rounder);
        rest = Fma(carry, half->MinusUp, x);
        return carry;
    }

    // x·inverse modulo 2^bits, balanced: the exact product less the same product rounded to a multiple of 2^bits.
    [MethodImpl(AggressiveInlining)]
    private static Doubles LowPart(Doubles x, Half* half) => Fma(x, half->Inverse, half->Rounder - Fma(x, half->Inverse, half->Rounder));

    [MethodImpl(AggressiveInlining)]
    private Limb Clear(Limb column, Limb* modulus, Constants* constants)
    {
        Doubles first = column.Low + _carry, low = LowPart(first, &constants->Low);
        Doubles second = Fma(Fma(low, modulus->Low, first), constants->Low.Down, Fma(low, modulus->High, column.Middle()));
        Doubles high = LowPart(second, &constants->High);
        _carry = Fma(Fma(high, modulus->Low, second), constants->High.Down, Fma(high, modulus->High, column.High) * constants->Spill);
        return Limb.Of(low, high);
    }

    [MethodImpl(AggressiveInlining)]
    private Limb Carry(Limb column, Constants* constants)
    {
        Doubles second = column.Middle() + Split(column.Low + _carry, &constants->Low, out Doubles low);
        _carry = Fma(column.High, constants->Spill, Split(second, &constants->High, out Doubles high));
        return Limb.Of(low, high);
    }

    /// <summary>A limb, worth Low + High·2^l; or a column sum, worth Low + Middle·2^l + High·2^2l.</summary>
    internal struct Limb
    {
        public Doubles Low, High, Sum;

        [MethodImpl(AggressiveInlining)]
        public readonly Doubles Middle() => Sum - Low - High;

        [MethodImpl(AggressiveInlining)]
        public static Limb Of(Doubles low, Doubles high) => new() { Low = low, High = high, Sum = low + high };

        [MethodImpl(AggressiveInlining)]
        public void Add(Limb* x, Limb* y) => Add(*x, y);

        [MethodImpl(AggressiveInlining)]
        public void Add(in Limb x, Limb* y)
        {
            Low = Fma(x.Low, y->Low, Low);
            High = Fma(x.High, y->High, High);
            Sum = Fma(x.Sum, y->Sum, Sum);
        }
    }

    internal readonly struct Half
    {
        public readonly Doubles Up, MinusUp, Down, Rounder, Inverse;

        public Half(int bits, long* inverses)
        {
            double up = double.ScaleB(1, bits);
            (Up, MinusUp, Down, Rounder) = (All(up), All(-up), All(1 / up), All(SplitColumns.Rounder * up));
            long* balanced = stackalloc long[Digits.Lanes];
            for (int lane = 0; lane < Width; lane++)
                balanced[lane] = inverses[lane] << -bits >> -bits;
            Inverse = ToDouble(balanced);
        }
    }

    internal struct Constants
    {
        public Half Low, High;

        /// <summary>2^(l − h): what a product of high halves is worth in the next column.</summary>
        public Doubles Spill;
    }
}
