using GpuRsa.Arithmetic;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Keys;

namespace GpuRsa.Gpu.Families.Tensor;

/// <summary>
/// A thread for each number, with the reduction on the tensor cores. A group's items share their modulus.
/// </summary>
/// <remarks>
/// <see cref="TensorRing{TRow}"/> has the method. It is chosen for large batches with long runs under one key, wherever
/// residues are estimated to be slower: RSA-1024 on an H100, also RSA-2048 under several keys on an A100, and up to
/// RSA-3072 on consumer cards. The benchmarks also set it beside the method of Emmart, Zheng and Weems.
/// </remarks>
internal sealed record TensorShape(int Limbs) : LimbShape("Tensor", Limbs, Team: 1)
{
    /// <summary>What the driver keeps for itself of each group's shared memory.</summary>
    private const int ReservedBytes = 1024;

    public static IReadOnlyList<TensorShape> All { get; } = [new(16), new(32), new(48)];

    /// <summary>The fold divides by 2^(32n), and the step after it by 2^32.</summary>
    public override int RadixBits => 32 * Limbs + 32;

    public override bool MayDecline => true;

    protected override double WarpCycles => 3.7 * Limbs * Limbs;

    protected override int MaxWindow => Limbs <= 32 ? 3 : 4;

    public override bool Suits(CardTraits card) =>
        card.Target >= PtxTarget.Sm80 && GroupsThatFit(card, Threads(card)) > 0;

    public override int ItemsPerModulus(CardTraits card) => Threads(card);

    /// <summary>
    /// A prime that fills its limbs and starts with 16 ones leaves no room above it. This one bit about a key shows in
    /// the speed. It is never set for a key that we generate.
    /// </summary>
    public override bool TakesVarTime(PrivateNumbers key)
    {
        if (key.PrimeBits < MaxModulusBits)
            return true;
        Mask isCrowded = StartsWithOnes(key.P) | StartsWithOnes(key.Q);
        return !isCrowded.IsSetVarTime();
    }

    public override KernelCode Power(CardTraits card)
    {
        int threads = Threads(card);
        int groupsByRegisters = ResidentThreads(card) / Math.Max(threads, GroupThreads);
        int groups = Math.Min(groupsByRegisters, GroupsThatFit(card, threads));
        KernelCode code = Code(card, typeof(TensorRing<>), nameof(TensorRing<>.Power));
        return new(code.Method, threads, groups, SharedWords(threads));
    }

    /// <summary>
    /// Only Hopper's tensor cores read the matrix for themselves. Elsewhere it passes through registers.
    /// </summary>
    protected override int ResidentThreads(CardTraits card) => (Limbs, card.Target) switch
    {
        (16, PtxTarget.Sm90a) => 512,
        (16, _) or (32, PtxTarget.Sm90a) => 384,
        _ => 256,
    };

    private static Mask StartsWithOnes(ReadOnlySpan<byte> prime) => Mask.Equal((uint)(prime[0] & prime[1]), 0xff);

    /// <summary>
    /// Where two groups' fold matrices do not fit shared memory, one group twice as large needs only one.
    /// </summary>
    private int Threads(CardTraits card)
    {
        bool twoFit = GroupsThatFit(card, GroupThreads) >= 2;
        return Math.Min(card.MaxGroup, twoFit ? GroupThreads : 2 * GroupThreads);
    }

    /// <summary>A multiprocessor's shared memory is the most that one group can have, plus one reserve.</summary>
    private int GroupsThatFit(CardTraits card, int threads)
    {
        int groupBytes = sizeof(uint) * SharedWords(threads) + ReservedBytes;
        return (card.SharedBytes + ReservedBytes) / groupBytes;
    }

    /// <summary>The matrix, the prime and the slots.</summary>
    private int SharedWords(int threads) => FoldMatrix.Words(Limbs) + Limbs + threads * TensorFold.SlotWords(Limbs);
}
