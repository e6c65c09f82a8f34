using System.Security.Cryptography;

namespace GpuRsa.Benchmarks;

/// <summary>A wrong result ends the run, so that no figure comes from it.</summary>
internal static class Correctness
{
    public static void Check(bool isRight)
    {
        if (!isRight)
            throw new CryptographicException("A result was wrong.");
    }
}
