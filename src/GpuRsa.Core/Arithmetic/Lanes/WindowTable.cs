using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Arithmetic.Lanes;

/// <summary>The first powers of each lane's base, for fixed-window exponentiation. A look-up reads all of it.</summary>
internal readonly unsafe struct WindowTable(Arena arena, int limbCount, int limbBits)
{
    /// <summary>A wider window saves fewer products than its longer scan costs.</summary>
    public const int WindowBits = 4, Size = 1 << WindowBits;

    private readonly Digits _entries = new(arena, Size * limbCount, limbBits);

    public Digits this[int entry] => _entries.Slice(entry * limbCount, limbCount);

    /// <summary>Copies, for each lane, the entry that a window of its big-endian exponent names. Windows count from the first byte.</summary>
    [MethodImpl(AggressiveOptimization)]
    public void Select(Digits result, ReadOnlySpan<byte> exponents, int window)
    {
        // The masks are plain arithmetic: the JIT may turn a comparison into a masked load, which need not touch memory.
        long* oneHot = stackalloc long[Digits.Lanes];
        for (int lane = 0, length = exponents.Length / Digits.Lanes; lane < Digits.Lanes; lane++)
            oneHot[lane] = long.MinValue >>> (exponents[lane * length + window / 2] >> (~window & 1) * WindowBits & Size - 1);

        nint count = limbCount;
        Vector512<long> selector = Vector512.Load(oneHot);
        new Span<Vector512<long>>(result.Start, limbCount).Clear();
        for (Vector512<long>* entry = _entries.Start, end = entry + Size * count; entry < end; entry += 4 * count, selector <<= 4)
        {
            Vector512<long> m0 = selector >> 63, m1 = selector << 1 >> 63, m2 = selector << 2 >> 63, m3 = selector << 3 >> 63;
            Vector512<long>* e1 = entry + count, e2 = e1 + count, e3 = e2 + count, to = result.Start;
            for (nint i = 0; i < count; i++)
                to[i] = to[i] | entry[i] & m0 | e1[i] & m1 | e2[i] & m2 | e3[i] & m3;
        }
    }
}
