using ILGPU;

namespace GpuRsa.Gpu.Families;

/// <summary>Rows in the one buffer that a kernel sees. Offsets and pitches count 32-bit words.</summary>
/// <param name="Offset">Of the first row.</param>
/// <param name="Pitch">From one row to the next.</param>
/// <param name="HalfPitch">From the rows for p to those for q. A grid's second dimension chooses the half.</param>
/// <param name="Share">
/// How many neighbouring items have the same row. An item so finds its key from its own position, and no address
/// depends on anything that a kernel has loaded.
/// </param>
internal readonly record struct Region(int Offset, int Pitch = 0, int HalfPitch = 0, int Share = 1)
{
    /// <summary>The same rows, for a launch whose items are the keys.</summary>
    public Region ByKey => this with { Share = 1 };

    /// <summary>The first word of an item's row, in the half that this thread works on. For kernels only.</summary>
    public int At(int item)
    {
        int row = (int)((uint)item / (uint)Share);
        return Offset + row * Pitch + Grid.IdxY * HalfPitch;
    }

    public Region Skip(int words) => this with { Offset = Offset + words };

    /// <summary>One half's rows, for a kernel that takes both.</summary>
    public Region Half(int half) => this with { Offset = Offset + half * HalfPitch, HalfPitch = 0 };
}
