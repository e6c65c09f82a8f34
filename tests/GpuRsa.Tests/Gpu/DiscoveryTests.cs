using GpuRsa.Gpu.Devices.Cuda;

namespace GpuRsa.Tests.Gpu;

public sealed class DiscoveryTests
{
    private static readonly GpuDevice Old = Device(0, "GTX 970", new(5, 2), 12_000);
    private static readonly GpuDevice New = Device(1, "H100", new(9, 0), 12_000);

    [Fact]
    public void ByDefaultEveryUsableCardIsTaken() => Assert.Equal([New], Discovery.Select([Old, New], null));

    [Fact]
    public void EachRefusalNamesItsCause()
    {
        AssertRefused(GpuProblem.TooOld, "GTX 970 is too old: it has compute capability 5.2", [Old], null);
        AssertRefused(GpuProblem.TooOld, "GTX 970 is too old", [Old, New], [0, 1]);
        AssertRefused(
            GpuProblem.TooOld, "driver is too old: it has CUDA 10.2", [Device(0, "V100", new(7, 0), 10_020)], null);
        AssertRefused(GpuProblem.NoDevice, "There is no GPU 2", [Old, New], [2]);
        AssertRefused(GpuProblem.NoDevice, "names no GPU", [New], []);
    }

    // The codes are those of CUresult in the driver's cuda.h.
    [Theory]
    [InlineData(2, true), InlineData(46, true), InlineData(802, true), InlineData(805, true), InlineData(807, true)]
    [InlineData(809, true)]
    [InlineData(100, false), InlineData(214, false), InlineData(222, false), InlineData(700, false)]
    [InlineData(719, false), InlineData(810, false)]
    public void AFullOrBusyCardMayRecoverButABrokenOneWillNot(int status, bool isTemporary) =>
        Assert.Equal(isTemporary, Driver.Failure(status, "start", "because").IsTemporary);

    private static GpuDevice Device(int index, string name, Version capability, int driver) =>
        new(index, name, capability, 1 << 30, Discovery.UnusableReason(name, capability, driver));

    private static void AssertRefused(GpuProblem problem, string words, GpuDevice[] all, int[]? indexes)
    {
        GpuException refusal = Assert.Throws<GpuException>(() => Discovery.Select(all, indexes));
        Assert.Equal(problem, refusal.Problem);
        Assert.Contains(words, refusal.Message, StringComparison.Ordinal);
    }
}
