using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using GpuRsa.Cpu.Lanes;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Emitted.Spread;

/// <summary>The table of a <see cref="SpreadMultiplier"/>. It is small enough to look up in one go.</summary>
internal sealed unsafe class SpreadTable(
    SpreadMultiplier multiplier, SpreadRoutines routines, int mostTurns, Vector512<long>* scratch, Arena arena)
    : PowerTable
{
    private readonly int _vectors = routines.Form.Vectors, _numbers = routines.Form.Numbers;
    private readonly Vector512<long>* _entries = arena.Take<Vector512<long>>(mostTurns * routines.Form.Vectors * Size);
    private readonly Number* _chosen = multiplier.NewNumber();

    [MethodImpl(AggressiveOptimization)]
    public override void Set(int entry, Number* product, in Moduli moduli)
    {
        int vectors = multiplier.TurnsFor(moduli.Lanes) * _vectors;
        for (int vector = 0; vector < vectors; vector++)
            _entries[vector * Size + entry] = ((Vector512<long>*)product)[vector];
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Get(Number* number, Vector512<long>* window, in Moduli moduli)
    {
        for (int lane = 0, at = 0; lane < moduli.Lanes; lane += _numbers, at += _vectors)
            routines.LookUp.Run((Vector512<long>*)number + at, (long*)window + lane, _entries + at * Size, scratch);
    }

    [MethodImpl(AggressiveOptimization)]
    public override void Step(Number* power, Vector512<long>* window, in Moduli moduli)
    {
        Get(_chosen, window, moduli);
        for (int square = 0; square < WindowBits; square++)
            multiplier.Multiply(power, power, power, moduli);
        multiplier.Multiply(power, power, _chosen, moduli);
    }
}
