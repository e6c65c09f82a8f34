namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>A call to time, and a check of what its last run left.</summary>
internal sealed record CheckedCall(Action Run, Func<bool> IsRight, IDisposable? Resource = null);
