using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using GpuRsa.Cpu.Lanes;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Emitted.Batch;

/// <summary>
/// The table of a <see cref="BatchMultiplier"/>. Each of a window's four squares looks up a quarter of its entry.
/// At some sizes an entry y has y/H after it, which makes the window's last product quicker.
/// </summary>
internal sealed unsafe class BatchTable : PowerTable
{
    private readonly BatchMultiplier _multiplier;
    private readonly BatchRoutines _routines;
    private readonly int _quarterVectors;
    private readonly Vector512<long>* _scratch, _entries;

    /// <summary>One entry, on its way into the table or out of it.</summary>
    private readonly Vector512<long>* _chosen;

    /// <summary>The y/H within <see cref="_chosen"/>, or null if entries have none.</summary>
    private readonly Number* _chosenShifted;

    public BatchTable(BatchMultiplier multiplier, BatchRoutines routines, Vector512<long>* scratch, Arena arena)
    {
        (_multiplier, _routines, _quarterVectors) = (multiplier, routines, routines.Form.ScannedVectors);
        _scratch = scratch;
        _entries = arena.Take<Vector512<long>>(Size * WindowBits * _quarterVectors);
        _chosen = arena.Take<Vector512<long>>(WindowBits * _quarterVectors);
        _chosenShifted = routines.Form.HasShiftedEntries ? (Number*)(_chosen + multiplier.DigitCount) : null;
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Set(int entry, Number* product, in Moduli moduli)
    {
        Copy(product, _chosen);
        if (_chosenShifted is not null)
            _multiplier.Shift(_chosenShifted, product, moduli);
        for (int vector = 0; vector < WindowBits * _quarterVectors; vector++)
            _entries[vector * Size + entry] = _chosen[vector];
    }

    /// <summary>
    /// Once in an exponentiation is too seldom for a routine of its own, so this throws four squares away.
    /// </summary>
    public override void Get(Number* number, Vector512<long>* window, in Moduli moduli)
    {
        _routines.Choose.Run(null, window, null, _scratch);
        for (int quarter = 0; quarter < WindowBits; quarter++)
            SquareAndScan(number, quarter);
        Copy(_chosen, number);
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Step(Number* power, Vector512<long>* window, in Moduli moduli)
    {
        _routines.Choose.Run(null, window, null, _scratch);
        for (int quarter = 0; quarter < WindowBits; quarter++)
        {
            SquareAndScan(power, quarter);
            _multiplier.DivideByR(power, moduli);
        }
        if (_chosenShifted is null)
            _multiplier.Multiply(power, power, (Number*)_chosen, moduli);
        else
            _multiplier.MultiplyWithShifted(power, (Number*)_chosen, _chosenShifted, moduli);
    }

    [MethodImpl(AggressiveInlining)]
    private void SquareAndScan(Number* number, int quarter)
    {
        int first = quarter * _quarterVectors;
        _routines.SquareAndScan.Run(_chosen + first, number, _entries + first * Size, _scratch);
    }

    private void Copy(void* from, void* to) =>
        new Span<Vector512<long>>(from, _multiplier.DigitCount).CopyTo(new(to, _multiplier.DigitCount));
}
