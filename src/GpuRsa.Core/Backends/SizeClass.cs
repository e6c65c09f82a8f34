namespace GpuRsa.Backends;

/// <summary>The three computations that a back end knows.</summary>
internal enum WorkKind
{
    /// <summary>x^e mod n, for rows as long as the modulus and below it. The rows are secret.</summary>
    Public,

    /// <summary>
    /// x^d mod n, for the same rows. It is computed modulo each of the two primes, and the halves are joined by the
    /// Chinese remainder theorem (CRT). A result with one faulty half would give the primes away, so each result is
    /// raised to e and compared with its input. This is the fault check.
    /// </summary>
    Private,

    /// <summary>base^exponent mod modulus, fully reduced, with 0^0 = 1.</summary>
    Power,
}

/// <summary>The lengths that rows must have in common to share a batch. All of them are public.</summary>
/// <param name="Kind">What is computed.</param>
/// <param name="ModulusBits">The exact length of each key's modulus. For general powers, that of the longest.</param>
/// <param name="PrimeBits">The exact length of each key's longer prime, or 0 where there is no private key.</param>
/// <param name="ExponentBits">
/// No public exponent, or no exponent of a general power, is longer. They may differ.
/// </param>
internal readonly record struct SizeClass(WorkKind Kind, int ModulusBits, int PrimeBits, int ExponentBits)
{
    public int ModulusLength => (ModulusBits + 7) / 8;

    public int PrimeLength => (PrimeBits + 7) / 8;
}
