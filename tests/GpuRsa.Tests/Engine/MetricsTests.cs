using System.Collections.Concurrent;
using System.Diagnostics.Metrics;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Security.Cryptography;
using GpuRsa.Diagnostics;
using GpuRsa.Tests.Keys;
using static GpuRsa.Tests.Engine.Usual;

namespace GpuRsa.Tests.Engine;

/// <summary>The tests run alone, since a listener hears every engine of the process.</summary>
[Collection(typeof(RunAlone))]
public sealed class MetricsTests : IDisposable
{
    private readonly RsaPrivateKey _key = TestKeys.Create(768);

    public void Dispose() => _key.Dispose();

    [Theory]
    [InlineData("gpursa.operations"), InlineData("gpursa.batch.size"), InlineData("gpursa.faults")]
    [InlineData("gpursa.requests.queued"), InlineData("gpursa.request.duration")]
    public async Task AListenerThatThrowsLosesNoRequest(string name)
    {
        ConcurrentQueue<string?> heardOn = [];
        using MeterListener listener = Listen(name, () =>
        {
            heardOn.Enqueue(Thread.CurrentThread.Name);
            throw new InvalidOperationException("The exporter is broken.");
        });
        using RsaEngine engine = new(new WatchedBackend { FaultyRow = 1 }, TestEngines.Options);
        using RSA platform = TestKeys.Platform(768);
        byte[] expected = platform.SignData([7], Sha256, Pkcs1);
        using RsaBatch messages = RsaBatch.From([[7], [7], [7]]);

        TimeSpan hangGuard = TimeSpan.FromMinutes(1);
        Assert.Equal(expected, await engine.SignAsync(_key, [7], Sha256, Pkcs1).WaitAsync(hangGuard));
        RsaBatch queued = await engine.SignAsync(_key, messages, Sha256, Pkcs1).WaitAsync(hangGuard);
        Assert.Equal([expected, null, expected], queued.Take());
        Assert.Equal([expected, null, expected], engine.SignData(_key, messages, Sha256, Pkcs1).Take());
        Assert.Contains("GpuRsa requests", heardOn);
    }

    [Fact]
    public void AListenerThatThrowsOnHearingOfAnInstrumentBreaksNothing()
    {
        // Instruments are made once, so it takes a second copy of the library to see that happen.
        Type ours = typeof(EngineMetrics);
        RuntimeHelpers.RunClassConstructor(ours.TypeHandle);
        int heard = 0;
        using MeterListener listener = new();
        listener.Start();
        listener.InstrumentPublished = (instrument, _) =>
        {
            if (instrument.Meter.Name == "GpuRsa")
                throw new InvalidOperationException($"The exporter is broken, for instrument {++heard}.");
        };
        AssemblyLoadContext context = new("second copy");
        Type copy = context.LoadFromAssemblyPath(ours.Assembly.Location).GetType(ours.FullName!)!;

        RuntimeHelpers.RunClassConstructor(copy.TypeHandle);
        copy.GetMethod(nameof(EngineMetrics.RecordBatch))!.Invoke(null, ["private", 1]);
        Assert.Equal(5, heard);
    }

    private static MeterListener Listen(string name, Action onMeasurement)
    {
        MeterListener listener = new();
        listener.InstrumentPublished = (instrument, _) =>
        {
            if (instrument.Meter.Name == "GpuRsa" && instrument.Name == name)
                listener.EnableMeasurementEvents(instrument);
        };
        listener.SetMeasurementEventCallback<int>((_, _, _, _) => onMeasurement());
        listener.SetMeasurementEventCallback<long>((_, _, _, _) => onMeasurement());
        listener.SetMeasurementEventCallback<double>((_, _, _, _) => onMeasurement());
        listener.Start();
        return listener;
    }
}
