using System.Numerics;

namespace GpuRsa.Cpu.Emitted;

/// <summary>The sizes of modulus for which code is emitted. Code is never freed, so they are few.</summary>
internal static class EmittedSizes
{
    public const int Smallest = 128, Largest = 16384;

    /// <summary>
    /// The sizes are the multiples of 128 up to 1024, and then four to each doubling. So they hold the usual keys and
    /// their primes exactly.
    /// </summary>
    public static int RoundUp(int bits)
    {
        int step = Math.Max(Smallest, (int)BitOperations.RoundUpToPowerOf2((uint)bits) / 8);
        return (bits + step - 1) / step * step;
    }
}
