using System.Numerics;
using System.Runtime.InteropServices;
using static GpuRsa.Gpu.Families.Residues.ResidueSystem;
using static GpuRsa.Gpu.Families.Residues.SmallPrimes;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// Where the kernels find a <see cref="ResidueSystem"/>'s numbers, in words from the start of the buffer. Unless it
/// says otherwise, a table has a word for each place of a base. <see cref="WordModulus.Multiply"/> divides by W and
/// <see cref="WordModulus.Remainder"/> by W^Limbs, so a factor has those powers of W built in.
/// </summary>
/// <param name="Limbs">The words of a modulus.</param>
/// <param name="Slots">See <see cref="SlotsFor"/>.</param>
internal readonly record struct ResidueConstants(int Limbs, int Slots)
{
    /// <summary>
    /// The binary places of <see cref="Inverses"/>. A prime p has more than 24 bits, so 1/p then fits a word.
    /// </summary>
    public const int InverseBits = 56;

    /// <summary>The binary places of <see cref="Reciprocals"/>: enough to divide 31 bits by 16 exactly.</summary>
    public const int ReciprocalBits = 47;

    /// <summary>An <see cref="ExtensionMatrix"/>.</summary>
    public const int ToA = 0;

    public int Places => 4 * Slots;

    public int ReducerWords => 4 * Places;

    /// <summary>
    /// The common matrix to B. With own matrices, the <see cref="ResidueSystem.Weights"/> instead, from which the card
    /// builds them.
    /// </summary>
    public int ToB => ToA + ExtensionMatrix.Words(Slots);

    /// <summary>
    /// Two words for each place of A, and then of B, as <see cref="ResidueProduct"/> reduces with them.
    /// </summary>
    public int Reducers => ToB + ExtensionMatrix.Words(Slots);

    public int PrimesOfA => Reducers + ReducerWords;

    public int PrimesOfB => PrimesOfA + Places;

    /// <summary>These turn the inverse of N's remainder into c·W/N mod m.</summary>
    public int QuotientFactors => PrimesOfB + Places;

    /// <summary>These turn N's remainder into N mod p.</summary>
    public int PlainFactors => QuotientFactors + Places;

    /// <summary>These turn x's remainder into x·τ mod p.</summary>
    public int StoredFactors => PlainFactors + Places;

    /// <summary>These turn x·τ mod p into its digit in the Chinese remainder theorem's sum.</summary>
    public int DigitFactors => StoredFactors + Places;

    /// <summary>The fraction 1/p, rounded up.</summary>
    public int Inverses => DigitFactors + Places;

    /// <summary>W mod p. Used only with an own matrix, like the next.</summary>
    public int WModP => Inverses + Places;

    /// <summary>The fraction 1/(W mod p), rounded up.</summary>
    public int Reciprocals => WModP + Places;

    /// <summary>
    /// The number R = W^Limbs in base B. As the last factor of an exponentiation, it turns x·M into x·R.
    /// </summary>
    public int LastFactor => Reciprocals + Places;

    /// <summary>Two numbers of <see cref="Limbs"/> words, whose product is M.</summary>
    public int HalvesOfM => LastFactor + Places;

    /// <summary>P/p for each p, and then −P: the lowest <see cref="CofactorPitch"/> words of each.</summary>
    public int Cofactors => HalvesOfM + 2 * Limbs;

    /// <summary>One word more than a modulus is needed, and rows are aligned to four.</summary>
    public int CofactorPitch => Limbs + 4;

    private int End => Cofactors + (Places + 1) * CofactorPitch;

    public static ResidueConstants For(int bits) => new(bits / 32, SlotsFor(bits));

    public static uint[] Build(ResidueSystem system)
    {
        ResidueConstants at = For(system.Bits);
        uint[] words = new uint[at.End];
        ExtensionMatrix.Write(system.ToA, words.AsSpan(ToA));
        if (!system.OwnMatrix)
            ExtensionMatrix.Write(system.CommonToB(), words.AsSpan(at.ToB));
        for (int place = 0; place < at.Places; place++)
        {
            at.WriteForA(system, place, words);
            at.WriteForB(system, place, words);
        }

        BigInteger half = Product(system.A.Skip(at.Places / 2));
        Words(half, at.Limbs).CopyTo(words, at.HalvesOfM);
        Words(system.M / half, at.Limbs).CopyTo(words, at.HalvesOfM + at.Limbs);

        BigInteger[] cofactors = [.. system.B.Select(p => system.P / p), -system.P];
        foreach ((int place, BigInteger cofactor) in cofactors.Index())
            Words(cofactor, at.CofactorPitch).CopyTo(words, at.Cofactors + place * at.CofactorPitch);
        return words;
    }

    /// <summary>The lowest words of a number, in two's complement.</summary>
    private static uint[] Words(BigInteger number, int count)
    {
        uint[] words = new uint[count];
        BigInteger mask = (BigInteger.One << (32 * count)) - 1;
        (number & mask).TryWriteBytes(MemoryMarshal.AsBytes(words.AsSpan()), out _, isUnsigned: true);
        return words;
    }

    private static uint[] FriendlyReducer(uint prime) => [prime + 1, (prime + 1) >> 16];

    private void WriteForA(ResidueSystem system, int place, uint[] words)
    {
        uint m = system.A[place];
        uint radix = PowerVarTime(W, (uint)Limbs, m);
        FriendlyReducer(m).CopyTo(words, Reducers + 2 * place);
        words[PrimesOfA + place] = m;

        // Inverting N/W^Limbs gives W^(Limbs + 2)/N, and multiplying by this factor takes one W away.
        words[QuotientFactors + place] = Product(m, system.QuotientFactors[place], InverseVarTime(radix, m));
    }

    private void WriteForB(ResidueSystem system, int place, uint[] words)
    {
        uint p = system.B[place];
        uint tau = system.Tau[place];
        uint radix = PowerVarTime(W, (uint)Limbs, p);
        uint[] reducer = system.OwnMatrix ? [p, Arithmetic.Limbs.MinusInverse(p)] : FriendlyReducer(p);
        reducer.CopyTo(words, Reducers + 2 * (Places + place));
        words[PrimesOfB + place] = p;

        // Each has a W for the multiplication to take away. One that follows a remainder has that one's radix too.
        words[PlainFactors + place] = Product(p, radix, W);
        words[StoredFactors + place] = Product(p, tau, radix, W);
        words[DigitFactors + place] = Product(p, system.DigitFactors[place], W);
        words[Inverses + place] = checked((uint)((1ul << InverseBits) / p + 1));
        words[LastFactor + place] = Product(p, tau, radix);
        if (!system.OwnMatrix)
            return;

        words[WModP + place] = (uint)(W % p);
        words[Reciprocals + place] = checked((uint)((1ul << ReciprocalBits) / (W % p) + 1));

        // A weight goes through two multiplications.
        for (int from = 0; from < Places; from++)
            words[ToB + from * Places + place] = Product(p, system.Weights[from][place], W, W);
    }
}
