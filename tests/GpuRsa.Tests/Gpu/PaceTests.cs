using GpuRsa.Gpu.Hybrid;

namespace GpuRsa.Tests.Gpu;

/// <summary>How the hybrid shares a batch, given the times of earlier ones.</summary>
public sealed class PaceTests
{
    [Theory]
    [InlineData(2_500_000, 1, 1.0), InlineData(2_500_000, 16, 1.0), InlineData(2_500_000, 4096, 0.0)]
    [InlineData(2_500_000, 1_000_000, 0.0), InlineData(30_000, 100_000, 0.5)]
    public void MeasuredRatesDecideTheCpusShare(double gpuRate, int rows, double expected)
    {
        Pace pace = new(threads: 16);
        double Cpu(int count) => 0.001 + count / 30_000.0;
        double Gpu(int count) => 0.0025 + count / gpuRate;
        int share = 0;
        for (int call = 0; call < 20; call++)
        {
            share = pace.CpuRows(rows);
            pace.Record(rows, share, Math.Max(share > 0 ? Cpu(share) : 0, share < rows ? Gpu(rows - share) : 0));
            if (share > 0 && share < rows)
                pace.Record(share, share, Cpu(share));
        }
        Assert.Equal(expected, (double)share / rows, tolerance: 0.05);
    }

    [Theory]
    [InlineData(64, 0.005, 0.1, 0.005, 0), InlineData(64, 0.02, 0.0025, 0.0013, 1)]
    [InlineData(256, 0.04, 0.0025, 0.0013, 1)]
    public void ASlowFirstCallRulesNeitherWayOut(
        int firstRows, double firstOnCpu, double firstOnGpu, double onCpu, int cpuRows)
    {
        Pace pace = new(threads: 16);
        pace.Record(firstRows, cpuRows: firstRows, firstOnCpu);
        pace.Record(1, cpuRows: 0, firstOnGpu);
        for (int call = 0; call < 20; call++)
        {
            int share = pace.CpuRows(1);
            pace.Record(1, share, share == 0 ? 0.0025 : onCpu);
        }
        Assert.Equal(cpuRows, pace.CpuRows(1));
    }

    // The first call after a switch is slow, so one call on its own would never show that the CPU has become the
    // faster.
    [Fact]
    public void AWayThatWasSlowForAWhileIsTakenUpAgain()
    {
        Pace pace = new(threads: 16);
        int last = 0, onCpu = 0;
        for (int call = 0; call < 400; call++)
        {
            int share = pace.CpuRows(16);
            pace.Record(16, share, share == 0 ? 0.0025 : call < 10 || last == 0 ? 0.003 : 0.0016);
            last = share;
            onCpu += call >= 40 && share > 0 ? 1 : 0;
        }
        Assert.InRange(onCpu, 330, 360);
    }

    // Sharing starves the threads that feed the GPU, yet looks good beside the GPU's cold calls.
    [Theory, InlineData(1, 0.3), InlineData(3, 0.03)]
    public void SharingDoesNotHideAGpuThatHasWarmedUp(int coldCalls, double coldSeconds)
    {
        const int Rows = 65_536;
        Pace pace = new(threads: 16);
        pace.Record(Rows, cpuRows: Rows, seconds: 0.06);
        for (int call = 0; call < 20; call++)
        {
            int share = pace.CpuRows(Rows);
            pace.Record(Rows, share, share == Rows ? 0.06 : share > 0 ? 0.013 : coldCalls-- > 0 ? coldSeconds : 0.005);
        }
        Assert.Equal(0, pace.CpuRows(Rows));
    }

    [Fact]
    public void AFewStalledCallsChangeNothing()
    {
        Timings timings = new(fullRows: 1);
        foreach (double seconds in (double[])[2, 2, 50, 9, 30])
            timings.Record(1, seconds);
        Assert.Equal(2, timings.Seconds(1));
    }
}
