using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Cpu.Lanes;

namespace GpuRsa.Tests.Backends;

public sealed class CpuPlanTests
{
    private static readonly LaneKind Narrow = LaneKinds.Scalar with { Name = "narrow", Width = 2 };
    private static readonly LaneKind Wide = LaneKinds.Scalar with { Name = "wide", Width = 8, ForFew = Narrow };

    [Theory]
    [InlineData("Private", 1, 16, "narrow", 1, 1)]
    [InlineData("Private", 32, 16, "narrow", 1, 1)]
    [InlineData("Private", 33, 16, "wide", 8, 4)]
    [InlineData("Private", 2, 1, "narrow", 1, 1)]
    [InlineData("Private", 3, 1, "wide", 3, 4)]
    [InlineData("Private", int.MaxValue, 1, "wide", 8, 4)]
    [InlineData("Power", 1, 16, "narrow", 1, 1)]
    [InlineData("Power", 64, 16, "narrow", 2, 2)]
    [InlineData("Power", 65, 16, "wide", 8, 8)]
    [InlineData("Public", 4, 16, "narrow", 4, 16)]
    [InlineData("Public", 5, 16, "wide", 5, 16)]
    public void AShareThatFillsAtMostHalfTheLanesTakesTheNarrowKind(
        string work, int rows, int threads, string kind, int groupRows, int rowsWorthAThread)
    {
        CpuPlan plan = CpuPlan.For(new(Enum.Parse<WorkKind>(work), 2048, 1024, 17), rows, threads, Wide);
        Assert.Equal((kind, groupRows, rowsWorthAThread), (plan.Kind.Name, plan.GroupRows, plan.RowsWorthAThread));
    }
}
