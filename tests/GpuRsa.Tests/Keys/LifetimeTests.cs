namespace GpuRsa.Tests.Keys;

public sealed class LifetimeTests
{
    [Fact]
    public void TheWipeWaitsForTheLastLeaseAndRunsOnce()
    {
        int wipes = 0;
        Lifetime lifetime = new("secret", () => wipes++);
        using (lifetime.Enter())
        {
            lifetime.End();
            Assert.Equal(0, wipes);
            Assert.Throws<ObjectDisposedException>(() => lifetime.Enter());
        }
        lifetime.End();
        Assert.Equal(1, wipes);
    }
}
