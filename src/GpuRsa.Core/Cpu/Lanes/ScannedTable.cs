using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Cpu.Lanes;

/// <summary>
/// A window table for any multiplier. Each entry has a mask, which is all ones in the lanes whose window names it and
/// zero in the others. A look-up ands every entry with its mask, and ors them all together.
/// </summary>
internal sealed unsafe class ScannedTable(Multiplier multiplier, Arena arena) : PowerTable
{
    /// <summary>A step has a square for each bit of the window, and scans a quarter of the table after each.</summary>
    private const int EntriesInQuarter = Size / WindowBits;

    private readonly int _entryVectors = multiplier.PackedCount;
    private readonly Vector512<long>* _entries = arena.Take<Vector512<long>>(Size * multiplier.PackedCount);
    private readonly Vector512<long>* _chosen = arena.Take<Vector512<long>>(multiplier.PackedCount);
    private readonly Number* _factor = multiplier.NewNumber();

    /// <summary>In each lane one bit is set: the top bit for entry 0, the next for entry 1, and so on.</summary>
    private readonly Vector512<long>* _oneHot = arena.Take<Vector512<long>>(1);

    public override void Set(int entry, Number* product, in Moduli moduli) =>
        multiplier.Pack(product, _entries + entry * _entryVectors, moduli);

    public override void Get(Number* number, Vector512<long>* window, in Moduli moduli)
    {
        Choose(window);
        for (int quarter = 0; quarter < WindowBits; quarter++)
            Scan(quarter);
        multiplier.Unpack(number, _chosen, moduli);
    }

    /// <summary>Scanning only a quarter between two squares leaves their numbers in the nearest cache.</summary>
    public override void Step(Number* power, Vector512<long>* window, in Moduli moduli)
    {
        Choose(window);
        for (int quarter = 0; quarter < WindowBits; quarter++)
        {
            multiplier.Multiply(power, power, power, moduli);
            Scan(quarter);
        }
        multiplier.Unpack(_factor, _chosen, moduli);
        multiplier.Multiply(power, power, _factor, moduli);
    }

    [MethodImpl(AggressiveOptimization)]
    private void Choose(Vector512<long>* window)
    {
        for (int lane = 0; lane < Digits.Lanes; lane++)
        {
            int entry = (int)((long*)window)[lane] & (Size - 1);
            ((long*)_oneHot)[lane] = long.MinValue >>> entry;
        }
    }

    /// <summary>Reads four entries. The first quarter starts afresh, and each later one adds to what is kept.</summary>
    [MethodImpl(AggressiveOptimization)]
    private void Scan(int quarter)
    {
        // An entry's bit is moved to the top, and a signed shift spreads it over the lane. A comparison would be
        // shorter, but the JIT may turn that into a masked load, which need not touch memory.
        Vector512<long> selector = *_oneHot << (EntriesInQuarter * quarter);
        Vector512<long> mask0 = selector >> 63;
        Vector512<long> mask1 = (selector << 1) >> 63;
        Vector512<long> mask2 = (selector << 2) >> 63;
        Vector512<long> mask3 = (selector << 3) >> 63;
        Vector512<long> isLaterQuarter = Vector512.Create(-(long)quarter >> 63);

        nint vectors = _entryVectors;
        Vector512<long>* e0 = _entries + EntriesInQuarter * quarter * vectors;
        Vector512<long>* e1 = e0 + vectors, e2 = e1 + vectors, e3 = e2 + vectors;
        for (Vector512<long>* to = _chosen, end = to + vectors; to < end; to++, e0++, e1++, e2++, e3++)
            *to = (*to & isLaterQuarter) | (*e0 & mask0) | (*e1 & mask1) | (*e2 & mask2) | (*e3 & mask3);
    }
}
