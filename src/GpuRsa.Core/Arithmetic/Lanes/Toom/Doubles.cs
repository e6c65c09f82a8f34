using System.Numerics;
using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Arithmetic.Lanes.Toom;

/// <summary>One register of doubles. The framework has no public interface over its vector widths.</summary>
internal unsafe interface IDoubles<TSelf> where TSelf : unmanaged, IDoubles<TSelf>
{
    static abstract int Width { get; }

    static abstract TSelf operator +(TSelf a, TSelf b);

    static abstract TSelf operator -(TSelf a, TSelf b);

    static abstract TSelf operator *(TSelf a, TSelf b);

    static abstract TSelf All(double value);

    /// <summary>a·b + c, rounded once.</summary>
    static abstract TSelf Fma(TSelf a, TSelf b, TSelf c);

    /// <summary>The doubles whose bits are these integers plus <paramref name="offset"/>.</summary>
    static abstract TSelf LoadBits(long* from, long offset);

    /// <summary>Stores each double's bits, less <paramref name="offset"/>.</summary>
    void StoreBits(long* to, long offset);
}

/// <summary>Four lanes with AVX2, two with NEON.</summary>
internal readonly unsafe struct NarrowDoubles(Vector<double> lanes) : IDoubles<NarrowDoubles>
{
    private readonly Vector<double> _lanes = lanes;

    public static int Width => Vector<double>.Count;

    [MethodImpl(AggressiveInlining)]
    public static NarrowDoubles operator +(NarrowDoubles a, NarrowDoubles b) => new(a._lanes + b._lanes);

    [MethodImpl(AggressiveInlining)]
    public static NarrowDoubles operator -(NarrowDoubles a, NarrowDoubles b) => new(a._lanes - b._lanes);

    [MethodImpl(AggressiveInlining)]
    public static NarrowDoubles operator *(NarrowDoubles a, NarrowDoubles b) => new(a._lanes * b._lanes);

    [MethodImpl(AggressiveInlining)]
    public static NarrowDoubles All(double value) => new(Vector.Create(value));

    [MethodImpl(AggressiveInlining)]
    public static NarrowDoubles Fma(NarrowDoubles a, NarrowDoubles b, NarrowDoubles c) => new(Vector.FusedMultiplyAdd(a._lanes, b._lanes, c._lanes));

    [MethodImpl(AggressiveInlining)]
    public static NarrowDoubles LoadBits(long* from, long offset) => new(Vector.AsVectorDouble(Vector.Load(from) + Vector.Create(offset)));

    [MethodImpl(AggressiveInlining)]
    public void StoreBits(long* to, long offset) => (Vector.AsVectorInt64(_lanes) - Vector.Create(offset)).Store(to);
}

/// <summary>Eight lanes, with AVX-512.</summary>
internal readonly unsafe struct WideDoubles(Vector512<double> lanes) : IDoubles<WideDoubles>
{
    private readonly Vector512<double> _lanes = lanes;

    public static int Width => Vector512<double>.Count;

    [MethodImpl(AggressiveInlining)]
    public static WideDoubles operator +(WideDoubles a, WideDoubles b) => new(a._lanes + b._lanes);

    [MethodImpl(AggressiveInlining)]
    public static WideDoubles operator -(WideDoubles a, WideDoubles b) => new(a._lanes - b._lanes);

    [MethodImpl(AggressiveInlining)]
    public static WideDoubles operator *(WideDoubles a, WideDoubles b) => new(a._lanes * b._lanes);

    [MethodImpl(AggressiveInlining)]
    public static WideDoubles All(double value) => new(Vector512.Create(value));

    [MethodImpl(AggressiveInlining)]
    public static WideDoubles Fma(WideDoubles a, WideDoubles b, WideDoubles c) => new(Vector512.FusedMultiplyAdd(a._lanes, b._lanes, c._lanes));

    [MethodImpl(AggressiveInlining)]
    public static WideDoubles LoadBits(long* from, long offset) => new((Vector512.Load(from) + Vector512.Create(offset)).AsDouble());

    [MethodImpl(AggressiveInlining)]
    public void StoreBits(long* to, long offset) => (_lanes.AsInt64() - Vector512.Create(offset)).Store(to);
}
