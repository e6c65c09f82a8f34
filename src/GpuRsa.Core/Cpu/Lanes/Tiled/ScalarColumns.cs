using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Lanes.Tiled;

/// <summary>
/// The last resort, for any processor: one lane, with limbs short enough that a column fits a 64-bit integer.
/// </summary>
internal unsafe struct ScalarColumns : IColumns<long, ScalarConstants>
{
    private long _c0, _c1, _c2, _carry;

    public static int Width => 1;
    public static int Tile => 2;

    /// <summary>A product is at most 2^(2·bits − 2), and the carry is less than one more.</summary>
    public static bool Holds(int products, int limbBits) =>
        double.ScaleB(products + 1, 2 * limbBits - 2) < double.ScaleB(1, 63);

    public static ScalarConstants Prepare(int limbBits, long* inverses) => new(limbBits, *inverses);

    public static long ToLimb(long* digits) => *digits;

    public static void ToDigits(long* limb, long* digits) => *digits = *limb;

    public static void Double(long* limb, long* twice) => *twice = 2 * *limb;

    [MethodImpl(AggressiveInlining)]
    public void AddProduct(long* x, long* y)
    {
        _c0 += x[0] * y[0];
        _c1 += x[0] * y[1] + x[1] * y[0];
        _c2 += x[1] * y[1];
    }

    [MethodImpl(AggressiveInlining)]
    public void AddSquare(long* x, long* twice)
    {
        _c0 += x[0] * x[0];
        _c1 += twice[0] * x[1];
        _c2 += x[1] * x[1];
    }

    [MethodImpl(AggressiveInlining)]
    public void Reduce(long* quotient, long* modulus, ScalarConstants* constants)
    {
        long first = Clear(_c0, modulus[0], constants);
        quotient[0] = first;
        _c1 += first * modulus[1];
        quotient[1] = Clear(_c1, modulus[0], constants);
    }

    [MethodImpl(AggressiveInlining)]
    public void AddOverhang(long* quotient, long* modulus) => _c0 += quotient[1] * modulus[1];

    [MethodImpl(AggressiveInlining)]
    public void WriteLimbs(long* result, ScalarConstants* constants)
    {
        result[0] = Carry(_c0, constants);
        result[1] = Carry(_c1, constants);
    }

    [MethodImpl(AggressiveInlining)]
    public void Advance() => (_c0, _c1, _c2) = (_c2, 0, 0);

    /// <summary>Returns the q for which column + q·modulus has a low limb of zero, and carries the rest.</summary>
    [MethodImpl(AggressiveInlining)]
    private long Clear(long column, long modulus, ScalarConstants* constants)
    {
        long sum = column + _carry;
        long quotient = constants->LowLimb(sum * constants->NegatedInverse);
        _carry = (sum + quotient * modulus) >> constants->Bits;
        return quotient;
    }

    /// <summary>Returns a column's low limb, and carries the rest.</summary>
    [MethodImpl(AggressiveInlining)]
    private long Carry(long column, ScalarConstants* constants)
    {
        long sum = column + _carry;
        long limb = constants->LowLimb(sum);
        _carry = (sum - limb) >> constants->Bits;
        return limb;
    }
}

/// <summary>The width of a limb, and −1/N modulo its radix.</summary>
internal readonly record struct ScalarConstants(int Bits, long NegatedInverse)
{
    /// <summary>The low bits of x, as a signed number.</summary>
    public long LowLimb(long x) => (x << (64 - Bits)) >> (64 - Bits);
}
