using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Cpu.Emitted.Spread;

/// <summary>
/// Lays one number, or two in alternate lanes, along the lanes of several vectors, so that a lone operation fills them.
/// A limb is narrower than the instruction takes: B = 2^50 for IFMA's 52 bits, and at most 2^28 for the plain 32. So it
/// may exceed B a little, which lets a carry stop after one place, and it may still be doubled for a square.
/// </summary>
/// <remarks>
/// A <em>place</em> is one limb's room in a vector: a lane, or two for two numbers. A modulus's constants are a limb's
/// mask, the shifts of <see cref="DiagonalShift"/>, −1/N mod B, N, and then the <em>fold factors</em> 1/B, 1/B² and so
/// on, modulo N. <see cref="SpreadProduct"/> multiplies, and derives the bounds.
/// </remarks>
/// <param name="Bits">No modulus is longer.</param>
/// <param name="Numbers">One or two.</param>
/// <param name="LimbBits">The bits in B.</param>
internal sealed record SpreadForm(int Bits, int Numbers, int LimbBits)
{
    public const int MaskAt = 0, DiagonalsAt = 1;

    /// <summary>The bound on a product counts on this.</summary>
    private const int MostFoldFactors = 24;

    /// <summary>What <see cref="Encoder.BiasOfSecond"/> reaches, less room for the other constants.</summary>
    private const int VectorsInReach = 240;

    /// <summary>B^Limbs is at least 128·B·N.</summary>
    private const int SpareBits = 7;

    public int Limbs { get; } = (Bits + SpareBits + LimbBits - 1) / LimbBits + 1;

    /// <summary>The limbs of each number in one vector.</summary>
    public int Places { get; } = Digits.Lanes / Numbers;

    public int Vectors => (Limbs + Places - 1) / Places;

    public bool UsesIfma => LimbBits > 32;

    /// <summary>The vectors of a number below N that can be other than zero.</summary>
    public int ModulusVectors => (Bits - 1) / (Places * LimbBits) + 1;

    /// <summary>
    /// The vectors of low limbs that are folded at once. Each limb needs a fold factor, so there are from 8 to 24
    /// limbs: as many as keep the factors within reach of short offsets.
    /// </summary>
    public int StageVectors => Math.Clamp(VectorsInReach / Vectors, Digits.Lanes, MostFoldFactors) / Places;

    public int FoldFactors => Math.Min(Limbs, StageVectors * Places);

    public int NegatedInverseAt => DiagonalsAt + Places;

    public int ModulusAt => NegatedInverseAt + 1;

    public int ConstantVectors => FoldFactorAt(FoldFactors + 1);

    public static SpreadForm WithIfma(int bits, int numbers) => new(bits, numbers, LimbBits: 50);

    /// <summary>
    /// A column sums two products for each limb, and must fit 64 bits. So more limbs must be narrower.
    /// </summary>
    public static SpreadForm WithoutIfma(int bits, int numbers) =>
        new(bits, numbers, LimbBits: bits switch { <= 3072 => 28, <= 12288 => 27, _ => 26 });

    /// <summary>Where 1/B^power mod N lies.</summary>
    public int FoldFactorAt(int power) => ModulusAt + power * Vectors;

    /// <summary>
    /// In a square, limb j multiplies nothing of the limbs below j, limb j itself once, and those above it twice. From
    /// doubled limbs, a shift to the right gives each: by 64, by 1 and by 0. This is the shift for the limb at one
    /// place, if j lies at another in the same vector.
    /// </summary>
    public static int DiagonalShift(int place, int placeOfJ) => place < placeOfJ ? 64 : place == placeOfJ ? 1 : 0;

    /// <summary>
    /// Takes Montgomery's step: x at First becomes (x + q·N)/B at Result, where q = −x/N mod B. That is x/B mod N, and
    /// is below x/B + N. The constants are at Second.
    /// </summary>
    public Listing DivideByLimb()
    {
        Listing code = new();
        Value[] x = code.Inputs(Pointer.First, 0, Vectors);
        Value[] modulus = code.Inputs(Pointer.Second, ModulusAt, Vectors);
        Value negatedInverse = code.Input(Pointer.Second, NegatedInverseAt);
        Value mask = code.Input(Pointer.Second, MaskAt);

        Value lowest = code.Broadcast(x[0], 0, Numbers);
        Value product = UsesIfma
            ? code.AddLow(default, lowest, negatedInverse)
            : code.Multiply32(lowest, negatedInverse);
        Value quotient = code.And(product, mask);

        // The lowest limb of the sum is zero, so each vector of the result starts one place up.
        SpreadColumns columns = new(code, this, x);
        Value below = default;
        for (int vector = 0; vector < Vectors; vector++)
        {
            columns.AddProduct(vector, quotient, modulus[vector]);
            Value limbs = columns.Carry(vector);
            if (vector > 0)
                code.Store(Pointer.Result, vector - 1, code.Align(below, limbs, Numbers));
            below = limbs;
        }
        code.Store(Pointer.Result, Vectors - 1, code.Align(below, default, Numbers));
        return code;
    }

    /// <summary>Copies to Result the entry of the table at Second that each number's window, at First, names.</summary>
    public Listing LookUp()
    {
        Listing code = new();
        Value window = code.Broadcast(code.Input(Pointer.First, 0), 0, Numbers);
        Selection.LookUp(code, Selection.Masks(code, window), Vectors);
        return code;
    }
}
