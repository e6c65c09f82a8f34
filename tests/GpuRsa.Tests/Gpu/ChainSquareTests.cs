using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Plans;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu;

public sealed class EmulatedChainSquares() : ChainSquareSuite(new EmulatedCard(warpSize: 4), cases: 8);

public sealed class RealGpuChainSquares() : ChainSquareSuite(RealGpu.Card, cases: 2000);

/// <summary>
/// The public operation's squaring, on numbers that are full of carries. The modulus is R − 1, for which a number is
/// its own Montgomery form. So the kernel squares the very bits that the test chose.
/// </summary>
public abstract class ChainSquareSuite
{
    private const int Exponent = 3;

    private readonly Card _card;
    private readonly int _cases;

    private protected ChainSquareSuite(Card card, int cases) => (_card, _cases) = (card, cases);

    [Theory, InlineData(4, 4), InlineData(8, 1), InlineData(12, 2), InlineData(16, 4)]
    public void CubesAgreeWithBigInteger(int limbs, int team)
    {
        ChainShape shape = new(limbs, team);
        int bits = shape.MaxModulusBits;
        BigInteger modulus = HardNumbers.Ones(bits);
        byte[] Row(BigInteger number) => KnownAnswer.Bytes(number, bits / 8);

        SizeClass size = new(WorkKind.Public, bits, PrimeBits: 0, ExponentBits: 2);
        PublicPlan plan = new(_card.Traits, size, shape, Share: 1);
        uint[] key = new uint[plan.KeyWords];
        plan.WriteKey(Row(modulus), Row(Exponent), key);

        Random random = new(bits);
        BigInteger[] numbers =
            [modulus - 1, modulus >> 1, .. Enumerable.Range(2, _cases - 2).Select(_ => random.Runs(bits) % modulus)];
        KnownAnswer.Case Cube(BigInteger x) => new(key, Row(x), Row(BigInteger.ModPow(x, Exponent, modulus)));
        KnownAnswer job = new(plan, Array.ConvertAll(numbers, Cube));

        using Pipeline pipeline = new(_card, threads: 1, only: null, new Outage(TimeProvider.System, null));
        pipeline.Run(plan, job, job.WriteKey, new RowQueue(job.Runs), default);
        Assert.True(job.IsRight);
    }
}
