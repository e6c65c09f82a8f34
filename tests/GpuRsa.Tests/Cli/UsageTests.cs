namespace GpuRsa.Tests.Cli;

public sealed class UsageTests : IDisposable
{
    private readonly Sandbox _box = new();

    public void Dispose() => _box.Dispose();

    [Fact]
    public void NoArgumentsGiveHelpWithExamples() =>
        Assert.Contains("Examples:", _box.Run().Succeeds().Text, StringComparison.Ordinal);

    [Fact]
    public void AnUnknownCommandIsWrongUsageAndPrintsHarmlessly() =>
        _box.Run("\e[2Jfrob\n").Fails(@"'\x1b[2Jfrob\x0a'", exitCode: 2);
}
