using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Plans;
using GpuRsa.Tests.Backends;

namespace GpuRsa.Tests.Gpu;

/// <summary>The contract on an emulated card, for one family of kernels, with what exponents it has time for.</summary>
public abstract class EmulatedContract : BackendContract
{
    private protected EmulatedContract(Family family) : base(new GpuBackend([new EmulatedCard()], threads: 2, shape => shape.Family == family)) { }

    private protected override IEnumerable<KeyShape> Keys => [new(256, 256, 3), new(256, 384, 65537)];

    private protected override IEnumerable<int> ModulusBits => [1, 33, 256, 257, 512, 521, 1024];

    private protected override IEnumerable<int> BatchSizes => [0, 1, 3];

    private protected override int DistinctRows(int modulusBits) => 3;

    private protected override int ExponentBits(int modulusBits) => Math.Min(modulusBits, 9);
}

public sealed class EmulatedChainsContract() : EmulatedContract(Family.Chains);

public sealed class EmulatedDoublesContract() : EmulatedContract(Family.Doubles);

public sealed class EmulatedTensorContract() : EmulatedContract(Family.Tensor)
{
    private protected override bool Serves(PowerShape shape) => false;
}
