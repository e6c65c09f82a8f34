using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Arithmetic.Lanes;

/// <summary>
/// Any vector unit with a fused multiply-add. A limb of up to 47 bits is two doubles, a low half of l bits and a high
/// half of h bits, and by Karatsuba's trick a product costs three instructions: of the low halves, of the high halves,
/// and of their sums. Every value is an integer that a double holds exactly, so none is ever subnormal.
/// </summary>
internal unsafe struct SplitColumns<T> : IColumns<SplitColumns<T>.Limb, SplitColumns<T>.Constants> where T : unmanaged, IDoubles<T>
{
    /// <summary>Adding this to a number below 2^51 in size rounds it to an integer, which lands in the sum's low bits.</summary>
    private const double Rounder = 3L << 51;
    private const long RounderBits = 0x4338L << 48;

    private Limb _c0, _c1, _c2;
    private T _carry;

    public static int Width => T.Width;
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
        Spill = T.All(1 + limbBits % 2),
    };

    [MethodImpl(AggressiveInlining)]
    public static Limb ToLimb(long* digits, Constants* constants)
    {
        T high = Split(ToDouble(digits), &constants->Low, out T low);
        return Limb.Of(low, high);
    }

    [MethodImpl(AggressiveInlining)]
    public static void ToDigits(Limb* limb, long* digits, Constants* constants) =>
        (T.Fma(limb->High, constants->Low.Up, limb->Low) + T.All(Rounder)).StoreBits(digits, RounderBits);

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
    private static void Add(ref T c0, ref T c1, ref T c2, T x0, T x1, T y0, T y1)
    {
        c0 = T.Fma(x0, y0, c0);
        c1 = T.Fma(x1, y0, T.Fma(x0, y1, c1));
        c2 = T.Fma(x1, y1, c2);
    }

    // AVX2 has no instruction for this.
    [MethodImpl(AggressiveInlining)]
    private static T ToDouble(long* integers) => T.LoadBits(integers, RounderBits) - T.All(Rounder);

    // x = result·2^bits + rest, with a balanced rest.
    [MethodImpl(AggressiveInlining)]
    private static T Split(T x, Half* half, out T rest)
    {
        T carry = T.Fma(x, half->Down, T.All(Rounder)) - T.All(Rounder);
        rest = T.Fma(carry, half->MinusUp, x);
        return carry;
    }

    // x·inverse modulo 2^bits, balanced: the exact product less the same product rounded to a multiple of 2^bits.
    [MethodImpl(AggressiveInlining)]
    private static T LowPart(T x, Half* half) => T.Fma(x, half->Inverse, half->Rounder - T.Fma(x, half->Inverse, half->Rounder));

    [MethodImpl(AggressiveInlining)]
    private Limb Clear(Limb column, Limb* modulus, Constants* constants)
    {
        T first = column.Low + _carry, low = LowPart(first, &constants->Low);
        T second = T.Fma(T.Fma(low, modulus->Low, first), constants->Low.Down, T.Fma(low, modulus->High, column.Middle()));
        T high = LowPart(second, &constants->High);
        _carry = T.Fma(T.Fma(high, modulus->Low, second), constants->High.Down, T.Fma(high, modulus->High, column.High) * constants->Spill);
        return Limb.Of(low, high);
    }

    [MethodImpl(AggressiveInlining)]
    private Limb Carry(Limb column, Constants* constants)
    {
        T second = column.Middle() + Split(column.Low + _carry, &constants->Low, out T low);
        _carry = T.Fma(column.High, constants->Spill, Split(second, &constants->High, out T high));
        return Limb.Of(low, high);
    }

    /// <summary>A limb, worth Low + High·2^l; or a column sum, worth Low + Middle·2^l + High·2^2l.</summary>
    internal struct Limb
    {
        public T Low, High, Sum;

        [MethodImpl(AggressiveInlining)]
        public readonly T Middle() => Sum - Low - High;

        [MethodImpl(AggressiveInlining)]
        public static Limb Of(T low, T high) => new() { Low = low, High = high, Sum = low + high };

        [MethodImpl(AggressiveInlining)]
        public void Add(Limb* x, Limb* y) => Add(*x, y);

        [MethodImpl(AggressiveInlining)]
        public void Add(in Limb x, Limb* y)
        {
            Low = T.Fma(x.Low, y->Low, Low);
            High = T.Fma(x.High, y->High, High);
            Sum = T.Fma(x.Sum, y->Sum, Sum);
        }
    }

    internal readonly struct Half
    {
        public readonly T Up, MinusUp, Down, Rounder, Inverse;

        public Half(int bits, long* inverses)
        {
            double up = double.ScaleB(1, bits);
            (Up, MinusUp, Down, Rounder) = (T.All(up), T.All(-up), T.All(1 / up), T.All(SplitColumns<T>.Rounder * up));
            long* balanced = stackalloc long[Digits.Lanes];
            for (int lane = 0; lane < T.Width; lane++)
                balanced[lane] = inverses[lane] << -bits >> -bits;
            Inverse = ToDouble(balanced);
        }
    }

    internal struct Constants
    {
        public Half Low, High;

        /// <summary>2^(l − h): what a product of high halves is worth in the next column.</summary>
        public T Spill;
    }
}
