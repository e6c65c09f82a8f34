using System.Reflection;
using GpuRsa.Gpu.Ptx;
using ILGPU;

namespace GpuRsa.Gpu.Families;

/// <summary>Which end of a number comes first. The host's rows are big-endian, and all others little-endian.</summary>
internal enum Endian
{
    Little,
    Big,
}

/// <summary>How a number is laid out: in bytes, in limbs of 32 bits, or in limbs of 52 bits that take 64.</summary>
/// <param name="Rows">Counted in bytes, for bytes; else in words.</param>
/// <param name="Limbs">How many there are in a row.</param>
/// <param name="Bits">8, 32 or 52.</param>
/// <param name="Order">Bytes are always big-endian, and 52-bit limbs never are.</param>
internal readonly record struct Packing(Region Rows, int Limbs, int Bits = 32, Endian Order = Endian.Little)
{
    public Packing ByKey => this with { Rows = Rows.ByKey };
}

internal readonly record struct RepackArguments(Packing From, Packing To, int Count);

/// <summary>
/// Rewrites numbers in another radix, a thread for each new limb. Addresses depend on positions alone.
/// </summary>
internal static class Repacking
{
    private static readonly MethodInfo Method = typeof(Repacking).GetMethod(nameof(Repack))!;

    public static KernelCode Code(CardTraits card) => new(Method, Math.Min(card.MaxGroup, 256), Groups: 4);

    public static void Repack(ArrayView<uint> memory, RepackArguments arguments)
    {
        (Packing from, Packing to) = (arguments.From, arguments.To);
        int item = (int)((uint)Grid.GlobalIndex.X / (uint)to.Limbs);
        int limb = Grid.GlobalIndex.X - item * to.Limbs;
        if (item >= arguments.Count)
            return;

        // Gather the old limbs that overlap the new one. The first may start below it, and then shifts down.
        int source = from.Rows.At(item);
        int firstBit = limb * to.Bits;
        int old = LimbOf(firstBit, from.Bits);
        int shift = old * from.Bits - firstBit;
        ulong value = 0;
        for (; shift < to.Bits && old < from.Limbs; old++)
        {
            ulong part = Read(memory, from, source, old);
            value |= shift < 0 ? part >> -shift : part << shift;
            shift += from.Bits;
        }
        Write(memory, to, to.Rows.At(item), limb, value);
    }

    /// <summary>Each divisor is spelled out, since a card divides quickly only by a constant.</summary>
    private static int LimbOf(int bit, int limbBits) => limbBits == 8 ? bit >> 3 : limbBits == 32 ? bit >> 5 : bit / 52;

    private static ulong Read(ArrayView<uint> memory, Packing packing, int row, int limb)
    {
        if (packing.Bits == 8)
            return memory.Cast<byte>()[row + packing.Limbs - 1 - limb];
        if (packing.Order == Endian.Big)
            return SwapBytes(memory[row + packing.Limbs - 1 - limb]);
        if (packing.Bits == 32)
            return memory[row + limb];
        return memory[row + 2 * limb] | ((ulong)memory[row + 2 * limb + 1] << 32);
    }

    /// <summary>Drops the bits that the limb has no room for.</summary>
    private static void Write(ArrayView<uint> memory, Packing packing, int row, int limb, ulong value)
    {
        if (packing.Bits == 8)
        {
            memory.Cast<byte>()[row + packing.Limbs - 1 - limb] = (byte)value;
        }
        else if (packing.Order == Endian.Big)
        {
            memory[row + packing.Limbs - 1 - limb] = SwapBytes((uint)value);
        }
        else if (packing.Bits == 32)
        {
            memory[row + limb] = (uint)value;
        }
        else
        {
            memory[row + 2 * limb] = (uint)value;
            memory[row + 2 * limb + 1] = (uint)(value >> 32) & 0xfffff;
        }
    }

    /// <summary>Spelled out, since ILGPU cannot compile the framework's.</summary>
    private static uint SwapBytes(uint word)
    {
        uint halvesSwapped = (word << 16) | (word >> 16);
        return ((halvesSwapped & 0x00ff00ff) << 8) | ((halvesSwapped >> 8) & 0x00ff00ff);
    }
}
