using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Arithmetic.Lanes.Toom;

/// <summary>Rounding by addition, which every vector unit can do. AVX2 cannot convert 64-bit integers any other way.</summary>
internal static unsafe class Rounding<T> where T : unmanaged, IDoubles<T>
{
    private const double Unit = 3L << 51;
    private const long UnitBits = 0x4338L << 48;

    /// <summary>Adding this, and taking it off again, rounds a number below 2^(51 + bits) in size to a multiple of 2^bits.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T Rounder(int bits) => T.All(Unit * (1 << bits));

    /// <summary>For integers below 2^51 in size, as is <see cref="Store"/>.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T Load(long* integers) => T.LoadBits(integers, UnitBits) - T.All(Unit);

    [MethodImpl(AggressiveInlining)]
    public static void Store(T x, long* integers) => (x + T.All(Unit)).StoreBits(integers, UnitBits);
}
