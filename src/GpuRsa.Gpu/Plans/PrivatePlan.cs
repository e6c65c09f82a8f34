using System.Numerics;
using GpuRsa.Arithmetic;
using GpuRsa.Backends;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Keys;

namespace GpuRsa.Gpu.Plans;

/// <summary>The private operation, all of it on the card.</summary>
/// <remarks>
/// The input is reduced modulo each of the key's primes, p and q, and raised there to that prime's own exponent. These
/// are the two halves. The Chinese remainder theorem joins them into the result modulo n. Then the public operation
/// must lead back to the input, or the result is wiped: a fault in one half would give a result that reveals a prime.
/// <code>
/// a key's record:  n | e | 1/q mod p | dp | p | dq | q | zeros
/// </code>
/// </remarks>
/// <param name="Check">The public operation under the same keys.</param>
/// <param name="Half">Carry chains that hold a prime.</param>
/// <param name="Power">The exponentiation modulo a prime.</param>
/// <param name="ExponentBits">No half's exponent is longer.</param>
internal sealed record PrivatePlan(PublicPlan Check, ChainShape Half, Shape Power, int ExponentBits)
    : Plan(Check.Card, Power, Check.Share)
{
    public override int InputLength => Check.InputLength;

    /// <summary>q comes last, with zeros after it, since its weight is computed with numbers as long as n.</summary>
    public override int KeyWords => PrimeAt + HalfWords + LongestWords;

    public override bool IsChecked => true;

    public override int ChunkRows => Math.Max(1, Power.Wave(Card) / 2);

    public override IEnumerable<Shape> Shapes => [Whole, Half, Power];

    private ChainShape Whole => Check.Ring;

    private int LongestWords => Math.Max(Whole.Words, Half.Words);

    private int InverseAt => Check.KeyWords;

    private int ExponentAt => InverseAt + Whole.Words;

    private int PrimeAt => ExponentAt + Powers.ExponentWords(ExponentBits);

    /// <summary>From p's numbers to q's.</summary>
    private int HalfWords => PrimeAt + Half.Words - ExponentAt;

    public override void WriteKey(WorkKey key, Span<uint> record)
    {
        PrivateNumbers secret = key.Secret!;
        Check.WriteKey(key, record);
        WriteSecrets(secret.P, secret.Q, secret.DP, secret.DQ, secret.InverseQ, record);
    }

    /// <summary>
    /// Needs no primes. With q = p - 2, the number p - 1 is -1 modulo p and 1 modulo q, so every odd power leaves it as
    /// it is. Such a made-up key does not undo its own public operation on 2, which the check must notice.
    /// Of an exponent, this tests only that it is read as odd.
    /// </summary>
    public override KnownAnswer Test()
    {
        int longestPrime = Math.Min(Half.MaxModulusBits, Power.MaxModulusBits);
        int bits = Math.Min(longestPrime, Check.Size.ModulusBits / 2);
        SizeClass size = new(WorkKind.Private, ModulusBits: 2 * bits, bits, KnownAnswer.ExponentBits);
        PublicPlan check = Check with { Size = size, Share = Power.ItemsPerModulus(Card) };
        PrivatePlan plan = new(check, Half, Power, KnownAnswer.ExponentBits);

        KnownAnswer.Case first = Case(seed: 1, KnownAnswer.Exponent);
        KnownAnswer.Case second = Case(seed: 2, KnownAnswer.OtherExponent);
        KnownAnswer.Case failing = new(second.Key, Input: Row(2), Result: Row(0), Passes: false);
        return new(plan, first, second, failing);

        KnownAnswer.Case Case(int seed, int exponent)
        {
            // The top bits 110 give n its full length, and leave room above p.
            BigInteger p = ((BigInteger)3 << (bits - 2)) | KnownAnswer.Number(bits - 3, seed);
            BigInteger q = p - 2;
            BigInteger inverseQ = (p - 1) / 2; // q is −2 modulo p, and this is −1/2.
            uint[] key = new uint[plan.KeyWords];
            check.WriteKey(Row(p * q), Row(exponent), key);
            plan.WriteSecrets(Row(p), Row(q), Row(exponent), Row(exponent), Row(inverseQ), key);
            return new(key, Input: Row(p - 1), Result: Row(p - 1));
        }

        byte[] Row(BigInteger number) => KnownAnswer.Bytes(number, size.ModulusLength);
    }

    protected override void Write(Script script)
    {
        Region n = script.Keys;
        Region halves = script.Keys with { HalfPitch = HalfWords };
        Region primes = halves.Skip(PrimeAt);
        Region exponents = halves.Skip(ExponentAt);

        // Only the recombination and the check need these tables, so they are built beside the exponentiation.
        Scale wholeScale = Check.Scale(script);
        Region weight = Whole.ForKeys(Card).Weigh(script, n, wholeScale, q: primes.Half(1), n.Skip(InverseAt));
        script.SetAside();

        // The primes' lengths add up to at least that of n, which bounds the shorter one without revealing it.
        int shortestPrime = Check.Size.ModulusBits - Check.Size.PrimeBits;
        Scale primeScale = Half.ForKeys(Card).Scale(script, primes, shortestPrime, Power.RadixBits, halves: 2);

        Packing bases = Reduce(script, primes, primeScale);
        Packing moduli = new(primes, Half.Words);
        Power.Raise(script, new(bases, moduli, primeScale, exponents, ExponentBits, Halves: 2));

        script.Rejoin();
        Region result = script.TakeRows(Whole.Words);
        (Region modP, Region modQ) = (bases.Rows.Half(0), bases.Rows.Half(1));
        Whole.Add(script, new RecombineArguments(Whole.Team, n, modP, modQ, weight, result));

        // The check reads the host's rows anew, so that it also sees a fault in the first copy.
        Check.Finish(script, wholeScale, result, expected: Check.Read(script));
    }

    /// <summary>Each input modulo each prime, times the power of two that the family asks for.</summary>
    /// <remarks>
    /// An input is twice as long as a prime, so write it as low + high·R. A Montgomery product divides by R, so low is
    /// multiplied by the scale times R, and high by the scale times R².
    /// </remarks>
    private Packing Reduce(Script script, Region primes, Scale scale)
    {
        Region low = script.TakeRows(Math.Max(Whole.Words, 2 * Half.Words));
        Region high = low.Skip(Half.Words);
        script.Repack(script.HostRows(InputLength, InputLength), new(low, Whole.Words));

        // The powers will replace these, and be read as numbers as long as n.
        Region values = script.TakeRows(LongestWords, halves: 2);
        MixArguments reduction = new(Half.Team, primes, low, scale.TimesR, high, scale.TimesRSquared, values);
        Half.Add(script, reduction, halves: 2);
        return new(values, LongestWords);
    }

    private void WriteSecrets(
        ReadOnlySpan<byte> p, ReadOnlySpan<byte> q, ReadOnlySpan<byte> dp, ReadOnlySpan<byte> dq,
        ReadOnlySpan<byte> inverseQ, Span<uint> record)
    {
        (int exponentAt, int primeAt, int half) = (ExponentAt, PrimeAt, HalfWords);
        Limbs.FromBigEndian(inverseQ, record[InverseAt..exponentAt]);
        Limbs.FromBigEndian(dp, record[exponentAt..primeAt]);
        Limbs.FromBigEndian(p, record[primeAt..(exponentAt + half)]);
        Limbs.FromBigEndian(dq, record[(exponentAt + half)..(primeAt + half)]);
        Limbs.FromBigEndian(q, record[(primeAt + half)..]);
    }
}
