using System.Diagnostics;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;
using static GpuRsa.Cpu.Lanes.Toom.Doubles;

namespace GpuRsa.Cpu.Lanes.Toom;

/// <summary>Computes a·b/R mod N for one vector of lanes. It divides by R a tile at a time.</summary>
/// <remarks>
/// <para>
/// Let W be the radix of a tile, so that R is a power of W. To divide by W, the lowest tile t must go. Montgomery's
/// step adds q·N, where q = −t/N mod W, which makes that tile zero. A <em>fold</em> drops t and adds t·(1/W mod N) one
/// tile up, which is the same modulo N and spares the product for q. But it can add about W·N/4, so the last tile
/// must take Montgomery's step.
/// </para>
/// <para>
/// Tiles are balanced, so t and q are at most about W/2 in size, and 1/W mod N about N/2. After the division, then, the
/// last step has added at most N/2, the last fold N/4, and the earlier folds next to nothing. As a·b/R is at most N/7,
/// the result lies strictly between −N and N, and nothing need be subtracted.
/// </para>
/// <para>A modulus's constants are N, then 1/W mod N, then one tile of −1/N mod W.</para>
/// </remarks>
internal readonly unsafe struct ToomProduct<T> where T : unmanaged
{
    private const int Tile = Convolution<T>.Tile, Reach = Carries<T>.Reach;

    private readonly nint _length;
    private readonly int _limbBits, _lowBits;
    private readonly Carries<T>* _carries;
    private readonly Limb<T>* _columns, _lowColumns, _tile;

    /// <param name="length">The limbs in a number.</param>
    /// <param name="radix">Their widths.</param>
    /// <param name="arena">Holds the columns.</param>
    public ToomProduct(int length, Radix radix, Arena arena)
    {
        Debug.Assert(length > 0 && length % Tile == 0);
        (_length, _limbBits, _lowBits) = (length, radix.LimbBits, radix.LowBits);
        _carries = arena.Take<Carries<T>>(1);
        *_carries = new(radix);
        _columns = arena.Take<Limb<T>>(Reach + 2 * length) + Reach;
        _lowColumns = arena.Take<Limb<T>>(Reach + Tile) + Reach;
        _tile = arena.Take<Limb<T>>(Tile);
    }

    /// <summary>The limbs in one modulus's constants.</summary>
    public static int ConstantsLength(int length) => 2 * length + Tile;

    /// <summary>Works out the other constants from N, and from the two lowest small digits of −1/N.</summary>
    public void Complete(Limb<T>* constants, T low, T middle)
    {
        // If N·x = −1 + e, then N·x·(2 + N·x) = −1 + e². So each such step of Newton's doubles the bits that are right.
        Limb<T>* modulus = constants, inverse = NegatedInverse(constants);
        new Span<Limb<T>>(inverse, Tile).Clear();
        inverse->Set(low, middle, default);
        for (int rightBits = 2 * _lowBits; rightBits < Tile * _limbBits; rightBits *= 2)
        {
            MultiplyModuloW(_tile, inverse, modulus);
            _tile->Set(_tile->Low + All<T>(2), _tile->Middle, _tile->Top);
            MultiplyModuloW(inverse, inverse, _tile);
        }

        // Montgomery's step takes 1 to 1/W mod N.
        new Span<Limb<T>>(_columns, 2 * (int)_length).Clear();
        _columns->Set(All<T>(1), default, default);
        DivideByW(OverW(constants), _columns, constants);
    }

    [MethodImpl(AggressiveOptimization)]
    public void Multiply(Limb<T>* product, Limb<T>* a, Limb<T>* b, Limb<T>* constants)
    {
        Limb<T>* columns = _columns;
        if (a == b)
            Convolution<T>.Square(columns, a, _length);
        else
            Convolution<T>.AddProduct(columns, a, _length, b, _length, fresh: true);

        // A folded tile's columns are left as they are, since the next tile takes its carry from them.
        for (Limb<T>* lastLowTile = columns + _length - Tile; columns < lastLowTile; columns += Tile)
        {
            _carries->ToLimbs(columns, _tile, Tile);
            Convolution<T>.AddProduct(columns + Tile, _tile, Tile, OverW(constants), _length);
        }
        DivideByW(product, columns, constants);
    }

    [MethodImpl(AggressiveInlining)]
    private Limb<T>* OverW(Limb<T>* constants) => constants + _length;

    [MethodImpl(AggressiveInlining)]
    private Limb<T>* NegatedInverse(Limb<T>* constants) => constants + 2 * _length;

    /// <summary>Takes Montgomery's step for the lowest tile of columns, and makes limbs of those above it.</summary>
    /// <remarks>
    /// After q·N is added, the limbs of that tile would be a multiple of W. Being balanced, they are less than W in
    /// size, so they would be zero. So they need not be computed, and the carry out of them is all that counts.
    /// </remarks>
    [MethodImpl(AggressiveInlining)]
    private void DivideByW(Limb<T>* result, Limb<T>* columns, Limb<T>* constants)
    {
        _carries->ToLimbs(columns, _tile, Tile);
        MultiplyModuloW(_tile, _tile, NegatedInverse(constants));
        Convolution<T>.AddHighProduct(columns, _tile, constants, _length);
        _carries->ToLimbs(columns + Tile, result, _length);
    }

    [MethodImpl(AggressiveInlining)]
    private void MultiplyModuloW(Limb<T>* product, Limb<T>* a, Limb<T>* b)
    {
        Convolution<T>.LowProduct(_lowColumns, a, b);
        _carries->ToLimbs(_lowColumns, product, Tile);
    }
}
