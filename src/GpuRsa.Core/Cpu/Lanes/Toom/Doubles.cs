using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;
using static System.Runtime.CompilerServices.Unsafe;
using Narrow = System.Numerics.Vector<double>;
using Wide = System.Runtime.Intrinsics.Vector512<double>;

namespace GpuRsa.Cpu.Lanes.Toom;

/// <summary>
/// Arithmetic on one register of doubles. T is <see cref="Vector512{T}"/>, or <see cref="Vector{T}"/> for AVX2 and
/// NEON. The framework has no public interface over the two, and a wrapper struct makes the JIT copy registers.
/// </summary>
internal static unsafe class Doubles
{
    /// <summary>
    /// The doubles from 2^52 to 2^53 are just the integers, and this is the middle one. So adding it to a number below
    /// 2^51 in size rounds that to an integer, and leaves the integer in the low bits of the sum.
    /// </summary>
    private const double Bias = 3L << 51;

    /// <summary>The bits of the double <see cref="Bias"/>.</summary>
    private const long BiasBits = 0x4338L << 48;

    extension<T>(T) where T : unmanaged
    {
        [MethodImpl(AggressiveInlining)]
        public static T operator +(T a, T b) => typeof(T) == typeof(Wide)
            ? BitCast<Wide, T>(BitCast<T, Wide>(a) + BitCast<T, Wide>(b))
            : BitCast<Narrow, T>(BitCast<T, Narrow>(a) + BitCast<T, Narrow>(b));

        [MethodImpl(AggressiveInlining)]
        public static T operator -(T a, T b) => typeof(T) == typeof(Wide)
            ? BitCast<Wide, T>(BitCast<T, Wide>(a) - BitCast<T, Wide>(b))
            : BitCast<Narrow, T>(BitCast<T, Narrow>(a) - BitCast<T, Narrow>(b));

        [MethodImpl(AggressiveInlining)]
        public static T operator *(T a, T b) => typeof(T) == typeof(Wide)
            ? BitCast<Wide, T>(BitCast<T, Wide>(a) * BitCast<T, Wide>(b))
            : BitCast<Narrow, T>(BitCast<T, Narrow>(a) * BitCast<T, Narrow>(b));
    }

    /// <summary>a·b + c, rounded once.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T Fma<T>(T a, T b, T c) where T : unmanaged => typeof(T) == typeof(Wide)
        ? BitCast<Wide, T>(Vector512.FusedMultiplyAdd(BitCast<T, Wide>(a), BitCast<T, Wide>(b), BitCast<T, Wide>(c)))
        : BitCast<Narrow, T>(
            Vector.FusedMultiplyAdd(BitCast<T, Narrow>(a), BitCast<T, Narrow>(b), BitCast<T, Narrow>(c)));

    /// <summary>The same value in every lane.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T All<T>(double value) where T : unmanaged => typeof(T) == typeof(Wide)
        ? BitCast<Wide, T>(Vector512.Create(value))
        : BitCast<Narrow, T>(Vector.Create(value));

    /// <summary>What <see cref="Round"/> needs, to round to a multiple of 2^bits.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T Rounder<T>(int bits) where T : unmanaged => All<T>(Bias * (1 << bits));

    /// <summary>The nearest multiple of 2^bits, for an x below 2^(51 + bits) in size.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T Round<T>(T x, T rounder) where T : unmanaged => x + rounder - rounder;

    /// <summary>Converts integers below 2^51 in size, for which AVX2 has no instruction.</summary>
    [MethodImpl(AggressiveInlining)]
    public static T Load<T>(long* integers) where T : unmanaged => AddToBits(*(T*)integers, BiasBits) - All<T>(Bias);

    [MethodImpl(AggressiveInlining)]
    public static void Store<T>(T x, long* integers) where T : unmanaged =>
        *(T*)integers = AddToBits(x + All<T>(Bias), -BiasBits);

    [MethodImpl(AggressiveInlining)]
    private static T AddToBits<T>(T x, long addend) where T : unmanaged => typeof(T) == typeof(Wide)
        ? BitCast<Vector512<long>, T>(BitCast<T, Vector512<long>>(x) + Vector512.Create(addend))
        : BitCast<Vector<long>, T>(BitCast<T, Vector<long>>(x) + Vector.Create(addend));
}
