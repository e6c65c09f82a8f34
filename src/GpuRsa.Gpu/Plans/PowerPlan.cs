using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;

namespace GpuRsa.Gpu.Plans;

/// <summary>
/// General exponentiation. Each row brings its own modulus and exponent, so each is a key of its own.
/// </summary>
/// <param name="Card">Where it runs.</param>
/// <param name="Rows">The host's rows.</param>
/// <param name="Ring">Carry chains that hold a modulus.</param>
/// <param name="Power">The exponentiation.</param>
internal sealed record PowerPlan(CardTraits Card, PowerShape Rows, ChainShape Ring, Shape Power)
    : Plan(Card, Power, Share: 1)
{
    /// <summary>Bounds a chunk whose rows are mostly exponent, or leading zeros.</summary>
    private const int MaxChunkBytes = 32 << 20;

    public override int InputLength => Rows.InputLength;

    public override int ResultLength => Rows.ModulusLength;

    public override int ChunkRows => Math.Min(Power.Wave(Card), MaxChunkBytes / InputLength);

    public override IEnumerable<Shape> Shapes => [Ring, Power];

    public override KnownAnswer Test()
    {
        int bits = Rows.MaxModulusBits;
        int length = Rows.ModulusLength;
        PowerShape rows = new(length, bits, bits, KnownAnswer.ExponentBits);
        BigInteger modulus = KnownAnswer.Number(bits, seed: 4);
        BigInteger x = KnownAnswer.Number(bits, seed: 5);
        byte[] exponent = KnownAnswer.Bytes(KnownAnswer.Exponent, rows.ExponentLength);
        byte[] input = [.. KnownAnswer.Bytes(x, length), .. KnownAnswer.Bytes(modulus, length), .. exponent];
        byte[] power = KnownAnswer.Bytes(BigInteger.ModPow(x, KnownAnswer.Exponent, modulus), length);
        return new(this with { Rows = rows }, new KnownAnswer.Case(Key: [], input, power));
    }

    protected override void Write(Script script)
    {
        int length = Rows.ModulusLength;
        Packing values = Read(script, length, skip: 0, Ring.Words);
        Packing modulus = Read(script, length, skip: length, Ring.Words);
        Packing exponent = Read(script, Rows.ExponentLength, skip: 2 * length, Powers.ExponentWords(Rows.ExponentBits));

        // Multiplying by the scale times R also reduces a base. There is no second part to mix in.
        Scale scale = Ring.Scale(script, modulus.Rows, Rows.MinModulusBits, Power.RadixBits);
        Region zero = new(script.Take(Ring.Words));
        Ring.Add(script, new MixArguments(Ring.Team, modulus.Rows, values.Rows, scale.TimesR, zero, zero, values.Rows));

        Power.Raise(script, new(values, modulus, scale, exponent.Rows, Rows.ExponentBits, Halves: 1));
        Ring.Add(script, new ReduceArguments((short)Ring.Team, modulus.Rows, values.Rows));
        script.Repack(values, script.HostRows(length, length));
    }

    private Packing Read(Script script, int length, int skip, int words)
    {
        Packing limbs = new(script.TakeRows(words), words);
        script.Repack(script.HostRows(InputLength, length, skip), limbs);
        return limbs;
    }
}
