using System.Runtime.CompilerServices;
using System.Runtime.Intrinsics;
using static System.Runtime.CompilerServices.MethodImplOptions;

namespace GpuRsa.Arithmetic.Lanes;

/// <summary>The first powers of each lane's base, for fixed-window exponentiation. A look-up reads all of it.</summary>
internal readonly unsafe struct WindowTable(Multiplier multiplier, Arena arena)
{
    /// <summary>A wider window saves fewer products than its longer scan costs.</summary>
    public const int WindowBits = 4, Size = 1 << WindowBits;

    // A vector of every entry, then the next of every entry, so that a look-up reads straight through.
    private readonly Vector512<long>* _entries = arena.Take<Vector512<long>>(Size * multiplier.PackedCount);
    private readonly Vector512<long>* _packed = arena.Take<Vector512<long>>(multiplier.PackedCount);
    private readonly Vector512<long>* _masks = arena.Take<Vector512<long>>(Size);

    public void Set(int entry, void* number)
    {
        multiplier.Pack(number, _packed);
        for (int i = 0, count = multiplier.PackedCount; i < count; i++)
            _entries[i * Size + entry] = _packed[i];
    }

    /// <summary>Starts to look up, for each lane, the entry that a window of its big-endian exponent names. Windows count from the first byte.</summary>
    [MethodImpl(AggressiveOptimization)]
    public void Choose(ReadOnlySpan<byte> exponents, int window)
    {
        // The masks are plain arithmetic: the JIT may turn a comparison into a masked load, which need not touch memory.
        for (int lane = 0, length = exponents.Length / Digits.Lanes; lane < Digits.Lanes; lane++)
            ((long*)_masks)[lane] = long.MinValue >>> (exponents[lane * length + window / 2] >> (~window & 1) * WindowBits & Size - 1);
        Vector512<long> oneHot = *_masks;
        for (int entry = 0; entry < Size; entry++, oneHot <<= 1)
            _masks[entry] = oneHot >> 63;
    }

    /// <summary>Reads one of <see cref="WindowBits"/> parts of the table. Done between squarings, it leaves their numbers in the nearest cache.</summary>
    [MethodImpl(AggressiveOptimization)]
    public void Scan(int part)
    {
        int count = multiplier.PackedCount, first = count * part / WindowBits, last = count * (part + 1) / WindowBits;
        for (Vector512<long>* e = _entries + first * Size, m = _masks, to = _packed + first, end = _packed + last; to < end; e += Size, to++)
        {
            *to = e[0] & m[0] | e[1] & m[1] | e[2] & m[2] | e[3] & m[3] | e[4] & m[4] | e[5] & m[5] | e[6] & m[6] | e[7] & m[7]
                | e[8] & m[8] | e[9] & m[9] | e[10] & m[10] | e[11] & m[11] | e[12] & m[12] | e[13] & m[13] | e[14] & m[14] | e[15] & m[15];
        }
    }

    /// <summary>Copies the chosen entries out, once every part has been scanned.</summary>
    public void Get(void* number) => multiplier.Unpack(number, _packed);
}
