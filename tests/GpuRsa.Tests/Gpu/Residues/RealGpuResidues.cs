using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Residues;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Keys;

namespace GpuRsa.Tests.Gpu.Residues;

public abstract class RealGpuResidueSuite : ResidueSuite
{
    private readonly Card _card;

    private protected RealGpuResidueSuite(Card card) => _card = card;

    [Fact]
    public void AKeyWhoseOwnMatrixCouldOverflowTakesAnotherKernel()
    {
        ResidueShape shape = new(2048, OwnMatrix: true);
        MeddledCard card = new(CardFor(shape));
        BigInteger q = TestKeys.Number(KeyShape.Of(4096).Parameters.Q);
        BigInteger p = HostileModulus.At(HostileModulus.PrimeStep);
        using KeyedRows rows = new([TestKeys.FromPrimes(p, q, 65537)], WorkKind.Private, runs: [300]);
        using GpuBackend backend = new([card], threads: 1, only: [shape]);
        backend.AssertComputes(rows.Work, rows.Job);
        Assert.Contains(card.Trusted.Keys, IsOfAnotherFamily);
    }

    /// <summary>A group takes from one warpgroup's items to all, as the batch grows.</summary>
    [Theory, MemberData(nameof(Shapes))]
    public void EveryItemIsRightHoweverFullTheCardIs(int bits, bool ownMatrix)
    {
        ResidueShape shape = new(bits, ownMatrix);
        CardTraits traits = CardFor(shape).Traits;
        int wave = shape.Wave(traits), share = shape.ItemsPerModulus(traits);
        foreach (int count in (int[])[63, wave / 2 + 1, wave + 65])
            new BareBatch(traits, shape, count, share, exponentBits: 40).AssertComputes(_card, distinctKeys: 5);
    }

    private protected override Card CardFor(ResidueShape shape)
    {
        Assert.SkipUnless(shape.Suits(_card.Traits), $"{_card.Name} does not get {shape}.");
        return _card;
    }

    private protected override (int Keys, int ExponentBits) Effort(ResidueShape shape) =>
        shape.OwnMatrix ? (5, shape.Bits / 4) : (19, Math.Min(shape.Bits, 1024));
}

public sealed class RealGpuResidues() : RealGpuResidueSuite(RealGpu.Card);

public sealed class RealGpuResiduesForAmpere() : RealGpuResidueSuite(RealGpu.CardAs(PtxTarget.Sm80));

public sealed class RealGpuResidues512() : RealGpuKernelContract([new ResidueShape(512, false)]);

public sealed class RealGpuResidues1024() : RealGpuKernelContract([new ResidueShape(1024, false)]);

public sealed class RealGpuResidues1536() : RealGpuKernelContract([new ResidueShape(1536, false)]);

public sealed class RealGpuResidues2048() : RealGpuKernelContract([new ResidueShape(2048, false)]);

public sealed class RealGpuResidues3072() : RealGpuKernelContract([new ResidueShape(3072, false)]);

public sealed class RealGpuResidues4096() : RealGpuKernelContract([new ResidueShape(4096, false)]);

public sealed class RealGpuOwnMatrixResidues1024() : RealGpuKernelContract([new ResidueShape(1024, true)]);

public sealed class RealGpuOwnMatrixResidues1536() : RealGpuKernelContract([new ResidueShape(1536, true)]);

public sealed class RealGpuOwnMatrixResidues2048() : RealGpuKernelContract([new ResidueShape(2048, true)]);

// A later card also runs the code that earlier ones get. Each key and modulus takes the shortest shape that holds it.
public sealed class RealGpuResiduesContractForAmpere() : RealGpuKernelContract(
    [.. ResidueShape.All.Where(shape => shape is { OwnMatrix: false, Bits: <= 2048 })], PtxTarget.Sm80);

public sealed class RealGpuOwnMatrixResiduesContractForAmpere()
    : RealGpuKernelContract(Planning.ShapesOf("OwnMatrixResidues"), PtxTarget.Sm80);

public sealed class RealGpuResidueFaults()
    : CardFaultSuite(RealGpu.Card, 2048, Planning.ShapesOf("Residues"), flips: 6);

public sealed class RealGpuOwnMatrixResidueFaults()
    : CardFaultSuite(RealGpu.Card, 2048, Planning.ShapesOf("OwnMatrixResidues"), flips: 6);
