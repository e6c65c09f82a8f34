using GpuRsa.Cpu.Emitted.Batch;
using GpuRsa.Cpu.Emitted.Machine;
using GpuRsa.Cpu.Emitted.Spread;
using GpuRsa.Cpu.Lanes;
using Pointer = GpuRsa.Cpu.Emitted.Machine.Pointer;

namespace GpuRsa.Tests.Emitted;

/// <summary>
/// Proves, for every input at every size that is emitted, that no lane overflows and that results can be inputs again.
/// </summary>
public sealed class BoundsProofTests
{
    private const ulong Anything = ulong.MaxValue;

    [Fact]
    public void TheBatchFormKeepsItsBounds() =>
        Assert.All(TestKinds.Sizes, bits => Prove(new BatchForm(bits), cleared: 0));

    [Theory, InlineData(true, 1), InlineData(true, 2), InlineData(false, 1), InlineData(false, 2)]
    public void TheSpreadFormKeepsItsBounds(bool withIfma, int numbers) => Assert.All(TestKinds.Sizes, bits =>
    {
        SpreadForm form = withIfma ? SpreadForm.WithIfma(bits, numbers) : SpreadForm.WithoutIfma(bits, numbers);
        Prove(form, limbsInRadixes: 1.001);
    });

    [Theory]
    [InlineData(1024, 50, 2.0, "A factor can be too long.")]
    [InlineData(1024, 51, 1.001, "A factor can be too long.")]
    [InlineData(1024, 50, 1.0, "A result's limb can exceed an input's.")]
    [InlineData(3072, 28, 1.1, "A sum can overflow.")]
    [InlineData(3584, 28, 1.001, "A sum can overflow.")]
    [InlineData(14336, 27, 1.001, "A sum can overflow.")]
    public void TheSpreadProofFailsWithALooserBound(int bits, int limbBits, double limbsInRadixes, string fault) =>
        Assert.Equal(fault,
            Assert.Throws<BoundException>(() => Prove(new(bits, Numbers: 2, limbBits), limbsInRadixes)).Message);

    // At 20 limbs a column takes 80 halves of products, and some carries.
    [Fact]
    public void TheBatchProofFailsIfTheColumnsStartTooHigh()
    {
        Prove(new BatchForm(1024), cleared: (4096UL - 90) << 52);
        Assert.Throws<BoundException>(() => Prove(new BatchForm(1024), cleared: (4096UL - 70) << 52));
    }

    // A limb may be anything, since its top bits are ignored. So only the columns have a bound, which is followed
    // through the longest sequences of BatchMultiplier: a product or a square, and then the two halves of the division.
    private static void Prove(BatchForm form, ulong cleared)
    {
        (int limbs, int columns) = (form.Limbs, form.Limbs + form.Half);
        Bounds Start() => new Bounds(factorsMustFit: false)
            .Given(Pointer.First, 0, limbs, Anything)
            .Given(Pointer.Second, 0, Math.Max(2 * limbs + 1, PowerTable.Size * form.ScannedVectors), Anything)
            .Given(Pointer.Scratch, 0, BatchForm.ColumnsAt, Anything);
        ulong After(Listing listing, ulong top) =>
            Start().Given(Pointer.Result, 0, columns, top).Run(listing).Largest(Pointer.Result, 0, columns);
        ulong Squared(Listing listing) => Start().Run(listing).Largest(Pointer.Scratch, BatchForm.ColumnsAt, 2 * limbs);

        Listing addProduct = form.AddProduct();
        ulong product = After(form.Carry(), After(addProduct, After(addProduct, cleared)));
        ulong square = Math.Max(Squared(form.Square()), Squared(form.SquareAndScan()));
        ulong folded = After(addProduct, Math.Max(product, square));
        Start().Given(Pointer.First, 0, columns, folded).Run(form.DivideByH());
    }

    private static void Prove(SpreadForm form, double limbsInRadixes)
    {
        ulong mask = (1UL << form.LimbBits) - 1;
        ulong limit = (ulong)(limbsInRadixes * (mask + 1));
        Listing[] listings = [SpreadProduct.Write(form, false), SpreadProduct.Write(form, true), form.DivideByLimb()];
        foreach (Listing listing in listings)
        {
            // The mask, the inverse and the modulus are plain digits. The fold rows are results of DivideByLimb.
            ulong result = new Bounds(factorsMustFit: true)
                .Given(Pointer.Result, 0, form.Vectors, limit)
                .Given(Pointer.First, 0, form.Vectors, limit)
                .Given(Pointer.Second, 0, form.FoldFactorAt(1), mask)
                .Given(Pointer.Second, form.FoldFactorAt(1), form.FoldFactors * form.Vectors, limit)
                .Run(listing)
                .Largest(Pointer.Result, 0, form.Vectors);
            if (result > limit)
                throw new BoundException("A result's limb can exceed an input's.");
        }
    }
}
