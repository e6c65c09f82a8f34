using System.Diagnostics;
using System.Diagnostics.Metrics;

namespace GpuRsa.Diagnostics;

/// <summary>
/// The instruments of the meter "GpuRsa". None counts failed items, since that would be a padding oracle.
/// </summary>
/// <remarks>
/// The framework runs each listener on the thread that makes an instrument or records a value, and lets the listener's
/// exception through. That thread may be a worker of the queue, halfway through ending a request, with no caller to
/// throw to. So every instrument is made and used here, and whatever a listener throws is dropped.
/// </remarks>
internal static class EngineMetrics
{
    public const string MeterName = "GpuRsa";

    private static readonly Meter Meter = new(MeterName);

    private static readonly Counter<long>? Operations = TryCreate(() => Meter.CreateCounter<long>(
        "gpursa.operations", "{operation}", "Exponentiations done, by kind: public, private or modpow."));

    private static readonly Histogram<int>? BatchSize = TryCreate(() => Meter.CreateHistogram<int>(
        "gpursa.batch.size", "{operation}", "Items in each batch, by kind."));

    private static readonly UpDownCounter<long>? QueuedRequests = TryCreate(() => Meter.CreateUpDownCounter<long>(
        "gpursa.requests.queued", "{request}", "Requests that wait for a batch."));

    private static readonly InstrumentAdvice<double> SecondsBuckets = new()
    {
        HistogramBucketBoundaries = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
    };

    private static readonly Histogram<double>? RequestDuration = TryCreate(() => Meter.CreateHistogram(
        "gpursa.request.duration", "s", "From a single request to its answer.", tags: null, SecondsBuckets));

    public static Counter<long>? Faults { get; } = TryCreate(() => Meter.CreateCounter<long>(
        "gpursa.faults",
        "{operation}",
        "Private results that failed their check, by outcome: recomputed or withheld."));

    /// <summary>A back end calls this when it tries again; a job, when the last try has failed too.</summary>
    public static void RecordFaults(int count, bool recomputed)
    {
        KeyValuePair<string, object?> outcome = new("gpursa.fault.outcome", recomputed ? "recomputed" : "withheld");
        Record((count, outcome), static faults => Faults?.Add(faults.count, faults.outcome));
    }

    public static void RecordBatch(string kind, int count)
    {
        KeyValuePair<string, object?> tag = new("gpursa.operation.kind", kind);
        Record((count, tag), static batch => Operations?.Add(batch.count, batch.tag));
        Record((count, tag), static batch => BatchSize?.Record(batch.count, batch.tag));
    }

    /// <summary>Counts requests into the queue, or out of it if the change is negative.</summary>
    public static void RecordQueued(int change)
    {
        if (QueuedRequests is { Enabled: true })
            Record(change, static change => QueuedRequests.Add(change));
    }

    /// <summary>A timestamp for <see cref="RecordRequest"/>. It is 0, and costs nothing, if nobody listens.</summary>
    public static long StartRequest() => RequestDuration is { Enabled: true } ? Stopwatch.GetTimestamp() : 0;

    public static void RecordRequest(long started)
    {
        if (started != 0)
            Record(Stopwatch.GetElapsedTime(started), static took => RequestDuration?.Record(took.TotalSeconds));
    }

    private static void Record<TValue>(TValue value, Action<TValue> record)
    {
        try
        {
            record(value);
        }
        catch (Exception)
        {
            // The listener loses one measurement.
        }
    }

    /// <summary>
    /// Null if a listener throws on hearing of the instrument. An exception that left this class's initializer would be
    /// thrown again at every later use of the class.
    /// </summary>
    private static TInstrument? TryCreate<TInstrument>(Func<TInstrument> create) where TInstrument : Instrument
    {
        try
        {
            return create();
        }
        catch (Exception)
        {
            return null;
        }
    }
}
