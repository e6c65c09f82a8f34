using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Emitted.Spread;

/// <summary>
/// Multiplies a few numbers quickly, by calling the routines of a <see cref="SpreadForm"/>. It takes the lanes in
/// <em>turns</em> of one or two, and spreads each turn's limbs over whole vectors.
/// </summary>
/// <remarks>
/// <see cref="SpreadProduct"/> divides by B^Limbs, and leaves a result below 33·B·N, which is one limb longer than N.
/// To hide that limb, a number x is held as x·B. The product of x·B and y·B is then (x·y/R)·B, if R is B^(Limbs − 1).
/// So an import shifts up by a limb, and an export divides by B, with Montgomery's step, which leaves less than 34N.
/// An operand of up to R/7 may exceed 33·B·N, but its product adds at most 33/7 times B·N, where 8.6 is allowed.
/// </remarks>
internal sealed unsafe class SpreadMultiplier : Multiplier
{
    /// <summary>34 is below 2^6.</summary>
    private const int ExcessBits = 6;

    private readonly SpreadRoutines _routines;
    private readonly SpreadForm _form;
    private readonly int _mostTurns, _vectors, _constantVectors;

    /// <summary>Log2 of the numbers in a turn, so that counting turns takes no division.</summary>
    private readonly int _turnShift;
    private readonly Vector512<long>* _scratch, _spareNumber;
    private readonly Digits _spareDigits;

    public SpreadMultiplier(SpreadRoutines routines, int mostLanes, Arena arena)
        : base(routines.Form.Limbs - 1, routines.Form.LimbBits, arena)
    {
        (_routines, _form, _turnShift) = (routines, routines.Form, int.Log2(routines.Form.Numbers));
        (_mostTurns, _vectors, _constantVectors) = (TurnsFor(mostLanes), _form.Vectors, _form.ConstantVectors);
        _scratch = arena.Take<Vector512<long>>(routines.ScratchVectors);
        _spareNumber = arena.Take<Vector512<long>>(_vectors);
        _spareDigits = new(arena, DigitCount, DigitBits);
    }

    [MethodImpl(AggressiveInlining)]
    public int TurnsFor(int lanes) => ((lanes - 1) >> _turnShift) + 1;

    public override Number* NewNumber() => (Number*)Arena.Take<Vector512<long>>(_mostTurns * _vectors);

    public override void* NewConstants() => Arena.Take<Vector512<long>>(_mostTurns * _constantVectors);

    public override PowerTable NewTable() => new SpreadTable(this, _routines, _mostTurns, _scratch, Arena);

    public override void SetConstants(in Moduli moduli)
    {
        _spareDigits.SetPowerOfTwo(0);
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
        {
            Vector512<long>* constants = ConstantsOf(moduli, turn);
            SetLaneConstants(constants, moduli.Values, turn);
            Spread(moduli.Values, turn, constants + _form.ModulusAt, firstLimb: 0);

            // Each fold factor is the one before it divided by B, from 1 on. A number of at most N stays at most N.
            Spread(_spareDigits, turn, _spareNumber, firstLimb: 0);
            Vector512<long>* before = _spareNumber;
            for (int power = 1, factors = _form.FoldFactors; power <= factors; power++)
            {
                Vector512<long>* factor = constants + _form.FoldFactorAt(power);
                _routines.DivideByLimb.Run(factor, before, constants, _scratch);
                before = factor;
            }
        }
    }

    public override void Import(Number* number, Digits digits, in Moduli moduli)
    {
        _spareDigits.CopyFrom(digits);
        _spareDigits.AddIfNegative(moduli.Values);
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
            Spread(_spareDigits, turn, VectorsOf(number, turn), firstLimb: 1);
    }

    public override void Export(Number* product, Digits digits, in Moduli moduli)
    {
        for (int turn = 0; turn < TurnsFor(moduli.Lanes); turn++)
        {
            _routines.DivideByLimb.Run(_spareNumber, VectorsOf(product, turn), ConstantsOf(moduli, turn), _scratch);
            Gather(_spareNumber, digits, turn);
        }
        digits.Reduce(moduli.Values, ExcessBits);
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Multiply(Number* product, Number* a, Number* b, in Moduli moduli)
    {
        // The routines multiply in place, so the product must start as one of the factors.
        int turns = TurnsFor(moduli.Lanes);
        Number* other = product == b ? a : b;
        if (product != a && product != b)
            new Span<Vector512<long>>(a, turns * _vectors).CopyTo(new(product, turns * _vectors));

        Routine routine = a == b ? _routines.Square : _routines.Multiply;
        for (int turn = 0; turn < turns; turn++)
            routine.Run(VectorsOf(product, turn), VectorsOf(other, turn), ConstantsOf(moduli, turn), _scratch);
    }

    [MethodImpl(AggressiveInlining)]
    private Vector512<long>* VectorsOf(Number* number, int turn) => (Vector512<long>*)number + turn * _vectors;

    [MethodImpl(AggressiveInlining)]
    private Vector512<long>* ConstantsOf(in Moduli moduli, int turn) =>
        (Vector512<long>*)moduli.Constants + turn * _constantVectors;

    /// <summary>Sets the constants that have a value for each lane: the mask, the shifts and −1/N mod B.</summary>
    [MethodImpl(AggressiveOptimization)]
    private void SetLaneConstants(Vector512<long>* constants, Digits moduli, int turn)
    {
        long mask = (1L << DigitBits) - 1;
        Vector512<long>* diagonals = constants + SpreadForm.DiagonalsAt;
        for (int number = 0; number < _form.Numbers; number++)
        {
            long negatedInverse = moduli.NegatedInverse(turn * _form.Numbers + number) & mask;
            for (int place = 0; place < _form.Places; place++)
            {
                int lane = place * _form.Numbers + number;
                ((long*)(constants + SpreadForm.MaskAt))[lane] = mask;
                ((long*)(constants + _form.NegatedInverseAt))[lane] = negatedInverse;
                for (int placeOfJ = 0; placeOfJ < _form.Places; placeOfJ++)
                    ((long*)(diagonals + placeOfJ))[lane] = SpreadForm.DiagonalShift(place, placeOfJ);
            }
        }
    }

    /// <summary>Lays a turn's lanes of digits out as a number, from a limb up.</summary>
    [MethodImpl(AggressiveOptimization)]
    private void Spread(Digits digits, int turn, Vector512<long>* number, int firstLimb)
    {
        new Span<Vector512<long>>(number, _vectors).Clear();
        for (int which = 0, numbers = _form.Numbers; which < numbers; which++)
        {
            long* from = (long*)digits.Start + turn * numbers + which;
            long* to = (long*)number + firstLimb * numbers + which;
            for (int i = 0; i < digits.Count; i++)
                to[i * numbers] = from[i * Digits.Lanes];
        }
    }

    /// <summary>Undoes <see cref="Spread"/>, from limb 0. The digits may be a little too large.</summary>
    [MethodImpl(AggressiveOptimization)]
    private void Gather(Vector512<long>* number, Digits digits, int turn)
    {
        for (int which = 0, numbers = _form.Numbers; which < numbers; which++)
        {
            long* from = (long*)number + which;
            long* to = (long*)digits.Start + turn * numbers + which;
            for (int i = 0; i < digits.Count; i++)
                to[i * Digits.Lanes] = from[i * numbers];
        }
    }
}
