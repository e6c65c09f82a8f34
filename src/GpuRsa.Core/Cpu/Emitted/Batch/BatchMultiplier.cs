using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using GpuRsa.Cpu.Lanes;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Emitted.Batch;

/// <summary>Multiplies eight numbers at once with IFMA, by calling the routines of a <see cref="BatchForm"/>.</summary>
/// <remarks>
/// <para>
/// A number has 2h limbs of B = 2^52. Let H = B^h, so that R = H². A product T is divided by R in two halves. First
/// its low h limbs, as one number t, are <em>folded</em>: they are dropped, and t·(1/H mod N) is added h columns up.
/// That is the same modulo N, and leaves a multiple of H. Then <see cref="BatchForm.DivideByH"/> divides by H again.
/// </para>
/// <para>
/// Numbers have no sign, and stay below 5N. The constant 1/H mod N is what DivideByH makes of 1, so it is at most 2N.
/// As t is below H, the fold adds at most 2N to the result, and so does DivideByH. T is at most 25N², or 5N·R/7 with a
/// new operand. As R ≥ 32N, T/R is below N, and the result is again below 5N.
/// </para>
/// </remarks>
internal sealed unsafe class BatchMultiplier : Multiplier
{
    /// <summary>A number is below 2^3 times its modulus.</summary>
    private const int ExcessBits = 3;

    private readonly BatchRoutines _routines;
    private readonly int _half;
    private readonly Vector512<long>* _scratch;

    /// <summary>The 4h columns of a product, and the 3h of them that are left after the fold.</summary>
    private readonly Vector512<long>* _columns, _upperColumns;

    public BatchMultiplier(BatchRoutines routines, Arena arena)
        : base(routines.Form.Limbs, BatchColumns.LimbBits, arena)
    {
        (_routines, _half) = (routines, routines.Form.Half);
        _scratch = arena.Take<Vector512<long>>(routines.ScratchVectors);
        _columns = _scratch + BatchForm.ColumnsAt;
        _upperColumns = _columns + _half;
    }

    public override Number* NewNumber() => (Number*)Arena.Take<Vector512<long>>(DigitCount);

    /// <summary>They are those that DivideByH reads, and then 1/H mod N.</summary>
    public override void* NewConstants() => Arena.Take<Vector512<long>>(3 * DigitCount + 1);

    public override PowerTable NewTable() => new BatchTable(this, _routines, _scratch, Arena);

    public override void SetConstants(in Moduli moduli)
    {
        Vector512<long>* overB = (Vector512<long>*)moduli.Constants;
        Digits modulus = new(overB + DigitCount, DigitCount, DigitBits);
        long* negatedInverses = (long*)(overB + 2 * DigitCount);
        modulus.CopyFrom(moduli.Values);
        for (int lane = 0; lane < Digits.Lanes; lane++)
            negatedInverses[lane] = modulus.NegatedInverse(lane);

        // B^(h−1)/H is 1/B. Every limb that is folded on the way is zero, so it does not matter what 1/B holds so far.
        Digits columns = new(_upperColumns, DigitCount + _half, DigitBits);
        columns.SetPowerOfTwo((_half - 1) * DigitBits);
        DivideByH(overB, moduli);
        columns.SetPowerOfTwo(0);
        DivideByH(OverH(moduli), moduli);
    }

    public override void Import(Number* number, Digits digits, in Moduli moduli)
    {
        Digits limbs = new((Vector512<long>*)number, DigitCount, DigitBits);
        limbs.CopyFrom(digits);
        limbs.AddIfNegative(moduli.Values);
    }

    public override void Export(Number* product, Digits digits, in Moduli moduli)
    {
        DropLeftovers(product, digits.Start);
        digits.Reduce(moduli.Values, ExcessBits);
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Multiply(Number* product, Number* a, Number* b, in Moduli moduli)
    {
        if (a == b)
        {
            _routines.Square.Run(null, a, null, _scratch);
        }
        else
        {
            // Each routine covers 3h columns, so it runs twice: for the low half of a, and for the high half.
            _routines.Clear.Run(_columns, null, null, _scratch);
            _routines.Clear.Run(_upperColumns, null, null, _scratch);
            _routines.AddProduct.Run(_columns, a, b, _scratch);
            _routines.AddProduct.Run(_upperColumns, HighHalf(a), b, _scratch);
            _routines.Carry.Run(_columns, null, null, _scratch);
        }
        DivideByR(product, moduli);
    }

    /// <summary>result = T/R, for the product T in the columns, whose lowest h have been carried.</summary>
    [MethodImpl(AggressiveInlining)]
    public void DivideByR(Number* result, in Moduli moduli)
    {
        _routines.AddProduct.Run(_upperColumns, _columns, OverH(moduli), _scratch);
        DivideByH(result, moduli);
    }

    /// <summary>shifted = y/H mod N, which is below 2N + 5N/H.</summary>
    public void Shift(Number* shifted, Number* y, in Moduli moduli)
    {
        _routines.Clear.Run(_upperColumns, null, null, _scratch);
        DropLeftovers(y, _upperColumns);
        DivideByH(shifted, moduli);
    }

    /// <summary>x = x·y/R, in three quarters of the time, given y/H too.</summary>
    /// <remarks>
    /// With x = high·H + low, x·y/H is high·y + low·(y/H), so there is nothing to fold. The second term adds about 2N
    /// to the result, as the fold would have.
    /// </remarks>
    [MethodImpl(AggressiveInlining)]
    public void MultiplyWithShifted(Number* x, Number* y, Number* shifted, in Moduli moduli)
    {
        _routines.Clear.Run(_upperColumns, null, null, _scratch);
        _routines.AddProduct.Run(_upperColumns, x, shifted, _scratch);
        _routines.AddProduct.Run(_upperColumns, HighHalf(x), y, _scratch);
        DivideByH(x, moduli);
    }

    [MethodImpl(AggressiveInlining)]
    private Vector512<long>* HighHalf(Number* number) => (Vector512<long>*)number + _half;

    [MethodImpl(AggressiveInlining)]
    private Vector512<long>* OverH(in Moduli moduli) => (Vector512<long>*)moduli.Constants + 2 * DigitCount + 1;

    /// <summary>result = the upper columns, divided by H modulo N.</summary>
    [MethodImpl(AggressiveInlining)]
    private void DivideByH(void* result, in Moduli moduli) =>
        _routines.DivideByH.Run(result, _upperColumns, moduli.Constants, _scratch);

    /// <summary>Copies a number without the top 12 bits of its lanes, which have already been carried.</summary>
    [MethodImpl(AggressiveOptimization)]
    private void DropLeftovers(Number* number, Vector512<long>* limbs)
    {
        Vector512<long> mask = Vector512.Create((1L << BatchColumns.LimbBits) - 1);
        for (int i = 0; i < DigitCount; i++)
            limbs[i] = ((Vector512<long>*)number)[i] & mask;
    }
}
