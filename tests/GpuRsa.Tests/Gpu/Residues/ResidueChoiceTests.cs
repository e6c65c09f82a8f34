using GpuRsa.Backends;
using GpuRsa.Gpu.Devices.Cuda;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Residues;
using GpuRsa.Gpu.Plans;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu.Residues;

/// <summary>The residue kernels are chosen where they were measured to be faster, and not elsewhere.</summary>
public sealed class ResidueChoiceTests
{
    private const int Large = 1_000_000;

    private static readonly CardTraits Hopper = Discovery.Traits(new(9, 0), 12_000, 132, 2, 227 << 10);

    [Theory]
    [InlineData(1024, 1, Large, "Tensor 16x1")]
    [InlineData(2048, 1, 1, "OwnMatrixResidues 9x4")]
    [InlineData(2048, 1, Large, "OwnMatrixResidues 9x4")]
    [InlineData(2048, 1000, 1000, "OwnMatrixResidues 9x4")]
    [InlineData(2048, 10_000, 10, "Residues 9x4")]
    [InlineData(3072, 1, Large, "OwnMatrixResidues 13x4")]
    [InlineData(4096, 1, 1, "Chains 4x16")]
    [InlineData(4096, 1, Large, "OwnMatrixResidues 17x4")]
    [InlineData(6144, 1, Large, "Residues 26x4")]
    [InlineData(8192, 1, Large, "Residues 35x4")]
    public void OnHopperTheKeysAndTheirRunsChoose(int bits, int keys, int rowsEach, string expected)
    {
        using RsaPrivateKey key = KeyShape.Of(bits).Create();
        Runs runs = new([.. Enumerable.Range(0, keys).Select(run => new RowRun(run, run * rowsEach, rowsEach))]);
        Assert.Equal(expected, new KernelChoice(Hopper).Plan(new Work(key.Numbers), runs).Main.ToString());
    }

    [Theory]
    [InlineData(384, 384, false), InlineData(512, 512, true), InlineData(1024, 17, false), InlineData(1024, 256, true)]
    [InlineData(4096, 17, false), InlineData(4096, 256, true)]
    public void AShortPowerDoesNotRepayTheConversions(int bits, int exponentBits, bool repays)
    {
        Work work = new(new PowerShape(bits / 8, bits, bits, exponentBits));
        Assert.Equal(repays, Hopper.PlanFor(work, Large).Main is ResidueShape);
    }

    /// <summary>An A100, an RTX 4090 and a V100.</summary>
    [Theory]
    [InlineData(8, 0, 2, 163, 2048, "Residues")]
    [InlineData(8, 0, 2, 163, 3072, "Doubles")]
    [InlineData(8, 9, 64, 99, 1536, "Residues")]
    [InlineData(8, 9, 64, 99, 2048, "Chains")]
    [InlineData(7, 0, 2, 96, 1024, "Doubles")]
    public void OtherCardsTakeThemIfTheMatricesFit(
        int major, int minor, int singlesToDoubles, int sharedKilobytes, int bits, string family)
    {
        CardTraits card = Discovery.Traits(new(major, minor), 12_000, 100, singlesToDoubles, sharedKilobytes << 10);
        Assert.Equal(family, card.PlanFor(new(new PowerShape(bits / 8, bits, bits, bits)), Large).Main.Family);
    }
}
