using System.Numerics;
using GpuRsa.Backends;
using GpuRsa.Benchmarks.Suites.NevesAraujo.Kernels;
using GpuRsa.Gpu.Devices;
using GpuRsa.Tests.Backends;
using GpuRsa.Tests.Gpu;

namespace GpuRsa.Tests.Benchmarks;

/// <summary>The kernels of Neves and Araujo, which only the benchmarks use.</summary>
public sealed class VariantTests
{
    public static TheoryData<string> Names => [.. Variant.All.Select(variant => variant.Name)];

    [Theory, MemberData(nameof(Names))]
    public void AgreesWithBigInteger(string name)
    {
        // Past one word, so that windows straddle two. The last exponent has runs of zeros, and windows of each width.
        PowerShape shape = new(Variant.Bits / 8, Variant.Bits - 1, Variant.Bits, ExponentBits: 44);
        BigInteger ones = HardNumbers.Ones(Variant.Bits);
        var hard = HardNumbers.Powers(shape.MinModulusBits, Variant.Bits, shape.ExponentBits, new(1)).Take(9);
        RowJob job = RowJob.Of(shape, [.. hard, (ones / 3, 0xf_db97_0503_10, ones - 2)]);
        Variant named = Variant.All.Single(variant => variant.Name == name);
        using GpuBackend backend = new([new EmulatedCard()], threads: 1, only: [named]);
        backend.Run(new Work(shape), job, default);
        job.AssertAllRight();
    }
}
