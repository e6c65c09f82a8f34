using GpuRsa.Server.Keys;

namespace GpuRsa.Server.Tests.Keys;

public sealed class SharedTests
{
    [Fact]
    public void TheLastHolderDisposesOfTheValueAndNobodyHoldsItAgain()
    {
        Shared<MemoryStream> shared = new(new());
        Assert.True(shared.TryHold());
        shared.Release();
        Assert.True(shared.Value.CanRead);
        shared.Release();
        Assert.False(shared.Value.CanRead);
        Assert.False(shared.TryHold());
    }
}
