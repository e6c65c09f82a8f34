using System.Numerics;
using GpuRsa.Arithmetic;
using GpuRsa.Backends;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;

namespace GpuRsa.Gpu.Plans;

/// <summary>The public operation, which is also how a private one is checked. A key is n, then e.</summary>
/// <param name="Card">Where it runs.</param>
/// <param name="Size">The lengths of n and e.</param>
/// <param name="Ring">Carry chains that hold n.</param>
/// <param name="Share">See <see cref="Region.Share"/>.</param>
internal sealed record PublicPlan(CardTraits Card, SizeClass Size, ChainShape Ring, int Share) : Plan(Card, Ring, Share)
{
    /// <summary>Holds the longest e, of 256 bits.</summary>
    private const int ExponentWords = 8;

    public override int InputLength => Size.ModulusLength;

    public override int KeyWords => Ring.Words + ExponentWords;

    /// <summary>With an ordinary e, one wave is over too soon to be worth the host's trouble.</summary>
    public override int ChunkRows => (Size.ExponentBits <= 32 ? 4 : 1) * Ring.Wave(Card);

    public override IEnumerable<Shape> Shapes => [Ring];

    public override void WriteKey(WorkKey key, Span<uint> record) =>
        WriteKey(key.Public.ModulusBytes, key.Public.ExponentBytes, record);

    public void WriteKey(ReadOnlySpan<byte> n, ReadOnlySpan<byte> e, Span<uint> record)
    {
        Limbs.FromBigEndian(n, record[..Ring.Words]);
        Limbs.FromBigEndian(e, record[Ring.Words..KeyWords]);
    }

    /// <summary>Builds each key's R and R² modulo n.</summary>
    public Scale Scale(Script script) => Ring.ForKeys(Card).Scale(script, script.Keys, Size.ModulusBits);

    /// <summary>A copy of the host's rows, in limbs.</summary>
    public Region Read(Script script)
    {
        Region rows = script.TakeRows(Ring.Words);
        script.Repack(script.HostRows(InputLength, InputLength), new(rows, Ring.Words));
        return rows;
    }

    /// <summary>
    /// Gives the host the values' powers; or the values themselves, where their powers are as expected.
    /// </summary>
    public void Finish(Script script, Scale scale, Region values, Region? expected = null)
    {
        Region n = script.Keys;
        Region e = n.Skip(Ring.Words);
        int verdicts = expected is null ? PublicArguments.NoVerdicts : script.VerdictsAt;
        Ring.Add(script, new PublicArguments(
            Ring.Team, n, R: scale.TimesR, RSquared: scale.TimesRSquared, e, Size.ExponentBits,
            values, expected ?? values, verdicts));
        script.Repack(new(values, Ring.Words), script.HostRows(InputLength, InputLength));
    }

    /// <summary>Two keys with different exponents, side by side in one warp where they fit.</summary>
    public override KnownAnswer Test()
    {
        PublicPlan plan = this with { Size = Size with { ExponentBits = KnownAnswer.ExponentBits }, Share = 1 };
        return new(plan, Case(seed: 1, KnownAnswer.Exponent), Case(seed: 2, KnownAnswer.OtherExponent));

        KnownAnswer.Case Case(int seed, int e)
        {
            BigInteger n = KnownAnswer.Number(Size.ModulusBits, seed);
            BigInteger x = KnownAnswer.Number(Size.ModulusBits - 1, seed + 2);
            uint[] key = new uint[KeyWords];
            WriteKey(Row(n), Row(e), key);
            return new(key, Row(x), Row(BigInteger.ModPow(x, e, n)));
        }

        byte[] Row(BigInteger number) => KnownAnswer.Bytes(number, InputLength);
    }

    protected override void Write(Script script) => Finish(script, Scale(script), Read(script));
}
