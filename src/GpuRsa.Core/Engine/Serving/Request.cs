using System.Diagnostics;
using System.Security.Cryptography;
using GpuRsa.Diagnostics;
using GpuRsa.Engine.Jobs;

namespace GpuRsa.Engine.Serving;

/// <summary>One caller's item, and the task that the caller awaits. The caller's code never runs on the thread that ends it.</summary>
internal sealed class Request : TaskCompletionSource<byte[]>
{
    private readonly CancellationTokenRegistration _registration;
    private readonly long _started = EngineMetrics.RequestDuration.Enabled ? Stopwatch.GetTimestamp() : 0;

    public Request(Operation operation, byte[] input, CancellationToken cancellation) : base(TaskCreationOptions.RunContinuationsAsynchronously)
    {
        (Operation, Input) = (operation, input);
        _registration = cancellation.UnsafeRegister(static (request, token) => ((Request)request!).TrySetCanceled(token), this);
    }

    public Operation Operation { get; }

    /// <summary>A hash or a ciphertext.</summary>
    public byte[] Input { get; }

    /// <summary>Wipes <paramref name="result"/> before the caller hears of its copy.</summary>
    public void Succeed(Span<byte> result)
    {
        End();
        byte[] copy = result.ToArray();
        CryptographicOperations.ZeroMemory(result);
        if (!TrySetResult(copy))
            CryptographicOperations.ZeroMemory(copy);
    }

    public void Fail(Exception failure)
    {
        End();
        TrySetException(failure);
    }

    private void End()
    {
        _registration.Unregister();
        if (_started != 0)
            EngineMetrics.RequestDuration.Record(Stopwatch.GetElapsedTime(_started).TotalSeconds);
    }
}
