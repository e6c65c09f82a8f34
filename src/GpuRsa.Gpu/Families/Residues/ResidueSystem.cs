using System.Numerics;
using static GpuRsa.Gpu.Families.Residues.SmallPrimes;

namespace GpuRsa.Gpu.Families.Residues;

/// <summary>
/// The two bases for moduli of one length, and the matrices that lead from each to the other. docs/residues.md
/// derives them, under the same names. Nothing here depends on a modulus, so nothing is secret.
/// </summary>
/// <remarks>
/// A matrix has a row for each byte of each residue that goes in, at 4·residue + byte, and an entry in that row
/// for each residue that comes out. An entry is a word, whose four bytes are four columns to the tensor cores.
/// </remarks>
internal sealed class ResidueSystem
{
    /// <summary>The radix of a word. Reducing modulo a small prime divides by this.</summary>
    public const ulong W = 1ul << 32;

    /// <summary>The fractions that sum to α are kept to this many binary places.</summary>
    public const int FractionBits = 30;

    /// <param name="bits">Of the longest modulus: a multiple of 128.</param>
    /// <param name="ownMatrix">Whether the matrix to B is to be built for one modulus, or to serve any.</param>
    public ResidueSystem(int bits, bool ownMatrix)
    {
        (Bits, OwnMatrix) = (bits, ownMatrix);

        // M must reach 4QN. This is a generous guess at Q, and ResidueBounds finds the true one. A digit of the
        // quotient is under three times its prime; with an own matrix, each of its four bytes counts as a digit.
        int guess = (Places - 1) * (ownMatrix ? 4 * 255 : 3);
        BigInteger least = new BigInteger(4 * guess) << bits;
        uint[] a = Friendly(Places - 1, least, []);
        A = [a[0], .. a];
        B = ownMatrix ? Paired(Places, least) : Friendly(Places, least, a);
        (M, P) = (Product(a), Product(B));

        Tau = [.. B.Select(p => Product(p, W, InverseVarTime(M, p)))];
        DigitFactors = [.. B.Select((p, k) => InverseVarTime(P / p * Tau[k], p))];
        QuotientFactors = [0, .. a.Select(QuotientFactorOf)];
        Weights = [new uint[Places], .. a.Select(WeightsOf)];
        ToA = [.. Enumerable.Range(0, Places).SelectMany(RowsToA)];
    }

    public int Bits { get; }

    public bool OwnMatrix { get; }

    /// <summary>The places in each base. Each of four threads holds a quarter of them.</summary>
    public int Places => 4 * SlotsFor(Bits);

    /// <summary>
    /// The primes m. The first place carries α instead of a residue, so it only repeats the second prime.
    /// </summary>
    public uint[] A { get; }

    /// <summary>The primes p.</summary>
    public uint[] B { get; }

    /// <summary>The product of base A, and Montgomery's radix.</summary>
    public BigInteger M { get; }

    /// <summary>The product of base B.</summary>
    public BigInteger P { get; }

    /// <summary>τ = W/M mod p. A number x is held as the words x·τ mod p.</summary>
    public uint[] Tau { get; }

    /// <summary>
    /// 1/(τ·P/p) mod p, which turns such a word into its digit in the Chinese remainder theorem's sum.
    /// </summary>
    public uint[] DigitFactors { get; }

    /// <summary>
    /// c = −P²·W/(M/m) mod m. Divided by N, it turns a product in base A into a digit of Montgomery's quotient.
    /// </summary>
    public uint[] QuotientFactors { get; }

    /// <summary>
    /// τ·W/m mod p, for each m and then each p: what one unit of such a digit adds in base B, but for a factor N.
    /// </summary>
    public uint[][] Weights { get; }

    /// <summary>Takes x in base B to 2^16·(−x/P − α) in base A, and gives α in the first place.</summary>
    public uint[][] ToA { get; }

    /// <summary>
    /// How many residues of a number one thread holds. A slot is four primes, which hold a little less than 128 bits,
    /// so one more is needed. Longer sums need smaller primes, and so more again.
    /// </summary>
    public static int SlotsFor(int bits) => bits / 128 + bits switch { <= 2048 => 1, <= 3072 => 2, _ => 3 };

    /// <summary>
    /// The matrix to B that serves any modulus. Folding a sum divides it by 2^16, so an entry has that factor.
    /// </summary>
    public uint[][] CommonToB() =>
    [
        .. from weights in Weights
           from b in Enumerable.Range(0, 4)
           select B.Select((p, k) => Product(p, weights[k], 1ul << (8 * b), 1 << 16)).ToArray(),
    ];

    private uint QuotientFactorOf(uint m)
    {
        uint pSquared = (uint)(P * P % m);
        return m - Product(m, pSquared, W, InverseVarTime(M / m, m));
    }

    private uint[] WeightsOf(uint m) => [.. B.Select((p, k) => Product(p, Tau[k], W, InverseVarTime(m, p)))];

    /// <summary>The rows for the four bytes of the word at place k of base B.</summary>
    private IEnumerable<uint[]> RowsToA(int k)
    {
        uint p = B[k];
        uint[] primes = A[1..];

        // One unit of this digit adds P/p to x, and so −1/p to −x/P. The factor 2^16 is for the fold to take away.
        uint[] perUnit = [.. primes.Select(m => m - Product(m, 1 << 16, InverseVarTime(p, m)))];
        for (int b = 0; b < 4; b++)
        {
            ulong units = Product(p, DigitFactors[k], 1ul << (8 * b));
            uint fractionRoundedUp = (uint)((units << FractionBits) / p) + 1;
            yield return [fractionRoundedUp, .. primes.Zip(perUnit, (m, factor) => Product(m, units, factor))];
        }
    }
}
