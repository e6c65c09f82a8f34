using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Chains;
using GpuRsa.Gpu.Families.Residues;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu.Residues;

/// <summary>Every residue shape at its full length, and the moduli that it must decline.</summary>
public abstract class ResidueSuite
{
    public static TheoryData<int, bool> Shapes => ResidueSystemTests.Systems;

    [Theory, MemberData(nameof(Shapes))]
    public void HardNumbersAgreeWithBigInteger(int bits, bool ownMatrix)
    {
        ResidueShape shape = new(bits, ownMatrix);
        Card card = CardFor(shape);
        (int keys, int exponentBits) = Effort(shape);
        int share = shape.ItemsPerModulus(card.Traits);
        BareBatch batch = new(card.Traits, shape, count: (keys - 1) * share + 1, share, exponentBits);
        batch.AssertComputes(card, keys);
    }

    [Theory, InlineData(false), InlineData(true)]
    public void AnExponentiationThatIsCutIntoLaunchesComesOutWhole(bool ownMatrix)
    {
        SlowShape shape = new(ownMatrix);
        Card card = CardFor(shape);
        BareBatch batch = new(card.Traits, shape, count: 2, Script.OneKey, exponentBits: 14);
        Assert.Equal(3, batch.Script.Launches.Count(launch => launch.Arguments is ResiduePowerArguments));
        batch.AssertComputes(card, distinctKeys: 2);
    }

    /// <summary>A prime of base B does no harm.</summary>
    [Theory, InlineData(false), InlineData(true)]
    public void OnlyAModulusThatSharesAPrimeWithBaseAIsDeclined(bool ownMatrix)
    {
        ResidueSystem system = new(1024, ownMatrix);
        BigInteger large = HardNumbers.Ones(990);
        BigInteger[] moduli = [system.A[1], large * system.B[0], large * system.A[^1]];
        BigInteger?[] powers = FifthPowers(new(1024, ownMatrix), large - 2, moduli);
        Assert.Equal([null, BigInteger.ModPow(large - 2, 5, moduli[1]), null], powers);
    }

    [Fact]
    public void EveryPrimeOfBaseADeclinesJustTheHalfThatItDivides()
    {
        ResidueShape shape = new(512, OwnMatrix: false);
        Card card = CardFor(shape);
        BigInteger sound = (BigInteger.One << 127) - 1;

        // Each flawed modulus is one item's first half, and the second half of the item before.
        uint[] primes = new ResidueSystem(512, ownMatrix: false).A[1..];
        BigInteger[] moduli = [.. primes.SelectMany(prime => (BigInteger[])[sound * prime, sound])];
        BareBatch batch = new(card.Traits, shape, moduli.Length, share: 1, exponentBits: 3, halves: 2);
        BigInteger?[] powers = batch.Run(card, [.. moduli.Select(modulus => ((BigInteger)5, modulus))], [2]);

        BigInteger?[] firstHalves = [.. moduli.Select(modulus => modulus == sound ? (BigInteger?)32 : null)];
        Assert.Equal([.. firstHalves, .. firstHalves[1..], firstHalves[0]], powers);
    }

    [Fact]
    public void AModulusWhoseOwnMatrixCouldOverflowIsDeclined()
    {
        BigInteger hostile = HostileModulus.At(0), x = hostile / 3;
        BigInteger?[] powers = FifthPowers(new(2048, OwnMatrix: true), x, [hostile, hostile + 2]);
        Assert.Equal([null, BigInteger.ModPow(x, 5, hostile + 2)], powers);
    }

    [Fact]
    public void ADeclinedModulusTakesAnotherKernel()
    {
        ResidueShape shape = new(512, OwnMatrix: false);
        uint prime = new ResidueSystem(512, ownMatrix: false).A[2];
        PowerShape rows = new(ModulusLength: 4, MinModulusBits: 24, MaxModulusBits: 32, ExponentBits: 3);
        MeddledCard card = new(CardFor(shape));
        using GpuBackend backend = new([card], threads: 1, only: [shape]);
        RowJob job = RowJob.Of(rows, [(12345, 5, prime + 2), (12345, 5, prime), (12345, 5, prime + 4)]);
        backend.AssertComputes(new(rows), job);
        Assert.Subset(card.Trusted.Keys.ToHashSet(), shape.Kernels(card.Traits).ToHashSet());
        Assert.Contains(card.Trusted.Keys, IsOfAnotherFamily);
    }

    /// <summary>Both halves and the check run too, on primes much shorter than the shape.</summary>
    [Fact]
    public void APrivateOperationTakesEachPrimesOwnMatrix()
    {
        ResidueShape shape = new(1024, OwnMatrix: true);
        using RsaPrivateKey key = KeyShape.Of(512).Create();
        MeddledCard card = new(CardFor(shape));
        using GpuBackend backend = new([card], threads: 1, only: [shape]);
        backend.AssertComputes(new(key.Numbers), KeyShape.Of(512).PrivateJob(distinct: 2));
        Assert.DoesNotContain(card.Trusted.Keys, IsOfAnotherFamily);
    }

    /// <summary>Whether a kernel is the exponentiation in carry chains, which takes over a declined item.</summary>
    private protected static bool IsOfAnotherFamily(KernelCode code) =>
        code.Method.Name == nameof(ChainKernels<>.Power);

    /// <summary>May skip the test.</summary>
    private protected abstract Card CardFor(ResidueShape shape);

    private protected abstract (int Keys, int ExponentBits) Effort(ResidueShape shape);

    private BigInteger?[] FifthPowers(ResidueShape shape, BigInteger x, BigInteger[] moduli)
    {
        Card card = CardFor(shape);
        int share = shape.ItemsPerModulus(card.Traits);
        BareBatch batch = new(card.Traits, shape, count: (moduli.Length - 1) * share + 1, share, exponentBits: 3);
        BigInteger?[] powers = batch.Run(card, [.. moduli.Select(modulus => ((BigInteger)5, modulus))], [x]);
        return [.. powers.Chunk(share).Select(items => items[0])];
    }

    /// <summary>Claims to be so slow that a launch has time for two windows.</summary>
    private sealed record SlowShape(bool OwnMatrix) : ResidueShape(1024, OwnMatrix)
    {
        public override double Cycles(CardTraits card, long count) => 1e7;
    }
}

/// <summary>
/// The emulated card is given the H100's tuning, and just the shared memory that leaves as many rows near.
/// </summary>
public sealed class EmulatedResidues : ResidueSuite
{
    private static readonly CardTraits Hopper = new(132, PtxTarget.Sm90a, FastDoubles: true, 227 << 10);

    private protected override Card CardFor(ResidueShape shape)
    {
        EmulatedCard card = new(warpSize: ResidueCode.ChainTeam(shape.Bits));
        ResidueLayout real = shape.Layout(Hopper);
        int sharedWords = real.NearAt + real.NearRows * ResidueLayout.Interleaved * real.RowWords;
        return new OtherCard(card, card.Traits with { Target = Hopper.Target, SharedBytes = 4 * sharedWords });
    }

    private protected override (int Keys, int ExponentBits) Effort(ResidueShape shape) => (shape.OwnMatrix ? 2 : 4, 6);

    private sealed class OtherCard(Card inner, CardTraits traits) : Card(inner.Name, traits)
    {
        public override void Load(KernelCode code) => inner.Load(code);

        public override CardStream OpenStream() => inner.OpenStream();
    }
}
