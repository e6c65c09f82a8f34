using System.Security.Cryptography;
using GpuRsa.Backends;
using GpuRsa.Cpu;
using GpuRsa.Keys;

namespace GpuRsa.Generation;

/// <summary>
/// A new key's private operation must be undone by its public one, which is just what a back end's check tests.
/// It runs on the CPU, so it also catches a composite that a faulty card called prime.
/// </summary>
internal sealed class PairwiseTest : IRowJob
{
    private bool _passed;

    public int Count => 1;

    public static bool Passes(PrivateNumbers key, CpuBackend cpu)
    {
        PairwiseTest test = new();
        cpu.Run(new Work(key), test, default);
        return test._passed;
    }

    public void Fill(int first, Span<byte> rows)
    {
        RandomNumberGenerator.Fill(rows);
        rows[0] = 0; // So that it is below the modulus.
    }

    public void Drain(int first, Span<byte> rows, ReadOnlySpan<bool> passed) => _passed = passed[0];
}
