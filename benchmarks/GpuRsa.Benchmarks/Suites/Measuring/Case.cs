using BenchmarkDotNet.Running;

namespace GpuRsa.Benchmarks.Suites.Measuring;

/// <summary>One thing to time, which becomes one line of a report.</summary>
/// <param name="Implementation">What computes.</param>
/// <param name="Bits">The length of the modulus.</param>
/// <param name="Batch">The operations in one call.</param>
/// <param name="Operation">What they are, or how they are run.</param>
/// <param name="OnGpu">Whether the card's power and price apply.</param>
public sealed record Case(string Implementation, int Bits, int Batch, string Operation, bool OnGpu)
{
    public override string ToString() => $"{Operation} {Bits} x{Batch} {Implementation}";

    internal static Case Of(BenchmarkCase benchmark) => (Case)benchmark.Parameters[nameof(Experiment.Case)];
}
