namespace GpuRsa.Keys;

/// <summary>The sizes that a key may have. The command line compiles this file too, to judge <c>--bits</c>.</summary>
internal static class KeySizeRules
{
    public const int MinBits = 512, MaxBits = 16384;

    /// <summary>Counts whole bytes, since some programs make a "2048-bit" modulus that is a bit short.</summary>
    public static bool IsWeak(int bits) => (bits + 7) / 8 < 256;
}
