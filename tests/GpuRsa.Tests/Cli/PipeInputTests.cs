using GpuRsa.Cli.Files;
using Microsoft.Extensions.Time.Testing;
using static GpuRsa.Tests.Files.Samples;

namespace GpuRsa.Tests.Cli;

/// <summary>Ctrl-C ends a pipeline's producer first, and the runtime tells us of the signal a moment later.</summary>
public sealed class PipeInputTests
{
    private readonly FakeTimeProvider _time = new();

    [Fact]
    public void ASignalJustAfterThePipeClosesLeavesNoFileThatOpens()
    {
        using CancellationTokenSource interruption = new();
        using PipeInput input = new(new MemoryStream(Data(100)), _time, interruption.Token)
        {
            Pause = (_, _) => interruption.Cancel(),
        };
        using MemoryStream output = new();
        Assert.Throws<OperationCanceledException>(() =>
            EncryptedFile.Encrypt(CpuEngine, [Key.PublicKey], input, output, AnyFormat));
        Refusal(output.ToArray());
    }

    [Theory, InlineData(10, 0), InlineData(1000, 50), InlineData(60_000, 100)]
    public void TheEndIsHeldBackOnceAndAShortRunStaysShort(int millisecondsOpen, int expectedPause)
    {
        List<int> pauses = [];
        using PipeInput input = new(new MemoryStream([1, 2]), _time, CancellationToken.None)
        {
            Pause = (milliseconds, _) => pauses.Add(milliseconds),
        };
        _time.Advance(TimeSpan.FromMilliseconds(millisecondsOpen));
        Assert.Equal(2, input.Read(new byte[9]));
        Assert.Empty(pauses);
        Assert.Equal((0, 0), (input.Read(new byte[9]), input.Read(new byte[9])));
        Assert.Equal([expectedPause], pauses);
    }
}
