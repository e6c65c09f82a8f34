namespace GpuRsa.Gpu.Plans;

/// <summary>The three ways to multiply, each a folder of <c>Kernels</c>.</summary>
internal enum Family
{
    Chains,
    Doubles,
    Tensor,
}

/// <summary>How a number is spread over threads.</summary>
/// <param name="Family">Which arithmetic.</param>
/// <param name="Limbs">In each thread. A kernel is compiled for this.</param>
/// <param name="Team">Threads for each number, a power of two.</param>
internal readonly record struct Shape(Family Family, int Limbs, int Team)
{
    public int LimbBits => Family == Family.Doubles ? 52 : 32;

    public int ThreadWords => Family == Family.Doubles ? 2 * Limbs : Limbs;

    /// <summary>The words that a whole number takes in memory, where rows are aligned to four.</summary>
    public int Words => (ThreadWords * Team + 3) & ~3;

    /// <summary>Montgomery's R is 2 to this.</summary>
    public int RadixBits => LimbBits * Limbs * Team + (Family == Family.Tensor ? 32 : 0);

    public int MaxModulusBits => LimbBits * Limbs * Team - (Family == Family.Doubles ? 2 : 0);

    /// <summary>A scheduler's cycles for one warp's modular multiplication, fitted to an H100.</summary>
    public double Cycles => Family switch
    {
        Family.Tensor => 3.7 * Limbs * Limbs,
        Family.Doubles => Limbs * (Team * (16 * Limbs + 15) + 95),
        _ => Limbs * (Team * (8.2 * Limbs + 8) + 45),
    };

    /// <summary>How many threads share a multiprocessor's 65,536 registers without spilling them.</summary>
    public int ResidentThreads => Family switch
    {
        Family.Tensor => Limbs switch { <= 16 => 512, <= 32 => 384, _ => 256 },
        Family.Doubles => Limbs switch { <= 5 => 512, <= 10 => 384, _ => 256 },
        _ => Limbs <= 12 ? 512 : 384,
    };

    /// <summary>Past this, scanning a longer table costs more than the multiplications that it saves.</summary>
    public int MaxWindow => Family switch
    {
        Family.Tensor => Limbs <= 32 ? 3 : 4,
        Family.Doubles => Team == 1 ? 3 : Limbs * Team <= 40 ? 4 : 5,
        _ => 5,
    };

    public override string ToString() => $"{Family} {Limbs}x{Team}";
}
