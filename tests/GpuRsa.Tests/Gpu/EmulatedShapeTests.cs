using System.Numerics;
using System.Reflection;
using GpuRsa.Backends;
using GpuRsa.Gpu.Devices;
using GpuRsa.Gpu.Families;
using GpuRsa.Gpu.Families.Doubles;
using GpuRsa.Gpu.Families.Tensor;
using GpuRsa.Gpu.Ptx;
using GpuRsa.Tests.Backends;
using ILGPU;

namespace GpuRsa.Tests.Gpu;

/// <summary>What the emulated contracts have no time for: every length, wider teams, and long exponents.</summary>
public sealed class EmulatedShapeTests
{
    [Theory]
    [InlineData("Chains", 4, 8), InlineData("Chains", 12, 4), InlineData("Doubles", 5, 4)]
    [InlineData("Doubles", 15, 2), InlineData("Doubles", 20, 1)]
    public void AFullTeamCarriesAcrossItsLanes(string family, int limbs, int team)
    {
        Shape shape = Planning.ShapesOf(family, limbs).Single(shape => shape.Team == team);
        int bits = shape.MaxModulusBits;
        PowerShape rows = new((bits + 7) / 8, bits, bits, ExponentBits: 3);
        using GpuBackend backend = new([new EmulatedCard(Math.Max(team, 4))], threads: 1, only: [shape]);
        RowJob job = RowJob.Of(rows, HardNumbers.Powers(bits, bits, 3, new(bits)).Take(2));
        backend.Run(new Work(rows), job, default);
        job.AssertAllRight();
    }

    /// <summary>The known-answer test is a private operation with a short exponent.</summary>
    [Theory, InlineData(2048), InlineData(3072)]
    public void TheTensorKernelPassesItsKnownAnswerAtFullLength(int bits)
    {
        EmulatedCard card = new(warpSize: 8);
        using RsaPrivateKey key = KeyShape.Of(bits).Create();
        TensorShape shape = new(bits / 64);
        using GpuBackend backend = new([card], threads: 1, only: [shape]);
        backend.Prepare(new Work(key.Numbers), rows: 1);
        Assert.Contains(shape.Power(card.Traits), card.Trusted.Keys);
    }

    /// <summary>Nothing subtracts the modulus. With too little room above it, values would creep past R.</summary>
    [Fact]
    public void DoublesStayInRangeUnderTheLargestModuli()
    {
        const int exponentBits = 150;
        DoubleShape shape = new(5, 1);
        int bits = shape.MaxModulusBits;
        Random random = new(1);
        BigInteger Modulus() => HardNumbers.Ones(bits) - 2 * random.Bits(bits - 16);

        PowerShape rows = new((bits + 7) / 8, bits, bits, exponentBits);
        RowJob job = RowJob.Of(
            rows, Enumerable.Range(0, 8).Select(_ => (random.Bits(bits), random.Bits(exponentBits), Modulus())));
        using GpuBackend backend = new([new EmulatedCard()], threads: 1, only: [shape]);
        backend.AssertComputes(new Work(rows), job);
    }

    /// <summary>That the kernel ends with this wipe, only a real card can show.</summary>
    [Fact]
    public void TheTensorKernelsWipeCoversAllItsSharedMemory()
    {
        EmulatedCard card = new();
        TensorShape shape = new(16);
        MethodInfo probe = typeof(EmulatedShapeTests)
            .GetMethod(nameof(CountLeftovers), BindingFlags.NonPublic | BindingFlags.Static)!
            .MakeGenericMethod(RegisterRow.OfLength(shape.Limbs));

        using CardStream stream = card.OpenStream();
        stream.Reserve(sizeof(uint), deviceWords: 1);
        stream.Launch(new(shape.Power(card.Traits) with { Method = probe }, Groups: 1, Halves: 1, new Region(0)));
        stream.Download(0, sizeof(uint));
        Assert.Equal(0u, BitConverter.ToUInt32(stream.Staging));
    }

    /// <summary>Marks every shared word, wipes them as the kernel does, and counts the marks that are left.</summary>
    private static void CountLeftovers<TRow>(ArrayView<uint> memory, Region result) where TRow : unmanaged
    {
        ArrayView<uint> shared = SharedMemory.GetDynamic<uint>();
        for (int i = 0; i < shared.IntLength; i++)
            shared[i] = 1;
        TensorRing<TRow>.Wipe(shared);
        Group.Barrier();

        uint marks = 0;
        for (int i = 0; i < shared.IntLength; i++)
            marks += shared[i];
        memory[result.Offset] = marks;
    }
}
