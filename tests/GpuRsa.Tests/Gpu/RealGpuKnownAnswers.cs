using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Plans;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu;

/// <summary>Runs every kernel once, with short exponents: little enough work for compute-sanitizer.</summary>
public sealed class RealGpuKnownAnswers
{
    [Fact]
    public void EveryKernelPassesItsKnownAnswer()
    {
        Card real = RealGpu.Card;
        KernelCode[] all = [.. PtxTests.Kernels(real.Traits)];
        Parallel.ForEach(all, real.Load);
        HashSet<KernelCode> passed = [];
        foreach (Shape shape in KernelChoice.Shapes.Where(shape => shape.Team is 1 or 4 && all.Contains(Catalog.Power(real.Traits, shape))))
        {
            MeddledCard card = new(real);
            using GpuBackend backend = new([card], threads: 1, kernel => kernel == shape);
            int bits = shape.MaxModulusBits, keyBits = ((int[])[4096, 3072, 2048, 1024, 768, 512]).FirstOrDefault(size => size <= (shape.Family == Family.Tensor ? 2 * bits : bits));
            if (shape.Family != Family.Tensor)
                backend.Prepare(new PowerWork(new((bits + 7) / 8, bits, bits, bits)), 1);
            if (keyBits > 0)
            {
                using RsaPrivateKey key = KeyShape.Of(keyBits).Create();
                backend.Prepare(new PrivateWork(key.Numbers), 1);
            }
            passed.UnionWith(card.Trusted.Keys);
        }
        Assert.Empty(all.Except(passed));
    }
}
