namespace GpuRsa.Arithmetic.Lanes;

/// <summary>
/// Montgomery multiplication of eight numbers, each under its own odd modulus N, with R = 2^(LimbCount·LimbBits)
/// at least four times the largest. Numbers are signed, and held in whatever form suits the processor.
/// For one thread. May leak: lengths and the count of lanes in use, never a value.
/// </summary>
internal abstract unsafe class Multiplier(int limbCount, int limbBits)
{
    public int LimbCount { get; } = limbCount;
    public int LimbBits { get; } = limbBits;

    /// <summary>Room for eight numbers in the multiplier's own form.</summary>
    public abstract void* NewNumber();

    /// <summary>The moduli must be balanced. All but the first so many lanes may be skipped from now on, and then hold nonsense.</summary>
    public abstract void SetModuli(Digits moduli, int lanes);

    /// <summary>The digits must be balanced, or come from <see cref="Export"/>.</summary>
    public abstract void Import(void* number, Digits digits);

    public abstract void Export(void* number, Digits digits);

    /// <summary>product = a·b/R mod N. Any of the three may be the same.</summary>
    /// <remarks>
    /// The result is (a·b + q·N)/R for a balanced q, so |q| is at most a hair over R/2. While |a·b| ≤ 0.4·R·N, as it is
    /// for |a| ≤ N and |b| ≤ R/4, the result lies strictly between −N and N, and nothing need be subtracted.
    /// </remarks>
    public abstract void Multiply(void* product, void* a, void* b);
}
