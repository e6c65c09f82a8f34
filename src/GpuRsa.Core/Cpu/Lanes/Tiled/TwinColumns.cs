using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using System.Runtime.Intrinsics.X86;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Lanes.Tiled;

/// <summary>Columns for AVX-512 without IFMA, with limbs of up to 52 bits.</summary>
/// <remarks>
/// A column's sum S can pass 100 bits, and no instruction gives them all. So it is kept twice. A double has its top
/// bits, with a rounding error, and an integer has its low 64 bits exactly. While the error stays below 2^63, only one
/// number near the double has those low bits, so the two together give S. A product costs three instructions.
/// </remarks>
internal unsafe struct TwinColumns : IColumns<Twin, TwinConstants>
{
    private Twin _c0, _c1, _c2, _c3, _c4, _c5, _c6, _c7, _c8;
    private Vector512<long> _carry;

    public static int Width => 8;
    public static int Tile => 5;

    /// <summary>
    /// After j products |S| ≤ j·2^(2·bits − 2), and that step errs by at most 2^−53 of it. So in all the error is below
    /// (products + 1)²·2^(2·bits − 56); holding that to 2^62 leaves room for the carry, which is below 2^59.
    /// </summary>
    public static bool Holds(int products, int limbBits)
    {
        double error = double.ScaleB((products + 1.0) * (products + 1), 2 * limbBits - 56);
        return limbBits <= 52 && error <= 1L << 62;
    }

    public static TwinConstants Prepare(int limbBits, long* inverses) => new()
    {
        Bits = Vector512.Create((ulong)limbBits),
        BitsAbove = Vector512.Create(64 - (ulong)limbBits),
        NegatedInverse = Vector512.Load(inverses) << (64 - limbBits),
        OverRadix = Vector512.Create(double.ScaleB(1, -limbBits)),
    };

    [MethodImpl(AggressiveInlining)]
    public static Twin ToLimb(long* digits) => ToLimb(Vector512.Load(digits));

    [MethodImpl(AggressiveInlining)]
    public static void ToDigits(Twin* limb, long* digits) => limb->Low.Store(digits);

    [MethodImpl(AggressiveInlining)]
    public static void Double(Twin* limb, Twin* twice) =>
        *twice = new() { Rounded = limb->Rounded + limb->Rounded, Low = limb->Low + limb->Low };

    [MethodImpl(AggressiveInlining)]
    public void AddProduct(Twin* x, Twin* y)
    {
        Twin y0 = y[0], y1 = y[1], y2 = y[2], y3 = y[3], y4 = y[4], t;
        t = x[0]; _c0.Add(t, y0); _c1.Add(t, y1); _c2.Add(t, y2); _c3.Add(t, y3); _c4.Add(t, y4);
        t = x[1]; _c1.Add(t, y0); _c2.Add(t, y1); _c3.Add(t, y2); _c4.Add(t, y3); _c5.Add(t, y4);
        t = x[2]; _c2.Add(t, y0); _c3.Add(t, y1); _c4.Add(t, y2); _c5.Add(t, y3); _c6.Add(t, y4);
        t = x[3]; _c3.Add(t, y0); _c4.Add(t, y1); _c5.Add(t, y2); _c6.Add(t, y3); _c7.Add(t, y4);
        t = x[4]; _c4.Add(t, y0); _c5.Add(t, y1); _c6.Add(t, y2); _c7.Add(t, y3); _c8.Add(t, y4);
    }

    [MethodImpl(AggressiveInlining)]
    public void AddSquare(Twin* x, Twin* twice)
    {
        _c0.Add(x[0], x[0]); _c1.Add(twice[0], x[1]); _c2.Add(twice[0], x[2]);
        _c3.Add(twice[0], x[3]); _c4.Add(twice[0], x[4]);
        _c2.Add(x[1], x[1]); _c3.Add(twice[1], x[2]); _c4.Add(twice[1], x[3]); _c5.Add(twice[1], x[4]);
        _c4.Add(x[2], x[2]); _c5.Add(twice[2], x[3]); _c6.Add(twice[2], x[4]);
        _c6.Add(x[3], x[3]); _c7.Add(twice[3], x[4]);
        _c8.Add(x[4], x[4]);
    }

    [MethodImpl(AggressiveInlining)]
    public void Reduce(Twin* quotient, Twin* modulus, TwinConstants* constants)
    {
        Twin* n = modulus;
        Twin q;
        quotient[0] = q = Clear(_c0, n, constants);
        _c1.Add(q, n[1]); _c2.Add(q, n[2]); _c3.Add(q, n[3]); _c4.Add(q, n[4]);
        quotient[1] = q = Clear(_c1, n, constants);
        _c2.Add(q, n[1]); _c3.Add(q, n[2]); _c4.Add(q, n[3]);
        quotient[2] = q = Clear(_c2, n, constants);
        _c3.Add(q, n[1]); _c4.Add(q, n[2]);
        quotient[3] = q = Clear(_c3, n, constants);
        _c4.Add(q, n[1]);
        quotient[4] = Clear(_c4, n, constants);
    }

    [MethodImpl(AggressiveInlining)]
    public void AddOverhang(Twin* quotient, Twin* modulus)
    {
        Twin* q = quotient, n = modulus;
        _c0.Add(q[1], n[4]);
        _c0.Add(q[2], n[3]); _c1.Add(q[2], n[4]);
        _c0.Add(q[3], n[2]); _c1.Add(q[3], n[3]); _c2.Add(q[3], n[4]);
        _c0.Add(q[4], n[1]); _c1.Add(q[4], n[2]); _c2.Add(q[4], n[3]); _c3.Add(q[4], n[4]);
    }

    [MethodImpl(AggressiveInlining)]
    public void WriteLimbs(Twin* result, TwinConstants* constants)
    {
        result[0] = Carry(_c0, constants);
        result[1] = Carry(_c1, constants);
        result[2] = Carry(_c2, constants);
        result[3] = Carry(_c3, constants);
        result[4] = Carry(_c4, constants);
    }

    [MethodImpl(AggressiveInlining)]
    public void Advance()
    {
        _c0 = _c5; _c1 = _c6; _c2 = _c7; _c3 = _c8;
        _c4 = default; _c5 = default; _c6 = default; _c7 = default; _c8 = default;
    }

    [MethodImpl(AggressiveInlining)]
    private static Twin ToLimb(Vector512<long> x) => new() { Rounded = Avx512DQ.ConvertToVector512Double(x), Low = x };

    /// <summary>Returns the q for which column + q·modulus has a low limb of zero, and carries the rest.</summary>
    [MethodImpl(AggressiveInlining)]
    private Twin Clear(Twin column, Twin* modulus, TwinConstants* constants)
    {
        // The inverse lies at the top of its lane. So the product does too, and a signed shift brings it down balanced.
        Vector512<long> atTop = Avx512DQ.MultiplyLow(column.Low + _carry, constants->NegatedInverse);
        Twin quotient = ToLimb(Avx512F.ShiftRightArithmeticVariable(atTop, constants->BitsAbove));

        // The column's low limb plus the product is a multiple of 2^bits, with few enough bits above for a double.
        Twin lowLimb = Carry(column, constants);
        Vector512<double> cleared = Avx512F.FusedMultiplyAdd(quotient.Rounded, modulus->Rounded, lowLimb.Rounded);
        _carry += Avx512DQ.ConvertToVector512Int64WithTruncation(cleared * constants->OverRadix);
        return quotient;
    }

    /// <summary>Splits S + carry into a balanced limb, which it returns, and the next carry.</summary>
    [MethodImpl(AggressiveInlining)]
    private Twin Carry(Twin column, TwinConstants* constants)
    {
        // The double tells roughly how many times the radix goes into S. What that leaves is below 2^63 in size, so
        // the integer gives it exactly.
        Vector512<long> high = Avx512DQ.ConvertToVector512Int64WithTruncation(column.Rounded * constants->OverRadix);
        Vector512<long> rest = column.Low - Avx512F.ShiftLeftLogicalVariable(high, constants->Bits) + _carry;

        Vector512<long> atTop = Avx512F.ShiftLeftLogicalVariable(rest, constants->BitsAbove);
        Vector512<long> limb = Avx512F.ShiftRightArithmeticVariable(atTop, constants->BitsAbove);
        _carry = high + Avx512F.ShiftRightArithmeticVariable(rest - limb, constants->Bits);
        return ToLimb(limb);
    }
}

/// <summary>A limb, for which both forms are exact, or a column sum.</summary>
internal struct Twin
{
    public Vector512<double> Rounded;
    public Vector512<long> Low;

    [MethodImpl(AggressiveInlining)]
    public void Add(in Twin x, in Twin y)
    {
        Rounded = Avx512F.FusedMultiplyAdd(x.Rounded, y.Rounded, Rounded);
        Low += Avx512DQ.MultiplyLow(x.Low, y.Low);
    }
}

/// <summary>The width of a limb in several forms, and −1/N modulo its radix, shifted to the top of each lane.</summary>
internal struct TwinConstants
{
    public Vector512<ulong> Bits, BitsAbove;
    public Vector512<long> NegatedInverse;
    public Vector512<double> OverRadix;
}
