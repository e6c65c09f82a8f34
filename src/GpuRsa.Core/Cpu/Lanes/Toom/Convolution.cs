using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;
using static GpuRsa.Cpu.Lanes.Toom.Doubles;

namespace GpuRsa.Cpu.Lanes.Toom;

/// <summary>
/// Long multiplication without carries: limb i of one factor times limb j of the other is added to column i + j.
/// A limb's five points do not mix, so each method goes over its numbers five times, once for each point.
/// </summary>
/// <remarks>
/// <para>
/// A <em>tile</em> is eight limbs, and lengths are whole tiles. One tile, x.A to x.H, stays in registers while the
/// limbs t of the other factor stream past it. Each t adds to eight neighbouring columns, of which the lowest is then
/// finished. So eight registers, s.A to s.H, hold the live columns: column k is in the one that is k mod 8 from A.
/// Eight products then cost two loads and a store.
/// </para>
/// <para>
/// Registers cannot be indexed, so the code is unrolled by hand, with a paragraph for each t. It fills AVX2's sixteen
/// registers: after any change, look for spills with DOTNET_JitDisasm.
/// </para>
/// </remarks>
internal static unsafe class Convolution<T> where T : unmanaged
{
    public const int Tile = 8;

    /// <summary>The stride from one limb or column to the next, at the same point.</summary>
    private const int S = Limb<T>.Points;

    /// <summary>Adds a·b to the columns, or with <paramref name="fresh"/> sets them to it.</summary>
    [MethodImpl(AggressiveOptimization | NoInlining)]
    public static void AddProduct(
        Limb<T>* columns, Limb<T>* a, nint aLength, Limb<T>* b, nint bLength, bool fresh = false)
    {
        for (nint point = 0; point < S; point++)
        {
            T* c = (T*)columns + point, y = (T*)b + point;
            if (fresh)
            {
                for (T* old = c, end = c + (aLength + bLength) * S; old < end; old += 4 * S)
                    old[0] = old[S] = old[2 * S] = old[3 * S] = default;
            }
            for (T* tile = (T*)a + point, end = tile + aLength * S; tile < end; tile += Tile * S, c += Tile * S)
            {
                Eight x = new(tile), sums = new(c);
                Stream(x, ref sums, y, c, bLength);
            }
        }
    }

    /// <summary>
    /// Adds the product of a tile and a number, but for its lowest six columns. The caller drops the lowest eight, and
    /// <see cref="Carries{T}"/> reads only the last two of those.
    /// </summary>
    [MethodImpl(AggressiveOptimization | NoInlining)]
    public static void AddHighProduct(Limb<T>* columns, Limb<T>* tile, Limb<T>* number, nint length)
    {
        for (nint point = 0; point < S; point++)
        {
            T* c = (T*)columns + point, y = (T*)number + point;
            Eight x = new((T*)tile + point), sums = default;
            HighTile(x, ref sums, y, c);
            Stream(x, ref sums, y + Tile * S, c + Tile * S, length - Tile);
        }
    }

    /// <summary>
    /// Sets twice as many columns to the number's square. That is the square of each tile, and twice its product with
    /// the limbs above it.
    /// </summary>
    [MethodImpl(AggressiveOptimization | NoInlining)]
    public static void Square(Limb<T>* columns, Limb<T>* number, nint length)
    {
        for (nint point = 0; point < S; point++)
        {
            // From the top down, since each tile writes its own square and adds to the columns above that.
            for (nint i = length - Tile; i >= 0; i -= Tile)
            {
                T* c = (T*)(columns + 2 * i) + point, y = (T*)(number + i) + point;
                Eight x = new(y), sums = default;
                SquareTile(ref x, ref sums, c);
                c[(2 * Tile - 1) * S] = default;
                Stream(x, ref sums, y + Tile * S, c + Tile * S, length - i - Tile);
            }
        }
    }

    /// <summary>Sets a tile of columns to the lower half of the product of two tiles.</summary>
    [MethodImpl(AggressiveOptimization | NoInlining)]
    public static void LowProduct(Limb<T>* columns, Limb<T>* tile, Limb<T>* other)
    {
        for (nint point = 0; point < S; point++)
        {
            T* c = (T*)columns + point, y = (T*)other + point;
            Eight x = new((T*)tile + point), s;
            T t = y[7 * S];
            s.H = x.A * t;

            t = y[6 * S];
            s.G = x.A * t; s.H = Fma(x.B, t, s.H);

            t = y[5 * S];
            s.F = x.A * t; s.G = Fma(x.B, t, s.G); s.H = Fma(x.C, t, s.H);

            t = y[4 * S];
            s.E = x.A * t; s.F = Fma(x.B, t, s.F); s.G = Fma(x.C, t, s.G); s.H = Fma(x.D, t, s.H);

            t = y[3 * S];
            s.D = x.A * t; s.E = Fma(x.B, t, s.E); s.F = Fma(x.C, t, s.F); s.G = Fma(x.D, t, s.G);
            s.H = Fma(x.E, t, s.H);

            t = y[2 * S];
            s.C = x.A * t; s.D = Fma(x.B, t, s.D); s.E = Fma(x.C, t, s.E); s.F = Fma(x.D, t, s.F);
            s.G = Fma(x.E, t, s.G); s.H = Fma(x.F, t, s.H);

            t = y[1 * S];
            s.B = x.A * t; s.C = Fma(x.B, t, s.C); s.D = Fma(x.C, t, s.D); s.E = Fma(x.D, t, s.E);
            s.F = Fma(x.E, t, s.F); s.G = Fma(x.F, t, s.G); s.H = Fma(x.G, t, s.H);

            t = y[0];
            c[0] = x.A * t; c[S] = Fma(x.B, t, s.B);
            c[2 * S] = Fma(x.C, t, s.C); c[3 * S] = Fma(x.D, t, s.D);
            c[4 * S] = Fma(x.E, t, s.E); c[5 * S] = Fma(x.F, t, s.F);
            c[6 * S] = Fma(x.G, t, s.G); c[7 * S] = Fma(x.H, t, s.H);
        }
    }

    /// <summary>
    /// Stores the lower columns of a tile's square, and leaves the upper ones in the sums. Each limb is doubled once it
    /// has been squared, so its products with later limbs count twice, both here and in the stream that follows.
    /// </summary>
    [MethodImpl(AggressiveInlining)]
    private static void SquareTile(ref Eight x, ref Eight s, T* c)
    {
        T t = x.A;
        c[0] = t * t;
        x.A += t;

        t = x.B;
        c[S] = x.A * t; s.C = t * t;
        x.B += t;

        t = x.C;
        c[2 * S] = Fma(x.A, t, s.C); s.D = x.B * t; s.E = t * t;
        x.C += t;

        t = x.D;
        c[3 * S] = Fma(x.A, t, s.D); s.E = Fma(x.B, t, s.E); s.F = x.C * t; s.G = t * t;
        x.D += t;

        t = x.E;
        c[4 * S] = Fma(x.A, t, s.E); s.F = Fma(x.B, t, s.F); s.G = Fma(x.C, t, s.G); s.H = x.D * t;
        s.A = t * t;
        x.E += t;

        t = x.F;
        c[5 * S] = Fma(x.A, t, s.F); s.G = Fma(x.B, t, s.G); s.H = Fma(x.C, t, s.H); s.A = Fma(x.D, t, s.A);
        s.B = x.E * t; s.C = t * t;
        x.F += t;

        t = x.G;
        c[6 * S] = Fma(x.A, t, s.G); s.H = Fma(x.B, t, s.H); s.A = Fma(x.C, t, s.A); s.B = Fma(x.D, t, s.B);
        s.C = Fma(x.E, t, s.C); s.D = x.F * t; s.E = t * t;
        x.G += t;

        t = x.H;
        c[7 * S] = Fma(x.A, t, s.H); s.A = Fma(x.B, t, s.A); s.B = Fma(x.C, t, s.B); s.C = Fma(x.D, t, s.C);
        s.D = Fma(x.E, t, s.D); s.E = Fma(x.F, t, s.E); s.F = x.G * t; s.G = t * t;
        x.H += t;
    }

    /// <summary>Multiplies two tiles: stores columns 6 and 7, and leaves those above them in the sums.</summary>
    [MethodImpl(AggressiveInlining)]
    private static void HighTile(in Eight x, ref Eight s, T* y, T* c)
    {
        T t = y[0];
        T six = Fma(x.G, t, c[6 * S]), seven = Fma(x.H, t, c[7 * S]);

        t = y[S];
        six = Fma(x.F, t, six); seven = Fma(x.G, t, seven); s.A = Fma(x.H, t, c[8 * S]);

        t = y[2 * S];
        six = Fma(x.E, t, six); seven = Fma(x.F, t, seven); s.A = Fma(x.G, t, s.A); s.B = Fma(x.H, t, c[9 * S]);

        t = y[3 * S];
        six = Fma(x.D, t, six); seven = Fma(x.E, t, seven); s.A = Fma(x.F, t, s.A); s.B = Fma(x.G, t, s.B);
        s.C = Fma(x.H, t, c[10 * S]);

        t = y[4 * S];
        six = Fma(x.C, t, six); seven = Fma(x.D, t, seven); s.A = Fma(x.E, t, s.A); s.B = Fma(x.F, t, s.B);
        s.C = Fma(x.G, t, s.C); s.D = Fma(x.H, t, c[11 * S]);

        t = y[5 * S];
        six = Fma(x.B, t, six); seven = Fma(x.C, t, seven); s.A = Fma(x.D, t, s.A); s.B = Fma(x.E, t, s.B);
        s.C = Fma(x.F, t, s.C); s.D = Fma(x.G, t, s.D); s.E = Fma(x.H, t, c[12 * S]);

        s.F = Step(x, y, c, 6, six, ref seven, ref s.A, ref s.B, ref s.C, ref s.D, ref s.E);
        s.G = Step(x, y, c, 7, seven, ref s.A, ref s.B, ref s.C, ref s.D, ref s.E, ref s.F);
    }

    /// <summary>Adds x times the limbs at y to the columns at c, whose first seven are already in the sums.</summary>
    [MethodImpl(AggressiveInlining)]
    private static void Stream(in Eight x, ref Eight s, T* y, T* c, nint length)
    {
        for (T* end = y + length * S; y < end; y += Tile * S, c += Tile * S)
        {
            s.H = Step(x, y, c, 0, s.A, ref s.B, ref s.C, ref s.D, ref s.E, ref s.F, ref s.G);
            s.A = Step(x, y, c, 1, s.B, ref s.C, ref s.D, ref s.E, ref s.F, ref s.G, ref s.H);
            s.B = Step(x, y, c, 2, s.C, ref s.D, ref s.E, ref s.F, ref s.G, ref s.H, ref s.A);
            s.C = Step(x, y, c, 3, s.D, ref s.E, ref s.F, ref s.G, ref s.H, ref s.A, ref s.B);
            s.D = Step(x, y, c, 4, s.E, ref s.F, ref s.G, ref s.H, ref s.A, ref s.B, ref s.C);
            s.E = Step(x, y, c, 5, s.F, ref s.G, ref s.H, ref s.A, ref s.B, ref s.C, ref s.D);
            s.F = Step(x, y, c, 6, s.G, ref s.H, ref s.A, ref s.B, ref s.C, ref s.D, ref s.E);
            s.G = Step(x, y, c, 7, s.H, ref s.A, ref s.B, ref s.C, ref s.D, ref s.E, ref s.F);
        }
        c[0] = s.A; c[S] = s.B; c[2 * S] = s.C; c[3 * S] = s.D; c[4 * S] = s.E; c[5 * S] = s.F; c[6 * S] = s.G;
    }

    /// <summary>Adds x times limb i. It stores column i, which is finished, and returns the new column i + 7.</summary>
    [MethodImpl(AggressiveInlining)]
    private static T Step(
        in Eight x, T* y, T* c, int i, T c0, ref T c1, ref T c2, ref T c3, ref T c4, ref T c5, ref T c6)
    {
        T t = y[i * S];
        c[i * S] = Fma(x.A, t, c0);
        c1 = Fma(x.B, t, c1); c2 = Fma(x.C, t, c2); c3 = Fma(x.D, t, c3);
        c4 = Fma(x.E, t, c4); c5 = Fma(x.F, t, c5); c6 = Fma(x.G, t, c6);
        return Fma(t, x.H, c[(i + 7) * S]);
    }

    /// <summary>The values of eight limbs or columns at one point, in registers.</summary>
    [method: MethodImpl(AggressiveInlining)]
    private struct Eight(T* at)
    {
        public T A = at[0], B = at[S], C = at[2 * S], D = at[3 * S];
        public T E = at[4 * S], F = at[5 * S], G = at[6 * S], H = at[7 * S];
    }
}
