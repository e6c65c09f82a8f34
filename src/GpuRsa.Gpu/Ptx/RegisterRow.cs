using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using ILGPU;

namespace GpuRsa.Gpu.Ptx;

/// <summary>Two register rows side by side, the less significant first.</summary>
internal record struct Join<TLow, THigh>(TLow Low, THigh High) where TLow : unmanaged where THigh : unmanaged;

/// <summary>The longest register row that one instruction loads or stores.</summary>
internal record struct FourWords(uint First, uint Second, uint Third, uint Fourth);

/// <summary>A fixed number of 32-bit words that one thread holds in registers. Kernels call its type TRow.</summary>
/// <remarks>
/// ILGPU puts arrays in slow local memory and unrolls no loop, but it flattens structs into registers. So a register
/// row is a nest of <see cref="Join{TLow, THigh}"/> over words, and a kernel is compiled once for each length. A kernel
/// cannot index such a nest. It works on it only through whole-row operations: see <see cref="Intrinsics"/>.
/// </remarks>
internal static class RegisterRow
{
    public static Type OfLength(int words)
    {
        Debug.Assert(words > 0);
        int lower = words / 2;
        return words == 1 ? typeof(uint) : typeof(Join<,>).MakeGenericType(OfLength(lower), OfLength(words - lower));
    }

    public static int Length<TRow>() where TRow : unmanaged => Interop.SizeOf<TRow>() / sizeof(uint);

    /// <summary>A stub's argument, as its algorithm takes it.</summary>
    public static Word[] Words<TRow>(TRow row) where TRow : unmanaged
    {
        ReadOnlySpan<uint> limbs = MemoryMarshal.Cast<TRow, uint>(new ReadOnlySpan<TRow>(in row));
        Word[] words = new Word[limbs.Length];
        for (int i = 0; i < words.Length; i++)
            words[i] = limbs[i];
        return words;
    }

    /// <summary>An algorithm's result, as its stub returns it.</summary>
    public static TRow Row<TRow>(Word[] words) where TRow : unmanaged
    {
        TRow row = default;
        Span<uint> limbs = MemoryMarshal.Cast<TRow, uint>(new Span<TRow>(ref row));
        for (int i = 0; i < limbs.Length; i++)
            limbs[i] = (uint)words[i].Value;
        return row;
    }

    /// <summary>
    /// A stub's reference, as its algorithm takes it. The CPU accelerator's memory is native, so it does not move.
    /// </summary>
    public static unsafe Address At(ref uint first) => new(new((ulong)Unsafe.AsPointer(ref first)), "");
}
